"""Published posts with stored figures, made without a network."""

from datetime import timedelta
from itertools import count

from django.utils import timezone

from social.contract.actors import system
from social.contract.auth import AuthMode
from social.models import Draft, Part, Result
from social.workflow.accounts import creation

_IDS = count(1)


def real(network, handle):
    return creation.create_account(system("tests"), AuthMode.TOKEN, network=network, handle=handle)


def posted(
    account, at, *, tags=(), author="staff:ann", reply_to="", index=0, age=timedelta(days=1), **figures
):
    """With no figures it was never fetched. Otherwise it was, `age` after it went out."""
    draft = Draft.objects.create(
        account=account, state="published", author=author, reply_to=reply_to, tag_lines=Draft.lines_of(tags)
    )
    number = next(_IDS)
    part = Part.objects.create(
        draft=draft, index=index, text=f"Post {number}", tweet_id=number, published_at=at
    )
    if figures:
        Result.objects.create(part=part, fetched_at=at + age, **figures)
    return part


def with_a_good_hour(account, **options):
    """Twelve weeks in which Tuesdays and Thursdays at 09:10 do three times as well as any day at 15:10."""
    today = timezone.now().astimezone(account.zone)
    for back in range(2, 86):
        day = (today - timedelta(back)).replace(minute=10)
        if day.weekday() in (1, 3):
            posted(account, day.replace(hour=9), impressions=300 + back, likes=30 + back % 5, **options)
        if back % 3 == 0:
            posted(account, day.replace(hour=15), impressions=80 + back, likes=8 + back % 5, **options)
