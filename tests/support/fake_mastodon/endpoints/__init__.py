from . import accounts, media, oauth, statuses  # noqa: F401  Each fills the table of routes.
