"""Search that ignores accents and case. Python folds the text, so both databases agree."""

import re
import unicodedata
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar

from django.db import models

Row = TypeVar("Row", bound=models.Model)
if TYPE_CHECKING:
    TextField = models.TextField[str, str]
else:
    TextField = models.TextField

# Accents, the optional vowels of Hebrew and Arabic, and emoji styles. Other scripts' marks spell the word.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\u0670\ufe0e\ufe0f]")
# Unicode does not take these apart.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "æ": "ae", "œ": "oe", "\u0131": "i", "\u2019": "'"}
)


def fold(text: str) -> str:
    """Stored in every `FoldedField`, so a change here needs a migration that fills them again."""
    # A character at a time, since normalising a long run of marks takes quadratic time.
    return " ".join((text.lower() if text.isascii() else "".join(map(_fold_character, text))).split())


@lru_cache(maxsize=20_000)
def _fold_character(character: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", character).casefold()).translate(_PLAIN)


def matching(rows: models.QuerySet[Row], field: str, words: str) -> models.QuerySet[Row]:
    """Those whose field holds the words. Unless it is a `FoldedField`, every row's value is read."""
    wanted = fold(words)
    if not wanted:
        return rows
    if any(each.name == field and isinstance(each, FoldedField) for each in rows.model._meta.fields):
        return rows.filter(**{f"{field}__contains": wanted})
    found = {pk for pk, text in rows.values_list("pk", field) if wanted in fold(text or "")}
    return rows.filter(pk__in=found)


class FoldedField(TextField):
    """A folded copy of another field, for a large table. `save` and `bulk_create` fill it, `update` not."""

    def __init__(self, source: str) -> None:
        self.source = source
        super().__init__(default="", blank=True, editable=False)

    def deconstruct(self) -> Any:
        name, path, _, _ = super().deconstruct()
        return name, path, [self.source], {}

    def pre_save(self, model_instance: models.Model, add: bool) -> str:
        return fold(getattr(model_instance, self.source))
