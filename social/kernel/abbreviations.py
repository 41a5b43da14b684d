"""Finds the full stops that end an abbreviation or an initial, in English, German, French and Spanish."""

import re

# These lead on to the next word. One in lower case also counts with a capital.
_LEADING = (
    "Mr Mrs Ms Mx Dr Drs Prof Rev Hon Gov Sen Rep Pres Gen Col Maj Capt Lt Sgt St Mt Ft Messrs "
    "vs cf viz approx incl excl esp eg ie dept feat "
    "Hr Hrn Fr Dipl Ing bzw ca vgl ggf evtl inkl exkl zzgl bspw sog geb Nr Abs Abb Tel Mio Mrd "
    "MM Mme Mmes Mlle Mgr Pr Ste env av bd chap "
    "Sr Sra Sres Sras Srta Dra Dña Lic Ud Uds Vd Vds Avda EE ej pág págs núm aprox"
)
# These can end a sentence too, or are also words, so they count only where no capital follows.
_AMBIGUOUS = "etc al Inc Ltd Co Corp Bros Jr Ave Rd Blvd Univ est misc usw Str Std Jh UU Cía"
_BEFORE_A_NUMBER = (
    "no nos vol fig pp ch sec art ext min max Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec "
    "Okt Dez janv févr avr juil déc ene abr dic"
)


def _any_of(words: str) -> str:
    return "|".join(f"[{word[0]}{word[0].upper()}]{word[1:]}" for word in words.split())


_LETTER = r"[^\W\d_]"
_STOP = r"\.[)\]]?"
_ABBREVIATION = re.compile(
    r"(?<![\w.@#])(?<!\w['’])(?:"
    rf"(?:{_any_of(_LEADING)}|(?<=[Pp]\.\s)ex){_STOP}"
    rf"|(?:{_any_of(_AMBIGUOUS)}){_STOP}(?!\s++[A-ZÀ-Þ¿¡])"
    rf"|(?:{_any_of(_BEFORE_A_NUMBER)}){_STOP}(?=\s++\d)"
    rf"|(?:{_LETTER}{{1,2}}\.)+{_LETTER}{{1,2}}{_STOP}"  # e.g., Ph.D.
    rf"|(?![IX]){_LETTER}{_STOP}"  # an initial, or half of "z. B."; I and X far more often end a sentence
    r")(?P<gap>[^\S\n]++)(?!\n)"
)


def after_abbreviations(text: str) -> set[int]:
    """The indexes of the spaces between an abbreviation and the next word on its line."""
    return {index for found in _ABBREVIATION.finditer(text) for index in range(*found.span("gap"))}
