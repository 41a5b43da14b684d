"""Tells a record of posts that are already out from a plan. Importing one would post them again."""

import re
from collections.abc import Callable

from social.contract.errors import PostdeskError, invalid
from social.kernel.plans.names import read_name
from social.kernel.plans.tables import Table

_FIGURES = re.compile(
    r"(?:public(?:metrics)?|total|organic|post|tweet|num(?:berof)?|mentions)?"
    r"(?:impression|engagement|like|favou?rite|retweet|repost|repl(?:y|ie)|bookmark|view|share|reach|"
    r"(?:url|link)?click|impressionen|interaktionen|gefalltmir(?:angaben)?|reichweite|aufrufe|klick|"
    r"jaime|vue|partage|portee|clic|interaction|impresione|interaccione|megusta|alcance|visualizacione)"
    r"s?(?:count)?"
)
_POST_IDS = {"id", "idstr", "tweetid", "postid", "statusid"}
_POST_ID = re.compile(r"'?\d{15,20}|\d\.\d+E\+1[5-9]", re.IGNORECASE)
_POST_LINK = re.compile(r"https?://(?:\w+\.)?(?:x|twitter)\.com/\S+/status/\d+\S*")
_FIGURE = re.compile(r"\d[\d., ]*[kKM]?")
_FIX = "Choose a file of posts that are still to go out."


def archive() -> PostdeskError:
    return invalid(f"This is X's archive of posts that are already published, not a plan. {_FIX}")


def is_archive(text: str) -> bool:
    return text.lstrip().startswith(("window.YTD.", "Grailbird.data."))


def refuse_if_published(table: Table) -> None:
    """A plan may have columns for results too, but not a result in every row."""
    names = [read_name(name).plain for name in table.header]
    rows = [cells for _, cells in table.lines[:200]]

    def filled(
        wanted: Callable[[str], object], pattern: re.Pattern[str], share: float = 0.9
    ) -> list[list[str]]:
        columns = (
            [cells[at].strip() for cells in rows if at < len(cells)]
            for at, name in enumerate(names)
            if wanted(name)
        )
        return [
            cells for cells in columns if sum(bool(pattern.fullmatch(c)) for c in cells) > share * len(rows)
        ]

    figures = filled(_FIGURES.fullmatch, _FIGURE)
    if figures:  # beside a full column of figures, another may leave its noughts out
        figures = filled(_FIGURES.fullmatch, _FIGURE, 0.4)
    has_results = any(cell.strip("0.,") for cells in figures for cell in cells)
    is_out = filled(_POST_IDS.__contains__, _POST_ID) or filled(
        lambda name: "permalink" in name or bool(figures), _POST_LINK
    )
    if (len(figures) > 1 and has_results) or (figures and is_out):
        raise invalid(f"This is an analytics export of posts that are already published, not a plan. {_FIX}")
    if is_out:
        raise invalid(f"This is an archive of posts that are already published, not a plan. {_FIX}")
