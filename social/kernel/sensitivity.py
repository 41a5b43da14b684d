"""Whether content needs a person's eye whatever the review mode."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from social.contract.content import Content
from social.kernel.characters import HIDDEN, compose, is_mark
from social.kernel.credentials import credential_kind
from social.kernel.memo import remembered
from social.kernel.same_words import folded, without_closing
from social.kernel.validation import named_texts

# Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han have no spaces between words; Korean joins particles on.
_UNSPACED = re.compile(
    r"[\u0e00-\u109f\u1100-\u11ff\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7ff\uf900-\ufaff\U00020000-\U0003ffff]"
)


def sensitive_reason(content: Content, terms: Sequence[str]) -> str | None:
    """A sentence saying why the content is sensitive, or None if it is not."""
    texts = [text for part in content.parts for _, text in named_texts(part) if text]
    texts += other_texts(content)
    # A leaked secret comes first: it is the reason that a reviewer must not miss.
    for text in texts:
        if kind := _credential_in(text):
            return f"It holds something shaped like a credential ({kind})."
    if term := first_term(texts, terms):
        return f'It holds the sensitive term "{term}".'
    return "Its author marked it as sensitive." if content.sensitive else None


def other_texts(content: Content) -> list[str]:
    """What readers see besides the parts' own texts."""
    cards = (text for part in content.parts if part.card for text in (part.card.title, part.card.description))
    return list(filter(None, (content.content_warning, *cards)))


def first_term(texts: Iterable[str], terms: Iterable[str]) -> str | None:
    """The first of the terms that one of the texts holds as a whole word or phrase."""
    return _first_term(tuple(texts), tuple(terms))


@remembered
def _first_term(texts: tuple[str, ...], terms: tuple[str, ...]) -> str | None:
    # A hidden character may sit inside a word or stand in for a space, so both readings are searched.
    readings = {folded(reading) for text in texts for reading in {text, HIDDEN.sub(" ", text)}}
    for term, wanted in zip(terms, _as_sought(terms), strict=True):
        if wanted and any(_holds(reading, wanted) for reading in readings):
            return term
    return None


@lru_cache(maxsize=1000)
def _as_sought(terms: tuple[str, ...]) -> tuple[str, ...]:
    """Once for each change of a list."""
    return tuple(without_closing(folded(term)) for term in terms)


@remembered
def _credential_in(text: str) -> str | None:
    return credential_kind(compose(HIDDEN.sub("", text), "NFKC"))


def _holds(text: str, term: str) -> bool:
    start = text.find(term)
    while start >= 0:
        if _is_word_edge(text, start) and _is_word_edge(text, start + len(term)):
            return True
        start = text.find(term, start + 1)
    return False


def _is_word_edge(text: str, index: int) -> bool:
    return index in (0, len(text)) or not all(map(_is_in_spaced_word, text[index - 1 : index + 1]))


def _is_in_spaced_word(character: str) -> bool:
    return (character.isalnum() or is_mark(character)) and not _UNSPACED.match(character)
