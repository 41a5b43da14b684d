"""Narrows drafts by their words, a tag or their last change, for staff and agents alike."""

from contextlib import suppress
from datetime import datetime

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Left

from social.contract.content import STANDARD_LENGTH
from social.contract.errors import PostdeskError
from social.contract.ids import is_row_id
from social.models import Account, Draft, Part
from social.models.search import fold

# A word is common if this many of the newest parts have it.
_COMMON, _SAMPLE = 25, 1000


def narrowed(query: str, tag: str, updated_since: datetime | None) -> QuerySet[Draft]:
    found = Draft.objects.filter(updated_at__gte=updated_since) if updated_since else Draft.objects.all()
    found = tagged(found, tag) if tag.strip() else found
    return search(found, query.strip()) if query.strip() else found


def tagged(drafts: QuerySet[Draft], tag: str) -> QuerySet[Draft]:
    """Whatever its accents and case."""
    with_tags = Draft.with_staged.filter(tag_lines__gt="")  # as the index has it
    stored = with_tags.values_list("tag_lines", flat=True).distinct()
    in_use = {each for lines in stored for each in lines.split("\n") if each}
    wanted, spellings = fold(tag), Q(pk__in=[])
    for each in in_use:
        if fold(each) == wanted:
            spellings |= Q(tag_lines__contains=Draft.lines_of([each]))
    return drafts.filter(spellings, tag_lines__gt="")


def search(drafts: QuerySet[Draft], text: str) -> QuerySet[Draft]:
    """By words of any part, the draft's number, or the id or link of one of its posts."""
    words, number = fold(text), text.removeprefix("#")
    wanted = Q(folded_text__contains=words)
    if is_row_id(number):
        wanted |= Q(draft_id=int(number))
    wanted |= _posts_named(text)
    parts = Part.objects.filter(wanted).order_by()
    newest = Part.objects.order_by("-pk").values_list(Left("folded_text", STANDARD_LENGTH), flat=True)
    # No planner knows how common a word is. A common one fills a page long before all parts are read.
    if sum(words in each for each in newest[:_SAMPLE]) >= _COMMON:
        first_match = Subquery(parts.filter(draft=OuterRef("pk")).values("pk")[:1])
        return drafts.alias(match=first_match).filter(match__isnull=False)
    return drafts.filter(pk__in=parts.values("draft_id"))


def _posts_named(text: str) -> Q:
    """Each account reads the id or link as its own network and server would."""
    named = Q(pk__in=[])
    if " " in text or text.isalpha():  # words, which need no query
        return named
    for account in Account.objects.all():
        with suppress(PostdeskError):
            post_id = account.net.parse_post_id(text)
            # A link may name its author by handle, where the stored id has the user's id.
            stored = post_id.replace(f"/{account.handle}/", f"/{account.x_user_id}/")
            named |= Q(draft__account=account, tweet_id__in={post_id, stored})
    return Q(pk__in=list(Part.objects.filter(named).values_list("pk", flat=True)))
