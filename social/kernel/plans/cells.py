"""What a cell holds, whatever its column is called, and the lists that people write into one cell."""

import re
import unicodedata
from collections.abc import Iterable
from enum import Enum, auto
from urllib.parse import urlsplit

from social.contract.errors import invalid
from social.contract.ids import quoted
from social.contract.networks import DEFAULT, NETWORKS
from social.contract.plans import MAX_TAG_LENGTH, MAX_TAGS
from social.kernel.links import link_spans
from social.kernel.plans import dates, vocabulary

X_NAMES = set(vocabulary.X_NAMES.split())
OTHER_NETWORKS = set(vocabulary.OTHER_NETWORKS.split())
BLANKS = {"-", "–", "—", "n/a"}
NOTHING = BLANKS | {"none", "null", "nan", "no", "false", "tbd"}
NOTHING |= {"nein", "falsch", "kein", "keins", "non", "faux", "aucun", "falso", "ninguno"}

_EVERY_NETWORK = set(vocabulary.EVERY_NETWORK.split())
_FORMATS = set(vocabulary.FORMATS.split())
_EXCEPT = {"except", "not", "ausser", "nicht", "sauf", "excepto", "menos"}
_YES = {"true", "yes", "y", "x", "1", "checked", "✓", "✔", "✔️", "✅", "☑", "wahr", "ja", "vrai", "oui"}
_YES |= {"verdadero", "si", "sí", "☑️", "●"}
_NO = {"", "n", "0", "unchecked", "☐", "✗", "❌", "○"} | NOTHING
_LONGEST_NAME, _LONGEST_LIST = 300, 10_000
_NUMBER = re.compile(r"[#\d][\d.,%]*")
_WEEK = "week|woche|kw|semaine|semana"
_NUMBERED = re.compile(
    rf"(?:(?:post|tweet|day|beitrag|tag|jour|d[ií]a|no\.?|{_WEEK})[ #]*\d+(?:[ ,/:–-]+|$))+"
    r"|[a-z]{1,5}[-_]?\d+(?:[-_.]?[a-z]{1,5}\d+|[-_.]\d+)*"
)
_DIVIDER = re.compile(rf"(?:{_WEEK}) ?\d\d?:?|[-:=_ ]{{3,}}")
_MEDIA_FILE = re.compile(r"\.(?:png|jpe?g|gif|webp|hei[cf]|avif|mp4|mov|m4v|webm|mkv)(?:$|[?#),;|])", re.I)
_SENTENCE = re.compile(r"\s.*[.!?…]$|[。！？]|\s#\w|[\u3040-\u9fff]{6}")
# A comma may be part of an address, so it separates only where another address follows.
_BETWEEN_ADDRESSES = re.compile(r"\s+|[,;|]{1,2}(?=https?://)", re.I)
_ATTACHMENT = re.compile(r"\((https?://\S+?)\)(?=\s*(?:[,;\n]|$))", re.I)
_QUOTED_ADDRESS = re.compile(r"""["'](https?://[^\s"']+)["'](?=\s*[,\]])""", re.I)
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_DURATION = re.compile(r"(\d{1,6}) ?([a-z]*)")
_UNITS = {"m": 1, "h": 60, "s": 60, "d": 1440, "t": 1440, "j": 1440}  # Stunden, Tage and jours too
_HOURS_OF_A_WEEK = 168


class Kind(Enum):
    DAY = auto()  # with a time of day or without
    CLOCK = auto()
    LINK = auto()
    MEDIA = auto()  # the address of a picture or a video
    FILE = auto()  # only its name
    NETWORK = auto()
    FLAG = auto()
    COUNTER = auto()  # 7, #7, Post 7
    FORMAT = auto()
    LABEL = auto()
    PROSE = auto()


TIMES = (Kind.DAY, Kind.CLOCK)
ADDRESSES = (Kind.LINK, Kind.MEDIA)


def words_of(text: str) -> list[str]:
    """In lower case and without accents."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text[:_LONGEST_NAME]))
    return re.findall(r"[^\W\d_]+|\d+", bare.casefold())


def kind_of(cell: str) -> Kind:
    cell = cell.strip()[:_LONGEST_LIST]
    folded = cell.casefold()
    if dates.is_day(cell):
        return Kind.DAY
    if dates.is_clock(cell):
        return Kind.CLOCK
    if _NUMBER.fullmatch(cell) or _NUMBERED.fullmatch(folded):
        return Kind.COUNTER
    if _MEDIA_FILE.search(cell) and "://" not in cell and len(cell.split()) < 8:
        return Kind.FILE
    if "." in cell and all(map(is_link, addresses(cell) or [""])):
        return Kind.MEDIA if _MEDIA_FILE.search(cell) else Kind.LINK
    words = words_of(cell[:200])
    named = sum(word in X_NAMES or word in OTHER_NETWORKS for word in words)
    if named and 2 * named >= len(words) and not is_sentence(cell):
        return Kind.NETWORK
    if is_flag(cell):
        return Kind.FLAG
    if words and _FORMATS.issuperset(words):
        return Kind.FORMAT
    return Kind.PROSE if len(words) > 3 or is_sentence(cell) else Kind.LABEL


def is_sentence(cell: str) -> bool:
    return bool(_SENTENCE.search(cell.strip()[-300:]))


def is_divider(cells: list[str]) -> bool:
    """A row such as "Week 2", or a line of dashes."""
    return all(_DIVIDER.fullmatch(cell.strip().casefold()) for cell in cells if cell.strip())


def is_web_address(url: str) -> bool:
    try:
        address = urlsplit(url)
    except ValueError:
        return False
    return address.scheme in ("http", "https") and bool(address.hostname) and url.isprintable()


def is_link(word: str) -> bool:
    """X also links an address without its https://."""
    return is_web_address(word) or link_spans(word) == [(0, len(word))]


def addresses(cell: str) -> list[str]:
    """The pieces of a list of addresses, or of `name (address)`. A piece may turn out not to be one."""
    if len(cell) > _LONGEST_LIST:
        return [cell]
    if cell.startswith("[") and cell.endswith("]") and (listed := _QUOTED_ADDRESS.findall(cell)):
        return listed if len(listed) == cell.count("://") else [cell]
    named: list[str] = _ATTACHMENT.findall(cell)
    if named and cell.endswith(")") and "://" not in _ATTACHMENT.sub("", cell):
        return named
    return [piece for each in _BETWEEN_ADDRESSES.split(cell) if (piece := each.rstrip(",;|"))]


def is_flag(cell: str) -> bool:
    value = cell.strip().casefold()
    return value in _YES or value in _NO


def is_ticked(cell: str, network: str = DEFAULT.label) -> bool:
    if not is_flag(cell):
        raise invalid(f"{quoted(cell)} does not say whether it is for {network}. Write yes or no.")
    return cell.strip().casefold() in _YES


def networks_among(words: Iterable[str]) -> set[str]:
    """The names of those that Postdesk posts to."""
    names = {DEFAULT.name if word in X_NAMES else vocabulary.ALIASES.get(word, word) for word in words}
    return names & NETWORKS.keys()


def networks_named(cell: str) -> set[str]:
    """Those of ours that are in a list of networks."""
    words = set(words_of(cell))
    if words & _EXCEPT:
        raise invalid(f"Its platform is {quoted(cell)}. List the networks that it is for.")
    if words & _EVERY_NETWORK and not words & OTHER_NETWORKS:
        return set(NETWORKS)
    is_tweet = "tweet" in words and not words & OTHER_NETWORKS
    return networks_among(words) | ({DEFAULT.name} if is_tweet else set())


def tags(cells: list[str]) -> tuple[str, ...]:
    """Each once, whatever its letter case."""
    found: dict[str, str] = {}
    for piece in re.split(r"[,;|\n]|\s(?=#)", _CONTROL.sub(" ", "\n".join(cells))):
        if tag := " ".join(piece.split()):
            found.setdefault(tag.casefold(), tag)
    if len(found) > MAX_TAGS or any(len(tag) > MAX_TAG_LENGTH for tag in found):
        raise invalid(
            f"Give it at most {MAX_TAGS} tags of up to {MAX_TAG_LENGTH} characters, with commas between them."
        )
    return tuple(found.values())


def poll_options(cell: str) -> list[str]:
    separator = next((each for each in ("\n", "|", ";", " / ") if each in cell), ",")
    return [option.strip() for option in cell.split(separator) if option.strip()]


def poll_minutes(cell: str, column_name: str) -> int:
    """The unit is in the cell or in the column's name. Without one, 24 could be minutes or hours."""
    if found := _DURATION.fullmatch(" ".join(words_of(cell)) if re.fullmatch(r"\d+ ?\w*", cell) else ""):
        named = re.search(r"min|hour|heure|hora|stund|day|tage|jour|dias", " ".join(words_of(column_name)))
        unit = found[2] or (named[0] if named else "m" if int(found[1]) > _HOURS_OF_A_WEEK else "")
        if unit[:1] in _UNITS and not unit.startswith(("se", "mo")):
            return int(found[1]) * _UNITS[unit[0]]
    raise invalid(f"Its poll lasts {quoted(cell)}. Write it as 90 minutes, 12 hours or 2 days.")
