"""When two texts say the same words. It is only for comparing: what is sent is never altered.

Hashes of these keys are stored, so a change here, or in the library's data, needs a migration.
"""

import re
import unicodedata
from functools import cache

from social.kernel.characters import BRAILLE_BLANK, HIDDEN, compose
from social.kernel.memo import remembered

# As NFKC leaves them, with those of CJK, Arabic, Urdu, Devanagari, Armenian and Ethiopic.
_CLOSING = " .,;:!?‽。、،؛؟۔।॥։።"
_WORD = re.compile(r"\w+")
_LATIN_LETTER = re.compile("[A-Za-z]")
_NO_SCRIPT = ("COMMON", "INHERITED")


def same_words(text: str) -> str:
    """Equal for texts that differ only in letter case, spacing, invisible characters, compatibility forms,
    look-alike letters from another script or closing punctuation."""
    return without_closing(folded(text)).replace(" ", "")


def without_closing(words: str) -> str:
    """A text of nothing but punctuation keeps it."""
    return words.rstrip(_CLOSING) or words


@remembered
def folded(text: str) -> str:
    """As `same_words`, but with single spaces and all its punctuation, so that a word can be found in it."""
    text = HIDDEN.sub("", text)
    if text.isascii():
        return " ".join(text.lower().split())
    in_any_case, among_latin = _look_alikes()
    if any(chr(letter) in text for letter in among_latin):
        text = _WORD.sub(
            lambda word: word[0].translate(among_latin) if _LATIN_LETTER.search(word[0]) else word[0], text
        )
    # Accents come off their letters for a moment, so that a Cyrillic ё is a Latin ë.
    text = unicodedata.normalize("NFD", compose(text, "NFKC").casefold()).translate(in_any_case)
    # Folding a Turkish İ leaves a stray dot, and keyboards differ on the apostrophe.
    text = text.replace("i\u0307", "i").replace("’", "'").replace(BRAILLE_BLANK, " ")
    return " ".join(compose(text).split())


@cache
def _look_alikes() -> tuple[dict[int, str], dict[int, str]]:
    """What each case-folded letter is read as, and the few that are read otherwise in a Latin word.

    A Greek Ν looks like N and its small ν like v. To keep n and v apart, the capital decides for both
    unless the letter stands among Latin ones.
    """
    # Its tables take a while to load, and ASCII text never needs them.
    from confusable_homoglyphs.categories import aliases_categories
    from confusable_homoglyphs.confusables import confusables_data

    def script(character: str) -> str:
        name, category = aliases_categories(character) if len(character) == 1 else ("", "")
        return name if category.startswith("L") and name not in _NO_SCRIPT else ""

    def resembled(letter: str) -> list[str]:
        others = (each["c"] for each in confusables_data.get(letter, ()))
        return [other for other in others if script(other) not in ("", script(letter))]

    # Unicode lists right-to-left letters between direction marks.
    listed = {HIDDEN.sub("", key): key for key in confusables_data}
    letters = sorted(letter for letter in listed if script(letter) not in ("", "LATIN"))
    latin, in_any_case = {}, {}
    for letter in letters:
        first = min(resembled(listed[letter]), default=letter)
        if first.isascii():
            # Unicode files every upright stroke under l, though a capital one stands for I.
            latin[letter] = "i" if first == "l" and letter.isupper() else first.lower()
        elif first < letter == letter.casefold() and first == first.casefold():
            in_any_case[ord(letter)] = first
    for letter in sorted(latin, key=str.isupper):
        if len(small := letter.casefold()) == 1:
            in_any_case[ord(small)] = latin[letter]
    in_any_case = {letter: read.translate(in_any_case) for letter, read in in_any_case.items()}
    among_latin = {
        ord(letter): read
        for letter, read in latin.items()
        if compose(letter, "NFKC").casefold().translate(in_any_case) != read
    }
    return in_any_case, among_latin
