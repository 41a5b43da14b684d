"""Counting, marking and splitting a text, for pages and tools. No database query."""

from social.contract.content import Content
from social.contract.networks import DEFAULT, Network
from social.kernel import highlighting, splitting
from social.kernel.networks import rules
from social.kernel.validation import unify_line_ends
from social.models import Account


def runs(text: str, limit: int | None, net: Network = DEFAULT) -> list[highlighting.Run]:
    return highlighting.runs(text, limit, net)


def cut_links(text: str, net: Network) -> list[str]:
    shortened = rules(net).shortened_links(text).items()
    return [text[start:end] for (start, end), shown in shortened if not text.endswith(shown, start, end)]


def count(text: str, net: Network = DEFAULT, content_warning: str = "") -> int:
    """What counts against the limit of one post."""
    beside = Content((), content_warning=unify_line_ends(content_warning).strip())
    return rules(net).length(unify_line_ends(text)) + rules(net).length_beside(beside)


def split(account: Account, text: str, *, numbered: bool = False, content_warning: str = "") -> list[str]:
    room = account.max_length - count("", account.net, content_warning)
    return splitting.split_thread(text, room, numbered, account.net)
