"""Links to the admin and to posts. The paths are spelled out so that building one loads no pages."""

from django.conf import settings

from social.models import Account

DEFAULT_LOCAL_URL = "http://127.0.0.1:8000"
_LOCAL_URL_FILE = "local_url"


def remember_local_url(url: str) -> None:
    """Lets other processes link to the port that `serve` chose."""
    (settings.POSTDESK_DATA_DIR / _LOCAL_URL_FILE).write_text(url)


def public_url(path: str = "") -> str:
    if settings.POSTDESK_PUBLIC_URL:
        return settings.POSTDESK_PUBLIC_URL + path
    try:
        return (settings.POSTDESK_DATA_DIR / _LOCAL_URL_FILE).read_text() + path
    except OSError:
        return DEFAULT_LOCAL_URL + path


def admin_path(model_name: str, pk: int) -> str:
    return f"/admin/social/{model_name}/{pk}/change/"


def review_url(model_name: str, pk: int) -> str:
    return public_url(admin_path(model_name, pk))


def tweet_url(account: Account, draft_id: int, tweet_id: str) -> str:
    """A sandbox post is on no network, so its link leads to its draft."""
    return (
        review_url("draft", draft_id)
        if account.is_sandbox
        else account.net.post_url(account.handle, tweet_id)
    )
