"""Answers to reads: only the fields asked for, expansions, misses and pages."""

from . import answers, objects, private_metrics
from .faults import Refusal
from .records import Post, User, UserList
from .routing import ID, check_value

NEWER_NAMES = {
    "tweets": "posts",
    "note_tweet": "note_post",
    "edit_history_tweet_ids": "edit_history_post_ids",
    "referenced_tweets": "referenced_posts",
    "retweet_count": "repost_count",
    "tweet_count": "post_count",
    "total_tweet_count": "total_post_count",
}
OLDER_NAMES = {new: old for old, new in NEWER_NAMES.items()}
DEFAULT_FIELDS = {
    "tweet": {"id", "text", "edit_history_tweet_ids"},
    "user": {"id", "name", "username"},
    "media": {"media_key", "type"},
    "poll": {"id", "options"},
    "list": {"id", "name"},
    "space": {"id", "state"},
}
USER_EXPANSIONS = ("author_id", "in_reply_to_user_id", "owner_id", "creator_id")
# In the newer vocabulary these are expansions, and no longer fields.
ONLY_EXPANSIONS = {*USER_EXPANSIONS, "referenced_tweets", "referenced_posts", "host_ids"}


class View:
    def __init__(self, x, request):
        self._x = x
        self._request = request
        self._includes = {}
        _check_vocabulary(x, request)
        self._expansions = {
            name.replace("referenced_posts", "referenced_tweets") for name in request.listed("expansions")
        }

    def one(self, record, kind, value, parameter="id"):
        if record is None:
            return answers.only_errors(value, kind, parameter)
        return self._finish({"data": self._show(record)})

    def many(self, parameter, kind, find, pattern=ID):
        """Look up the 1 to 100 values of a query parameter."""
        values = self.values(parameter, pattern)
        found = {value: find(value) for value in values}
        body = {
            "data": [self._show(record) for record in found.values() if record],
            "errors": [answers.miss(value, kind, parameter) for value in found if not found[value]],
        }
        return self._finish({key: items for key, items in body.items() if items})

    def values(self, parameter, pattern=ID):
        values = self._request.listed(parameter)
        if not 1 <= len(values) <= 100:
            message = f"The number of values in the `{parameter}` query parameter is not between 1 and 100"
            raise Refusal(answers.invalid_request(message, {parameter: values}))
        return [check_value(parameter, value, pattern) for value in values]

    def page(self, records, least=1, most=100, default=100, id_range=False):
        """One page. A token names the record that its page starts at, so new records do not shift it."""
        size, start = self._page_size(least, most, default), self._page_start(records)
        shown = records[start : start + size]
        meta = {"result_count": len(shown)}
        if shown and id_range:
            meta |= {"newest_id": shown[0].id, "oldest_id": shown[-1].id}
        if start + size < len(records):
            meta["next_token"] = _token(records[start + size])
        if start and shown:
            meta["previous_token"] = _token(records[max(0, start - size)])
        data = {"data": [self._show(record) for record in shown]} if shown else {}
        return self._finish(data | {"meta": meta})

    def _page_size(self, least, most, default):
        size = self._request.query.get("max_results", str(default))
        if not (size.isdecimal() and least <= int(size) <= most):
            message = f"The `max_results` query parameter value [{size}] is not between {least} and {most}"
            raise Refusal(answers.invalid_request(message, {"max_results": [size]}))
        return int(size)

    def _page_start(self, records):
        query = self._request.query
        token = query.get("pagination_token", query.get("next_token"))
        if token is None:
            return 0
        check_value("pagination_token", token, r"7140dibdnow9c7bt[0-9a-z]+")
        return next((at for at, record in enumerate(records) if _token(record) == token), len(records))

    def _show(self, record, expand=True):
        if isinstance(record, Post):
            kind, whole = "tweet", objects.post_object(self._x, record)
        elif isinstance(record, User):
            kind, whole = "user", objects.user_object(self._x, record, self._request.user)
        elif isinstance(record, UserList):
            kind, whole = "list", objects.list_object(self._x, record)
        else:
            kind, whole = "space", objects.space_object(record)
        if expand:
            self._expand(record, whole)
        return self._select(kind, whole)

    def _select(self, kind, whole):
        asked = self._request.listed(f"{kind}.fields")
        if kind == "tweet":
            asked += self._request.listed("post.fields")
        wanted = DEFAULT_FIELDS[kind] | {OLDER_NAMES.get(name, name) for name in asked}
        wanted |= {name.partition(".")[0] for name in self._expansions}
        if kind == "tweet":
            wanted -= self._x.left_out
        return {name: value for name, value in whole.items() if name in wanted and value is not None}

    def _expand(self, record, whole):
        x, asked = self._x, self._expansions
        for name in USER_EXPANSIONS:
            if name in asked and whole.get(name):
                self._include_user(whole[name])
        if not isinstance(record, Post):
            return
        for reference in whole["referenced_tweets"] or []:
            post = x.live_post(reference["id"])
            if post and any(name.startswith("referenced_tweets") for name in asked):
                self._include("tweets", post.id, self._show(post, expand=False))
            if post and "referenced_tweets.id.author_id" in asked:
                self._include_user(post.author_id)
        if "attachments.media_keys" in asked:
            for media in filter(None, map(x.media.get, record.media_ids)):
                self._include("media", media.id, self._select("media", objects.media_object(media)))
        if "attachments.poll_ids" in asked and record.poll:
            self._include("polls", record.id, self._select("poll", objects.poll_object(record)))

    def _include_user(self, user_id):
        self._include("users", user_id, self._show(self._x.users[user_id], expand=False))

    def _include(self, kind, key, shown):
        self._includes.setdefault(kind, {})[key] = shown

    def _finish(self, body):
        private_metrics.withhold(self._x, self._request, body)
        if self._x.left_out and self._x.reports_left_out and "data" in body:
            body["errors"] = [_hydration_failure(name) for name in sorted(self._x.left_out)]
        if self._includes:
            body["includes"] = {kind: list(items.values()) for kind, items in self._includes.items()}
        return in_vocabulary(self._x, self._request, body)


def _check_vocabulary(x, request):
    parameter = f"{x.refused_vocabulary}.fields"
    if parameter in request.query:
        message = f"The query parameter [{parameter}] is not one of [id,expansions,user.fields]"
        raise Refusal(answers.invalid_request(message, {parameter: request.listed(parameter)}))
    for parameter in (
        ("post.fields", "list.fields", "space.fields") if x.refused_vocabulary == "tweet" else ()
    ):
        for name in (ONLY_EXPANSIONS | NEWER_NAMES.keys()) & {*request.listed(parameter)}:
            message = f"The `{parameter}` query parameter value [{name}] is not one of [id,created_at]"
            raise Refusal(answers.invalid_request(message, {parameter: [name]}))


def _hydration_failure(field):
    return {
        "type": "https://api.x.com/2/problems/field-hydration-failure",
        "title": "Field Hydration Failure",
        "detail": f"The field {field} could not be loaded.",
        "field": field,
    }


def in_vocabulary(x, request, body):
    return _renamed(body) if x.vocabulary == "post" or "post.fields" in request.query else body


def _renamed(value):
    if isinstance(value, dict):
        return {NEWER_NAMES.get(key, key): _renamed(item) for key, item in value.items()}
    return [_renamed(item) for item in value] if isinstance(value, list) else value


def _token(record):
    return f"7140dibdnow9c7bt{record.id}"
