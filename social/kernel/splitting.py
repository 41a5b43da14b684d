"""Turns one long text into the posts of a thread."""

import re

from social.contract.content import MAX_PARTS, STANDARD_LENGTH
from social.contract.errors import invalid
from social.contract.networks import DEFAULT, Network
from social.kernel.abbreviations import after_abbreviations
from social.kernel.characters import is_blank
from social.kernel.links import MAX_URL
from social.kernel.networks import Rules, rules
from social.kernel.validation import MAX_TEXT_SIZE, unify_line_ends

_DIVIDER = re.compile(r"^[^\S\n]*+-{3,}+[^\S\n]*+$", re.MULTILINE)
_GAP = re.compile(r"\s")
_SPACE = r"[^\S\xa0\u2007\u202f]"  # any but the no-break spaces
_CLOSERS = r"""["')\]”’»」』）]{0,3}"""
# Best first. Each match ends where a post may end.
_BREAKS = (
    re.compile(r"(?=\n[^\S\n]*+\n)"),
    re.compile(
        rf"(?=\n)|(?<![0-9])(?<!\.[A-Za-z])\.{_CLOSERS}(?={_SPACE})|(?<=[0-9]{{3}})\.(?={_SPACE})"
        rf"|[!?…؟।۔]{_CLOSERS}(?={_SPACE})|[。！？](?![。！？]){_CLOSERS}"
    ),
    re.compile(rf"(?={_SPACE})|[、，；]"),
)


def split_thread(
    text: str, limit: int = STANDARD_LENGTH, numbered: bool = False, net: Network = DEFAULT
) -> list[str]:
    """Split at `---` lines, then where needed at paragraphs, sentences and words.

    With `numbered`, each post of a thread ends in " 1/3" and so on. A single post gets no number.
    """
    if len(text) > MAX_TEXT_SIZE:
        raise invalid(
            f"The text has {len(text):,} characters and at most {MAX_TEXT_SIZE:,} can be split. Shorten it."
        )
    sections = [section.strip() for section in _DIVIDER.split(unify_line_ends(text)) if not is_blank(section)]
    if not sections:
        raise invalid("The text is blank. Write something to split.")
    pieces = _split_sections(sections, limit, rules(net))
    if not numbered or len(pieces) == 1:
        return pieces
    # Making room for the numbers can add posts, and so lengthen the numbers.
    room = 0
    while room < (needed := len(f" {len(pieces)}/{len(pieces)}")):
        room = needed
        pieces = _split_sections(sections, limit - room, rules(net))
    return [f"{piece} {number}/{len(pieces)}" for number, piece in enumerate(pieces, 1)]


def _split_sections(sections: list[str], limit: int, counter: Rules) -> list[str]:
    pieces: list[str] = []
    for rest in sections:
        while not is_blank(rest):
            if len(pieces) == MAX_PARTS:
                raise invalid(f"The text needs more than {MAX_PARTS} posts. Shorten it or make two threads.")
            end = _first_post_end(rest, limit, counter)
            if is_blank(rest[:end]):
                raise invalid(
                    "Invisible characters would make a post of their own. Remove them from the text."
                )
            pieces.append(rest[:end])
            rest = rest[end:].lstrip()
    return pieces


def _opening(text: str, limit: int, counter: Rules) -> tuple[str, int | None]:
    """Enough of the text to find where its first post overflows, and that place."""
    size = 2 * max(limit, 1)
    while True:
        # Read on to the end of the word, so that a link there is seen whole.
        gap = _GAP.search(text, size, size + MAX_URL)
        head = text[: gap.end() if gap else size + MAX_URL]
        overflow = counter.overflow_index(head, limit)
        if head == text or (overflow is not None and overflow <= size):
            return head, overflow
        size *= 2


def _first_post_end(text: str, limit: int, counter: Rules) -> int:
    head, overflow = _opening(text, limit, counter)
    while overflow is not None:
        if overflow == 0:
            raise invalid(
                "The text holds a link or a combined character that is too long for one post. Remove it."
            )
        head = head[: _best_break(head, overflow, limit, counter)].rstrip()
        # A cut can make a link of what was none ("a.comma" to "a.com"), so the piece is measured again.
        overflow = counter.overflow_index(head, limit)
    return len(head)


def _best_break(text: str, overflow: int, limit: int, counter: Rules) -> int:
    can_cut = counter.cut_test(text)
    avoided = after_abbreviations(text)
    # A cut after an abbreviation is still better than one inside a word.
    for pattern, skipped in (*((each, avoided) for each in _BREAKS), (_BREAKS[-1], set())):
        last, following = 0, len(text)
        for match in pattern.finditer(text):
            if match.end() in skipped or not can_cut(match.end()):
                continue
            if match.end() > overflow:
                following = match.end()
                break
            last = match.end()
        if is_blank(text[:last]):
            continue
        # A very short post is worth it only if that keeps what follows in one piece.
        if last * 4 >= overflow or counter.fits(text[last:following].strip(), limit):
            return last
    return overflow
