"""What a network would refuse, found before any call is made."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from social.contract.content import (
    MAX_PARTS,
    PUBLIC,
    REPLY_SETTINGS,
    VISIBILITY_LABELS,
    Content,
    MediaKind,
    PartContent,
    Poll,
)
from social.contract.errors import Code, PostdeskError, invalid
from social.contract.follow_ups import check_terms
from social.contract.ids import quoted
from social.contract.networks import DEFAULT, Can, Limits, Network
from social.kernel.characters import compose, is_blank
from social.kernel.memo import remembered
from social.kernel.networks import rules

MAX_TEXT_SIZE = 100_000  # characters; more than this is refused uncounted
MAX_DRAFT_SIZE = 250_000  # characters in all its texts: ten of the longest posts that X takes
MAX_SHORT_TEXT = 10_000  # characters in an alt text, a poll option or a content warning
MIN_POLL_OPTIONS = 2
_DAY_MINUTES = 1440
_LANGUAGE = re.compile(r"[a-z]{2,3}(?:-[A-Za-z0-9]{2,8})?")
# The options of a post that only some networks have: the field, and what a sentence calls it.
_OPTIONS = {
    Can.QUOTE: ("quote_of", "quotes", "Put the post's link in the text instead."),
    Can.CONTENT_WARNING: ("content_warning", "content warnings", "Remove it, or put it in the text."),
    Can.VISIBILITY: ("visibility", "choice of visibility", "Leave it out, if the post may be public."),
    Can.LANGUAGE: ("language", "choice of language", "Leave it out."),
    Can.MADE_WITH_AI: ("made_with_ai", "“made with AI” label", "Turn it off, and say so in the text."),
    Can.PAID_PARTNERSHIP: (
        "paid_partnership",
        "“paid partnership” label",
        "Turn it off, and say so in the text.",
    ),
}

# What a database cannot hold, and what X refuses.
_UNPOSTABLE = re.compile(r"[\x00\ud800-\udfff\ufeff\ufffe\uffff]")


def normalise(content: Content, net: Network = DEFAULT) -> Content:
    """The content as it is counted, hashed and sent: LF line ends, and ids in place of post URLs."""
    warning = unify_line_ends(content.content_warning).strip()
    return replace(
        content,
        parts=tuple(_normalise_part(part, net) for part in content.parts),
        reply_to=content.reply_to and net.parse_post_id(content.reply_to),
        quote_of=content.quote_of and net.parse_post_id(content.quote_of),
        content_warning=warning,
        visibility="" if content.visibility == PUBLIC else content.visibility,
        language=_language(content.language),
        after_draft_id=content.after_draft_id or None,
    )


def _language(typed: str) -> str:
    language, dash, region = typed.strip().replace("_", "-").partition("-")
    return language.lower() + dash + region


def _normalise_part(part: PartContent, net: Network) -> PartContent:
    """What was looked up for another network, as in a copied draft, does not come along."""
    part = replace(
        part,
        text=unify_line_ends(part.text),
        media=tuple(replace(item, alt_text=unify_line_ends(item.alt_text)) for item in part.media),
        poll=part.poll and replace(part.poll, options=tuple(map(unify_line_ends, part.poll.options))),
        card=part.card if net.can(Can.LINK_CARD) else None,
        mentions=part.mentions if net.can(Can.RESOLVED_MENTIONS) else (),
    )
    return rules(net).tidy(part)


def unify_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def check_size(content: Content) -> None:
    """Refuses at a glance what would be slow to read."""
    sizes = [len(part.text) for part in content.parts]
    if len(sizes) > 1 and sum(sizes) > MAX_DRAFT_SIZE:  # one text alone meets its own, lower limit
        raise PostdeskError(
            Code.TWEET_TOO_LONG,
            f"The thread has {sum(sizes):,} characters, with its links in full, and the limit for a draft is "
            f"{MAX_DRAFT_SIZE:,}. Shorten it or make two threads.",
        )


@remembered
def validate(content: Content, max_length: int | None, net: Network = DEFAULT) -> None:
    """Refuse what cannot be posted by an account whose posts may be `max_length` long.

    With None, the parts may be unfinished: only their size and characters are checked.
    """
    if not content.parts:
        raise invalid("There is nothing to post. Give at least one text.")
    if len(content.parts) > MAX_PARTS:
        raise invalid(
            f"The thread has {len(content.parts):,} posts and the limit is {MAX_PARTS}. "
            "Shorten it or make two threads."
        )
    _check_options(content)
    check_terms(content)
    if max_length is not None:
        net = net.with_length(max_length)
        _check_offered(content, net)
    for index, part in enumerate(content.parts):
        try:
            _check_storable(part)
            if max_length is not None:
                _check_part(content, index, net)
        except PostdeskError as error:
            if len(content.parts) == 1:
                raise
            raise PostdeskError(error.code, about_part(index, error.message), tweet_index=index) from None


def about_part(index: int, sentence: str) -> str:
    return f"Part {index + 1}: {sentence}"


def named_texts(part: PartContent) -> Iterator[tuple[str, str]]:
    """Everything written in a part, each with the name that a sentence about it begins with."""
    yield "The text", part.text
    for number, option in enumerate(part.poll.options if part.poll else (), 1):
        yield f"Poll option {number}", option
    for number, item in enumerate(part.media, 1):
        yield f"The alt text of file {number}", item.alt_text


def named_options(content: Content) -> list[tuple[str, str]]:
    """As `named_texts`, for what is written once for all parts."""
    return [("The content warning", content.content_warning)] if content.content_warning else []


def _check_options(content: Content) -> None:
    if content.reply_settings and content.reply_settings not in REPLY_SETTINGS:
        raise invalid(
            f"{quoted(content.reply_settings)} is not a reply setting. "
            f"Use one of {', '.join(REPLY_SETTINGS)}, or leave it out to let everyone reply."
        )
    if content.visibility and content.visibility not in VISIBILITY_LABELS:
        raise invalid(
            f"{quoted(content.visibility)} is not a visibility. Use one of {', '.join(VISIBILITY_LABELS)}."
        )
    if content.language and not _LANGUAGE.fullmatch(content.language):
        raise invalid(f"{quoted(content.language)} is not a language code. Give one such as en, de or ja.")
    if len(content.content_warning) > MAX_SHORT_TEXT:
        raise invalid(f"The content warning has {len(content.content_warning):,} characters. Shorten it.")
    _check_characters(named_options(content))


def _check_offered(content: Content, net: Network) -> None:
    """What a network lacks is refused now, since dropping it later would send what nobody approved."""
    for feature, (field, name, fix) in _OPTIONS.items():
        if getattr(content, field) and not net.can(feature):
            raise invalid(f"{_place(net)} has no {name}. {fix}")
    if content.reply_settings and content.reply_settings not in net.reply_settings:
        others = f"Use one of {', '.join(net.reply_settings)}, or leave" if net.reply_settings else "Leave"
        raise invalid(
            f"The reply setting {content.reply_settings} is not available for {net.label}. "
            f"{others} it out to let everyone reply."
        )


def _place(net: Network) -> str:
    return net.host if net.ids_by_server and net.host else net.label


def _check_storable(part: PartContent) -> None:
    if len(part.text) > MAX_TEXT_SIZE:
        raise PostdeskError(
            Code.TWEET_TOO_LONG,
            f"The text has {len(part.text):,} characters, far more than a post can hold. Shorten it.",
        )
    _check_characters(named_texts(part))


def _check_part(content: Content, index: int, net: Network) -> None:
    part = content.parts[index]
    if part.poll and not net.can(Can.POLL):
        raise invalid(f"{_place(net)} has no polls. Remove the poll, or ask the question in the text.")
    if not part.media and is_blank(part.text):
        fix = "Write the poll's question." if part.poll else "Write something or attach media."
        raise invalid(f"The text is blank. {fix}")
    rules(net).check_length(part.text, content)
    _check_media(part, net.limits)
    if part.poll:
        _check_poll(part.poll, net.limits)
        if part.media:
            raise invalid("A post cannot have both a poll and media. Remove one of them.")
        if content.quote_of and not index:
            raise invalid("A post cannot have both a poll and a quote. Remove one of them.")
    rules(net).check_part(content, index)


def _check_characters(texts: Iterable[tuple[str, str]]) -> None:
    for name, text in texts:
        if found := _UNPOSTABLE.search(text):
            raise invalid(
                f"{name} holds U+{ord(found[0]):04X} at character {found.end()}, which cannot be posted. "
                "It may not show: remove it, or type that piece again."
            )


def _check_media(part: PartContent, limits: Limits) -> None:
    only_images = all(item.kind == MediaKind.IMAGE for item in part.media)
    if len(part.media) > (limits.images if only_images else 1):
        raise invalid(
            f"A post takes up to {limits.images} images, or one GIF, or one video. "
            "Remove the other files or move them to another post in a thread."
        )
    for number, item in enumerate(part.media, 1):
        if len(item.alt_text) > limits.alt_text:
            raise invalid(
                f"The alt text of file {number} has {len(item.alt_text):,} characters and the limit is "
                f"{limits.alt_text:,}. Shorten it."
            )


def _check_poll(poll: Poll, limits: Limits) -> None:
    if not MIN_POLL_OPTIONS <= len(poll.options) <= limits.poll_options:
        raise invalid(
            f"Give the poll {MIN_POLL_OPTIONS} to {limits.poll_options} options. "
            f"It has {len(poll.options):,}."
        )
    seen: list[str] = []
    for number, option in enumerate(poll.options, 1):
        if len(option) > limits.poll_option_length:
            raise invalid(
                f"Poll option {number} has {len(option):,} characters and the limit is "
                f"{limits.poll_option_length}. Shorten it."
            )
        if is_blank(option):
            raise invalid(f"Poll option {number} is blank. Fill it in or remove it.")
        shown = compose(option).strip()
        if shown in seen:
            raise invalid(f"Poll options {seen.index(shown) + 1} and {number} are the same. Change one.")
        seen.append(shown)
    if not limits.poll_min_minutes <= poll.minutes <= limits.poll_max_minutes:
        raise invalid(
            f"A poll runs for {limits.poll_min_minutes} to {limits.poll_max_minutes:,} minutes "
            f"({limits.poll_max_minutes // _DAY_MINUTES} days). "
            "Choose a duration in that range."
        )
