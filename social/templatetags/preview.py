"""Filters behind the post preview and the composer."""

import unicodedata

from django import template
from django.conf import global_settings
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from social.contract.content import REPLY_SETTING_LABELS, VISIBILITY_LABELS
from social.contract.networks import DEFAULT
from social.models import Account
from social.workflow.drafts import display

register = template.Library()

# Django's list, without its regional forms, and widely spoken languages that it lacks.
_LANGUAGES = {code: name for code, name in global_settings.LANGUAGES if "-" not in code} | {
    "am": "Amharic",
    "gu": "Gujarati",
    "ha": "Hausa",
    "si": "Sinhala",
    "so": "Somali",
    "tl": "Tagalog",
    "yo": "Yoruba",
    "zh": "Chinese",
    "zu": "Zulu",
}


@register.filter
def marked_text(text: str, account: Account | int | None = None) -> SafeString:
    """The text, escaped, with its links, hidden characters and overflow marked."""
    pieces = []
    limit, net = (account.max_length, account.net) if isinstance(account, Account) else (account, DEFAULT)
    for run in display.runs(text, limit, net):
        piece = _named(run.text) if run.unseen else format_html("{}", run.text)
        if run.shown:
            piece = format_html('<span title="{}">{}</span>', run.text, run.shown)
        if run.linked:
            piece = format_html('<span class="post-link">{}</span>', piece)
        if run.over:
            piece = format_html('<mark class="post-over" title="Over the limit">{}</mark>', piece)
        pieces.append((piece,))
    return format_html_join("", "{}", pieces)


@register.filter
def cut_links(text: str, account: Account) -> list[str]:
    """In full, those whose end readers will not see. A reviewer must."""
    return display.cut_links(text, account.net)


def _named(characters: str) -> SafeString:
    # dir="auto" ignores what is inside <bdi>, so a label cannot turn Arabic text around.
    return format_html_join(
        "",
        '<bdi class="post-unseen" title="Hidden character: {}">U+{}</bdi>',
        ((unicodedata.name(each, "control").lower(), f"{ord(each):04X}") for each in characters),
    )


@register.filter
def poll_length(minutes: int) -> str:
    counts = {"day": minutes // 1440, "hour": minutes % 1440 // 60, "minute": minutes % 60}
    words = (f"{count} {unit}{'s' * (count > 1)}" for unit, count in counts.items() if count)
    return " ".join(words) or "0 minutes"


@register.filter
def who_can_reply(setting: str) -> str:
    return REPLY_SETTING_LABELS.get(setting, setting)


@register.filter
def x_length(text: str, account: Account | None = None) -> int:
    return display.count(text, account.net if account else DEFAULT)


@register.filter
def is_post_id(text: str, account: Account) -> bool:
    return account.net.is_post_id(text)


@register.filter
def post_link(post_id: str, account: Account) -> str:
    return account.net.link_to(post_id)


@register.filter
def who_can_see(visibility: str) -> str:
    return VISIBILITY_LABELS.get(visibility, visibility)


@register.filter
def language_name(code: str) -> str:
    return _LANGUAGES.get(code, code)


@register.filter
def among_languages(chosen: str) -> list[tuple[str, str]]:
    """Codes and names for a menu. It keeps a code that an agent gave, whatever it is."""
    names = _LANGUAGES | {chosen: language_name(chosen)} if chosen else _LANGUAGES
    return sorted(names.items(), key=lambda pair: pair[1])


@register.filter
def has_line_break(text: str) -> bool:
    return "\n" in text
