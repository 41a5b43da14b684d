"""Which fault an error body means. X has five shapes of body, and one status can mean many things."""

from dataclasses import dataclass

from social.contract.faults import Fault
from social.provider.values import Json, as_count, as_object, as_objects, as_text

_MAX_ENTRIES = 20


@dataclass(frozen=True, repr=False)
class Problem:
    """An error body in any shape. `words` are X's own, and may still echo a secret."""

    words: str
    labels: frozenset[str]  # slugs, titles, reasons, OAuth error names and legacy codes, in lower case
    from_x: bool = False


@dataclass(frozen=True)
class _Rule:
    fault: Fault
    statuses: tuple[int, ...]
    phrases: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()


# The first match wins. Wording is tried before labels, as X files unlike refusals under one slug.
_RULES = (
    _Rule(
        Fault.GRANT_DEAD, (400,), ("token was invalid", "authorization code was invalid"), ("invalid_grant",)
    ),
    _Rule(Fault.BAD_CLIENT, (400, 401), labels=("invalid_client", "unauthorized_client")),
    _Rule(Fault.MEDIA_REFUSED, (400,), ("media ids are invalid",), ("324",)),
    _Rule(Fault.TOO_LONG, (400, 403), ("text is too long",), ("186",)),
    _Rule(Fault.UNAUTHORIZED, (400, 403), labels=("32", "89")),
    _Rule(Fault.SPEND_CAP, (200, 403), labels=("spendcapreached", "credits")),
    _Rule(Fault.NO_CREDITS, (200, 403), labels=("credits-depleted",)),
    _Rule(Fault.DAILY_LIMIT, (403, 429), ("over daily status update limit",), ("185",)),
    _Rule(Fault.LOOKS_AUTOMATED, (403,), ("looks like it might be automated",), ("226",)),
    _Rule(Fault.DUPLICATE, (403,), ("duplicate content",), ("187",)),
    _Rule(Fault.TARGET_NOT_VISIBLE, (400, 403), ("deleted or not visible to you",), ("385",)),
    _Rule(
        Fault.RESTRICTED,
        (403,),
        (
            "only reply to or quote posts where",
            "not been mentioned or otherwise engaged",
            "@mentions is not allowed",
            "maximum of one cashtag",
            "crypto addresses are prohibited",
            "video longer than",
        ),
    ),
    _Rule(
        Fault.LOCKED,
        (403,),
        ("temporarily locked", "not permitted to access this feature"),
        ("user-suspended", "64", "326"),
    ),
    _Rule(Fault.NOT_ENROLLED, (200, 403), labels=("client-forbidden", "client-not-enrolled")),
    _Rule(Fault.READ_ONLY_KEYS, (403,), labels=("oauth1-permissions",)),
    _Rule(Fault.WRONG_TOKEN_KIND, (403,), labels=("unsupported-authentication",)),
    _Rule(Fault.USAGE_CAPPED, (200, 403, 429), labels=("usage-capped", "usagecapexceeded")),
    _Rule(Fault.RATE_LIMITED, (200, 400, 403), labels=("rate-limit-exceeded", "88")),
    _Rule(Fault.NO_ANSWER, (200,), labels=("internal-error", "internal server error", "service unavailable")),
    _Rule(Fault.INVALID, (200,), labels=("invalid-request",)),
    _Rule(Fault.FORBIDDEN, (200,), labels=("not-authorized-for-field",)),
    _Rule(Fault.TARGET_NOT_VISIBLE, (200,), labels=("not-authorized-for-resource", "resource-unavailable")),
)
_BY_STATUS = {
    200: Fault.NOT_FOUND,
    400: Fault.INVALID,
    401: Fault.UNAUTHORIZED,
    402: Fault.NO_CREDITS,
    403: Fault.FORBIDDEN,
    404: Fault.NOT_FOUND,
    408: Fault.NO_ANSWER,
    429: Fault.RATE_LIMITED,
}


def read_problem(body: object) -> Problem:
    if isinstance(body, str):
        return Problem(as_text(body), frozenset())
    top = as_object(body)
    entries = [top, *as_objects(top.get("errors"))[:_MAX_ENTRIES]]
    words = dict.fromkeys(filter(None, map(_words, entries)))
    labels = frozenset(label for entry in entries for label in _labels(entry))
    return Problem(" ".join(words), labels, _has_shape_of_x(top))


def classify(status: int, problem: Problem) -> Fault:
    """A 2xx status here is a success that held only errors."""
    if 200 <= status < 300:
        status = 200
    elif not 400 <= status < 500:
        return Fault.NO_ANSWER
    rules = [rule for rule in _RULES if status in rule.statuses]
    words = problem.words.lower()
    matches = [rule for rule in rules if any(phrase in words for phrase in rule.phrases)]
    matches += [rule for rule in rules if problem.labels.intersection(rule.labels)]
    if matches:
        return matches[0].fault
    return Fault.BLOCKED if status == 403 and not problem.from_x else _BY_STATUS.get(status, Fault.REFUSED)


def _has_shape_of_x(top: Json) -> bool:
    """A gateway's JSON tends to have only `message` or `error`."""
    named = any(as_text(top.get(key)) for key in ("title", "detail", "type", "error_description"))
    return named or bool(as_objects(top.get("errors")) or as_count(top.get("code")))


def _words(entry: Json) -> str:
    texts = (as_text(entry.get(key)) for key in ("detail", "message", "error_description", "title", "error"))
    return next(filter(None, texts), "")


def _labels(entry: Json) -> list[str]:
    slug = as_text(entry.get("type")).rpartition("/")[2]
    names = (as_text(entry.get(key)) for key in ("title", "reason", "error"))
    code = str(as_count(entry.get("code")) or "")
    return [label.lower() for label in (slug, *names, code) if label]
