"""What each account of a group gets of the options that were given for all of them."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from social.contract.content import Content
from social.contract.errors import PostdeskError, invalid
from social.contract.networks import Can
from social.kernel.validation import normalise, validate
from social.models import Account

_TARGETS = ("reply_to", "quote_of")
_OPTIONS = ("content_warning", "visibility", "reply_settings", "made_with_ai", "paid_partnership")


def fitted(
    account: Account, accounts: Sequence[Account], content: Content, own: Collection[str] = ()
) -> tuple[Content, list[str]]:
    """The content for one of the accounts, and what to tell the writer. `own` are its variant's fields.

    Only the language is ever left out. Any other option changes who sees the post, or how.
    """
    if len(accounts) == 1:
        return content, []
    shared = {name: getattr(content, name) for name in (*_TARGETS, *_OPTIONS, "language") if name not in own}
    if any(shared.get(name) for name in _TARGETS) and len({each.realm for each in accounts}) > 1:
        raise invalid(
            "A post to reply to or quote has another id on each network and server. "
            "Name it in the variant of the account that it is for."
        )
    for name in filter(shared.get, _OPTIONS):
        _require_offered(account, replace(Content.of("?"), **{name: shared[name]}), name)
    if shared.get("language") and not account.net.can(Can.LANGUAGE):
        return replace(content, language=""), [f"{account.net.label} takes no language, so it was left out."]
    return content, []


def _require_offered(account: Account, option: Content, name: str) -> None:
    try:
        validate(normalise(option, account.net), account.max_length, account.net)
    except PostdeskError as error:
        fix = f"If it is for other accounts only, give `{name}` in their variants."
        raise PostdeskError(error.code, f"{error.message} {fix}") from None
