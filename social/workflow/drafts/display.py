"""What a page needs from the kernel to show a text. No database query."""

from social.kernel import highlighting, length
from social.kernel.validation import unify_line_ends


def runs(text: str, limit: int | None) -> list[highlighting.Run]:
    return highlighting.runs(text, limit)


def count(text: str) -> int:
    return length.weighted_length(unify_line_ends(text))
