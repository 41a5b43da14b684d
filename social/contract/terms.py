"""How a typed list of words and phrases is read."""

import re

from social.contract.policy import Effect

_COMMAS = ",，、،"
_QUOTED = rf'["“„]([^"“”{_COMMAS}]*[{_COMMAS}][^"“”]*)["”“]\s*(?=[{_COMMAS}]|$)'
_BARE = rf"((?:[^{_COMMAS}]|(?<=\d),(?=\d{{1,3}}(?!\d)))+)"  # 1,000 and 3,5 are numbers
_TERM = re.compile(rf"\s*{_QUOTED}|{_BARE}")


def split_terms(text: str) -> list[str]:
    """Lines and commas separate terms. A comma inside a number or inside double quotes does not."""
    terms = []
    for line in _lines(text):
        found = ((quoted or bare).strip() for quoted, bare in _TERM.findall(line))
        # A line of commas stays a term: without any, a rule would match every text.
        terms += list(filter(None, found)) or [line]
    return terms


def rule_words(text: str, effect: str) -> list[str]:
    """A stored allow rule has one term a line: splitting “Thanks, all” unasked would pass any “all”.

    The rule's form splits such a rule, where staff see the outcome.
    """
    if effect != Effect.ALLOW:
        return split_terms(text)
    return [terms[0] if len(terms := split_terms(line)) == 1 else line for line in _lines(text)]


def one_a_line(text: str) -> str:
    """The same terms, written so that every kind of rule reads them alike."""
    return "\n".join(term if split_terms(term) == [term] else f'"{term}"' for term in split_terms(text))


def _lines(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.splitlines())))
