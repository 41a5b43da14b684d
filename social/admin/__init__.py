"""The desk's pages. `urls.py` lists them all."""

import warnings
from importlib import import_module


def load_pages() -> None:
    """For a URLconf written against 0.1.0, which calls this and then mounts `site.urls`."""
    warnings.warn(
        'Use include("social.admin.urls") in place of load_pages().', DeprecationWarning, stacklevel=2
    )
    import_module("social.admin.urls")
