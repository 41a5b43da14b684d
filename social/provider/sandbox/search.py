"""The simple part of X's search language: words, "phrases", -negation, OR and a few operators."""

import re

from social.contract.faults import Fault, ProviderError
from social.provider.sandbox.posts import Filter
from social.provider.sandbox.users import id_of

_MAX_QUERY = 512
_TERM = re.compile(r'-?"[^"]+"|\S+')
_OPERATOR = re.compile(r"[a-z_]+:(?!//).+")
_FLAGS: dict[str, Filter] = {
    "is:reply": lambda row: bool(row["reply_to"]),
    "is:quote": lambda row: bool(row["quote_of"]),
    "is:retweet": lambda row: False,
    "has:media": lambda row: bool(row["media_keys"]),
}


def parse(query: str) -> Filter:
    alternatives: list[list[Filter]] = [[]]
    for term in _TERM.findall(query):
        if term == "OR":
            alternatives.append([])
        else:
            alternatives[-1].append(_term(term))
    if len(query) > _MAX_QUERY or not all(alternatives):
        raise ProviderError(
            Fault.INVALID,
            f"Give a query of 1 to {_MAX_QUERY} characters, with terms on both sides of any OR.",
        )
    return lambda row: any(all(term(row) for term in terms) for terms in alternatives)


def containing(words: str) -> Filter:
    pattern = re.compile(rf"(?<![a-z0-9_]){re.escape(words)}(?![a-z0-9_])", re.IGNORECASE)
    return lambda row: pattern.search(row["text"]) is not None


def naming(handle: str) -> Filter:
    """@ann is not named by @ann.example or by @ann@server.example."""
    pattern = re.compile(rf"(?<![a-z0-9_])@{re.escape(handle)}(?![a-z0-9_]|[.@][a-z0-9])", re.IGNORECASE)
    return lambda row: pattern.search(row["text"]) is not None


def _term(term: str) -> Filter:
    negated = term.startswith("-") and len(term) > 1
    wanted = _positive(term[1:] if negated else term)
    return lambda row: wanted(row) != negated


def _positive(term: str) -> Filter:
    if term in _FLAGS:
        return _FLAGS[term]
    operator, _, value = term.partition(":")
    if value and operator in ("from", "to"):
        column = "author_id" if operator == "from" else "reply_to_user"
        user_ids = (value, id_of(value.removeprefix("@")))
        return lambda row: row[column] in user_ids
    if value and operator == "conversation_id":
        return lambda row: bool(row["conversation_id"] == value)
    if _OPERATOR.fullmatch(term) or term.startswith("("):
        raise ProviderError(
            Fault.INVALID,
            f'The sandbox cannot search for {term[:40]!r}. Use words, "phrases", -word, OR, from:, to:, '
            f"conversation_id:, {', '.join(_FLAGS)}.",
        )
    return containing(term.strip('"'))
