"""What X would refuse, found before any call is made."""

import re
from collections.abc import Iterator
from dataclasses import replace

from social.contract.content import (
    MAX_ALT_TEXT,
    MAX_PARTS,
    REPLY_SETTINGS,
    Content,
    MediaKind,
    PartContent,
    Poll,
)
from social.contract.errors import Code, PostdeskError, invalid
from social.contract.ids import parse_post_id, quoted
from social.kernel.characters import compose, is_blank
from social.kernel.length import weighted_length
from social.kernel.memo import remembered

MAX_TEXT_SIZE = 100_000  # characters; more than this is refused uncounted
MAX_DRAFT_SIZE = 250_000  # characters in all its texts: ten of the longest posts that X takes
MAX_IMAGES = 4
MIN_POLL_OPTIONS, MAX_POLL_OPTIONS = 2, 4
MAX_POLL_OPTION_LENGTH = 25
MIN_POLL_MINUTES, MAX_POLL_MINUTES = 5, 10_080

# What a database cannot hold, and what X refuses.
_UNPOSTABLE = re.compile(r"[\x00\ud800-\udfff\ufeff\ufffe\uffff]")


def normalise(content: Content) -> Content:
    """The content as it is counted, hashed and sent: LF line ends, and ids in place of post URLs."""
    return replace(
        content,
        parts=tuple(_normalise_part(part) for part in content.parts),
        reply_to=content.reply_to and parse_post_id(content.reply_to),
        quote_of=content.quote_of and parse_post_id(content.quote_of),
    )


def _normalise_part(part: PartContent) -> PartContent:
    return replace(
        part,
        text=unify_line_ends(part.text),
        media=tuple(replace(item, alt_text=unify_line_ends(item.alt_text)) for item in part.media),
        poll=part.poll and replace(part.poll, options=tuple(map(unify_line_ends, part.poll.options))),
    )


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
def validate(content: Content, max_length: int | None) -> None:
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
    if content.reply_settings and content.reply_settings not in REPLY_SETTINGS:
        raise invalid(
            f"{quoted(content.reply_settings)} is not a reply setting. "
            f"Use one of {', '.join(REPLY_SETTINGS)}, or leave it out to let everyone reply."
        )
    for index, part in enumerate(content.parts):
        try:
            _check_part(part, max_length, quotes=bool(content.quote_of) and not index)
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


def _check_part(part: PartContent, max_length: int | None, *, quotes: bool) -> None:
    if len(part.text) > MAX_TEXT_SIZE:
        raise PostdeskError(
            Code.TWEET_TOO_LONG,
            f"The text has {len(part.text):,} characters, far more than a post can hold. Shorten it.",
        )
    _check_characters(part)
    if max_length is None:
        return
    _check_text(part, max_length)
    _check_media(part)
    if part.poll:
        _check_poll(part.poll)
        if part.media:
            raise invalid("A post cannot have both a poll and media. Remove one of them.")
        if quotes:
            raise invalid("A post cannot have both a poll and a quote. Remove one of them.")


def _check_characters(part: PartContent) -> None:
    for name, text in named_texts(part):
        if found := _UNPOSTABLE.search(text):
            raise invalid(
                f"{name} holds U+{ord(found[0]):04X} at character {found.end()}, which cannot be posted. "
                "It may not show: remove it, or type that piece again."
            )


def _check_text(part: PartContent, max_length: int) -> None:
    if not part.media and is_blank(part.text):
        fix = "Write the poll's question." if part.poll else "Write something or attach media."
        raise invalid(f"The text is blank. {fix}")
    length = weighted_length(part.text)
    if length > max_length:
        raise PostdeskError(
            Code.TWEET_TOO_LONG,
            f"The text is {length - max_length:,} over the limit: X counts it as {length:,} of "
            f"{max_length:,} (a link counts 23, an emoji or CJK character 2). "
            "Shorten it or split it into a thread.",
        )


def _check_media(part: PartContent) -> None:
    only_images = all(item.kind == MediaKind.IMAGE for item in part.media)
    if len(part.media) > (MAX_IMAGES if only_images else 1):
        raise invalid(
            f"A post takes up to {MAX_IMAGES} images, or one GIF, or one video. "
            "Remove the other files or move them to another post in a thread."
        )
    for number, item in enumerate(part.media, 1):
        if len(item.alt_text) > MAX_ALT_TEXT:
            raise invalid(
                f"The alt text of file {number} has {len(item.alt_text):,} characters and the limit is "
                f"{MAX_ALT_TEXT:,}. Shorten it."
            )


def _check_poll(poll: Poll) -> None:
    if not MIN_POLL_OPTIONS <= len(poll.options) <= MAX_POLL_OPTIONS:
        raise invalid(
            f"Give the poll {MIN_POLL_OPTIONS} to {MAX_POLL_OPTIONS} options. It has {len(poll.options):,}."
        )
    seen: list[str] = []
    for number, option in enumerate(poll.options, 1):
        if len(option) > MAX_POLL_OPTION_LENGTH:
            raise invalid(
                f"Poll option {number} has {len(option):,} characters and the limit is "
                f"{MAX_POLL_OPTION_LENGTH}. Shorten it."
            )
        if is_blank(option):
            raise invalid(f"Poll option {number} is blank. Fill it in or remove it.")
        shown = compose(option).strip()
        if shown in seen:
            raise invalid(f"Poll options {seen.index(shown) + 1} and {number} are the same. Change one.")
        seen.append(shown)
    if not MIN_POLL_MINUTES <= poll.minutes <= MAX_POLL_MINUTES:
        raise invalid(
            f"A poll runs for {MIN_POLL_MINUTES} to {MAX_POLL_MINUTES:,} minutes (7 days). "
            "Choose a duration in that range."
        )
