"""Fills an installation's database in SQL. Import it only there, once Django is set up."""

from django.db import connection, transaction

from social.contract.actors import system
from social.contract.endpoints import DELETE_POST
from social.models import Account, ActionRequest, Agent, Attempt, AuditLog, Charge, Draft, Part, Result
from social.workflow.accounts import creation

MINUTES_APART = 15
AHEAD = 5000  # drafts whose time has not come


def fill(drafts, audit_rows):
    """Two accounts post every half hour each. Most drafts are published, and every state has hundreds.

    Returns the ids of a published draft and of the agent that wrote them all.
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
        _insert(Draft, drafts, id=row_id, state=state, **hashes, **by_agent, **times)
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
        _insert(Result, drafts, out, part=row_id, impressions="n % 5000", fetched_at=time)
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
    if connection.vendor == "postgresql":  # as its autovacuum would have by now
        connection.cursor().execute("VACUUM ANALYZE")
    return start + past, agent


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
