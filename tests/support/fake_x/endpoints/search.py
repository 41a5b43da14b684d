"""Recent search and counts: words, phrases, OR, negation and a few operators. Brackets are ignored."""

import re
from collections import Counter
from datetime import UTC, datetime, timedelta

from .. import answers, objects
from ..auth import ANY, NO_OAUTH1
from ..faults import Refusal
from ..records import now
from ..routing import check_value, route
from ..text import LINK
from ..view import View, in_vocabulary
from .timelines import moment, visible

REACH = timedelta(days=7)
BUCKET_SECONDS = {"minute": 60, "hour": 3600, "day": 86400}
EXCLUSIVE_PAIRS = [("start_time", "since_id"), ("end_time", "until_id"), ("next_token", "pagination_token")]


@route("GET", "/2/tweets/search/recent", auth=ANY)
def search(x, request):
    return View(x, request).page(_found(x, request), least=10, default=10, id_range=True)


@route("GET", "/2/tweets/counts/recent", auth=NO_OAUTH1, base_scopes="")
def counts(x, request):
    step = BUCKET_SECONDS[
        check_value("granularity", request.query.get("granularity", "hour"), "minute|hour|day")
    ]
    found = Counter(int(post.created_at.timestamp()) // step for post in _found(x, request))
    start, end = moment(request, "start_time") or now() - REACH, moment(request, "end_time") or now()

    def edge(bucket):
        return objects.timestamp(datetime.fromtimestamp(bucket * step, UTC))

    buckets = range(int(start.timestamp()) // step, int(end.timestamp()) // step + 1)
    data = [
        {"start": edge(bucket), "end": edge(bucket + 1), "tweet_count": found[bucket]} for bucket in buckets
    ]
    return in_vocabulary(x, request, {"data": data, "meta": {"total_tweet_count": found.total()}})


def _found(x, request):
    query = check_value("query", request.query.get("query", ""), r"(?s).{1,512}")
    for first, second in EXCLUSIVE_PAIRS:
        if first in request.query and second in request.query:
            raise Refusal(answers.invalid_request(f"You can only provide one of `{first}`, `{second}`"))
    alternatives = [re.findall(r'(-?)("[^"]*"|[^\s()]+)', part.lower()) for part in query.split(" OR ")]
    oldest = now() - REACH
    return [
        post
        for post in visible(request, x.posts)
        if post.created_at >= oldest
        and not post.repost_of
        and any(all(_has(x, post, term) != bool(minus) for minus, term in terms) for terms in alternatives)
    ]


def _has(x, post, term):
    operator, _, value = term.partition(":")
    parent = x.posts_by_id.get(post.reply_to)
    match operator if value else None:
        case "from":
            return value in (post.author_id, x.users[post.author_id].username.lower())
        case "to":
            return bool(parent) and value in (parent.author_id, x.users[parent.author_id].username.lower())
        case "conversation_id":
            return value == objects.conversation_id(x, post)
        case "is":
            return bool({"reply": post.reply_to, "quote": post.quote_of}.get(value))
        case "has":
            return bool({"media": post.media_ids, "links": LINK.search(post.text)}.get(value))
        case "lang":
            return value == "en"
    words = re.escape(term.strip('"'))
    return bool(re.search(rf"(?<!\w){words}(?!\w)", post.text.lower()))
