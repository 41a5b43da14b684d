"""Fills an installation's database in SQL. Import it only there, once Django is set up."""

from datetime import time as time_of_day

from django.db import connection, transaction
from django.utils import timezone

from social.contract.actors import system
from social.contract.endpoints import DELETE_POST
from social.models import (
    Account,
    ActionRequest,
    Agent,
    Attempt,
    AuditLog,
    Charge,
    Draft,
    Event,
    Feed,
    FeedItem,
    InboxMention,
    Part,
    Result,
    Series,
    Webhook,
    WebhookDelivery,
)
from social.workflow.accounts import creation

MINUTES_APART = 15
AHEAD = 5000  # drafts whose time has not come
SERIES = 20
FEEDS = 10


def fill(drafts, audit_rows):
    """Two accounts post every half hour each. Most drafts are published, and every state has hundreds.

    Returns the ids of a published draft, of one that waits, and of the agent that wrote them all.
    """
    if connection.vendor == "sqlite":
        connection.cursor().execute("PRAGMA cache_size = -400000")
    with transaction.atomic():
        first = (Account.objects.first() or creation.create_sandbox(system("benchmark"))).pk
        second = Account.objects.create(handle="second", auth_mode="sandbox", time_zone="Asia/Tokyo").pk
        account = f"CASE n % 2 WHEN 0 THEN {first} ELSE {second} END"
        agent = Agent.objects.create(name="benchmark").pk
        start, past = 1000, drafts - AHEAD
        time = _minutes_from_now(f"(n - {past}) * {MINUTES_APART}")
        stuck = ["failed", "held", "unconfirmed", "rejected", "cancelled", *["published"] * 96]
        state = (
            f"CASE WHEN n > {past} THEN {_cycle(['scheduled', 'pending', 'draft'])} ELSE {_cycle(stuck)} END"
        )
        out = f"n <= {past} AND n % {len(stuck)} >= 5"
        published = f"CASE WHEN {out} THEN {time} END"
        text = "'Post ' || n || ': offline mode keeps your last 30 days on the device, and search is faster.'"
        row_id, post_id = f"n + {start}", "CAST(1900000000000000000 + n AS TEXT)"
        by_agent = {"account": account, "author": "'agent:benchmark'", "author_agent": agent}
        times = {"scheduled_for": time, "due_at": time, "published_at": published}
        hashes = dict.fromkeys(("repeat_hash", "words_hash", "texts_hash"), "'h' || n")
        # A third have a campaign's tag and a topic's. There is a new campaign about every five days.
        tags = (
            "CASE n % 3 WHEN 0 THEN '\ncampaign ' || (n / 500) || '\ntopic ' || (n % 7) || '\n' ELSE '' END"
        )
        series = f"CASE WHEN n % 10 = 0 THEN {_add_series(first)} + n / 10 % {SERIES} END"
        _insert(
            Draft,
            drafts,
            id=row_id,
            state=state,
            tag_lines=tags,
            series=series,
            reply_to=f"CASE WHEN n % 40 < 2 THEN {_mention('n / 40 * 4 + n % 2')} ELSE '' END",
            **hashes,
            **by_agent,
            **times,
        )
        tweet_id = f"CASE WHEN {out} THEN {post_id} ELSE '' END"
        _insert(
            Part,
            drafts,
            id=row_id,
            draft=row_id,
            index=0,
            text=text,
            folded_text=f"lower({text})",
            words_hash="'h' || n",
            tweet_id=tweet_id,
            published_at=published,
        )
        fetched = _minutes_from_now(f"(n - {past}) * {MINUTES_APART} / 2")
        _insert(Result, drafts, out, part=row_id, impressions="n * 37 % 5000", fetched_at=fetched)
        _insert(Attempt, drafts, out, account=account, draft=row_id, outcome="'posted'", started_at=time)
        _insert(Charge, drafts, out, account=account, agent=agent, action="'publish'", usd=0.015, at=time)
        _insert(
            ActionRequest,
            drafts // 20,
            state=_cycle(["pending", *["done"] * 20]),
            action="'delete'",
            endpoint=f"'{DELETE_POST.name}'",
            summary=f"'Delete post ' || {post_id}",
            target_post_id=post_id,
            **by_agent,
        )
        verb = _cycle(["create", "submit", "approve", "schedule", "publish", "read", "edit"])
        _insert(
            AuditLog,
            audit_rows,
            at=_minutes_from_now(f"n - {audit_rows}"),
            actor=_cycle(["agent:benchmark", "staff:admin", "system:worker"]),
            action=verb,
            verb=verb,
            account=account,
            object_type="'draft'",
            object_id=f"CAST({start + 1} + (n - 1) / {audit_rows // drafts} AS TEXT)",
            status=_cycle(["error", *["success"] * 49]),
        )
        _add_feeds(first, drafts // 10, row_id)
        _add_mentions(account, drafts // 10)
        _add_webhook(account, drafts, row_id)
    if connection.vendor == "postgresql":  # as its autovacuum would have by now
        connection.cursor().execute("VACUUM ANALYZE")
    return start + past, start + drafts, agent


def _add_series(account):
    """Returns the id of the first."""
    posts = [{"text": f"Tip {n}: press / to search.", "card": None, "mentions": []} for n in range(5)]
    schedule = {"rule": "FREQ=DAILY", "start_day": timezone.localdate(), "time_of_day": time_of_day(9)}
    made = Series.objects.bulk_create(
        Series(account_id=account, state="active", posts=posts, time_zone="UTC", **schedule)
        for _ in range(SERIES)
    )
    return made[0].pk


def _add_feeds(account, items, draft):
    feeds = Feed.objects.bulk_create(
        Feed(account_id=account, url=f"http://127.0.0.1:1/{n}.xml") for n in range(FEEDS)
    )
    feed = f"{feeds[0].pk} + n % {FEEDS}"
    _insert(
        FeedItem, items, feed=feed, name_hash="'h' || n", title="'Item ' || n", state="'drafted'", draft=draft
    )


def _add_mentions(account, count):
    at = _minutes_from_now(f"n - {count}")
    _insert(
        InboxMention,
        count,
        account=account,
        post_id=_mention("n"),
        author_handle="'reader' || (n % 500)",
        text="'Question ' || n || ': does offline mode work on a tablet?'",
        posted_at=at,
        fetched_at=at,
        dismissed_at=f"CASE WHEN n % 2 = 0 THEN {at} END",
    )


def _mention(number):
    return f"CAST(1800000000000000000 + {number} AS TEXT)"


def _add_webhook(account, events, draft):
    webhook = Webhook.objects.create(host="127.0.0.1", enabled=False).pk
    at, event = _minutes_from_now(f"n - {events}"), "n + 1000"
    _insert(
        Event,
        events,
        id=event,
        position=event,
        type="'draft.published'",
        at=at,
        account=account,
        draft_id=draft,
    )
    _insert(WebhookDelivery, events, webhook=webhook, event=event, created_at=at, delivered_at=at, tries=1)


def _insert(model, count, where="1 = 1", **expressions):
    """A row for each n from 1. Fields without an SQL expression take their default."""
    columns, values, defaults = [], [], []
    for field in model._meta.concrete_fields:
        if field.name in expressions:
            values.append(str(expressions[field.name]).replace("%", "%%"))
        elif field.primary_key or field.null:
            continue
        else:
            values.append("%s")
            defaults.append(field.get_db_prep_save(field.get_default(), connection))
        columns.append(connection.ops.quote_name(field.column))
    connection.cursor().execute(
        f"WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count}) "
        f"INSERT INTO {model._meta.db_table} ({', '.join(columns)}) "
        f"SELECT {', '.join(values)} FROM numbers WHERE {where.replace('%', '%%')}",
        defaults,
    )


def _cycle(words):
    cases = " ".join(f"WHEN {n} THEN '{word}'" for n, word in enumerate(words) if word != words[-1])
    return f"CASE n % {len(words)} {cases} ELSE '{words[-1]}' END"


def _minutes_from_now(minutes):
    if connection.vendor == "postgresql":
        return f"now() + ({minutes}) * interval '1 minute'"
    return f"datetime('now', ({minutes}) || ' minutes')"
