"""Timelines: a user's posts, their mentions and their home feed."""

import time
from datetime import datetime

from .. import answers
from ..auth import ANY
from ..faults import Refusal
from ..routing import check_value, route
from ..view import View
from .posts import mentions
from .users import check_is_caller, existing_user

RFC_3339 = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]\d\d:\d\d)"


def visible(request, posts):
    """The posts that a timeline shows within the request's bounds, newest first."""
    query, now = request.query, time.time()
    since = int(check_value("since_id", query.get("since_id", "0")))
    until = int(check_value("until_id", query.get("until_id", "9" * 19)))
    start, end = moment(request, "start_time"), moment(request, "end_time")
    excluded = [check_value("exclude", kind, "replies|retweets") for kind in request.listed("exclude")]
    shown = [
        post
        for post in posts
        if not post.deleted
        and post.edit_ids[-1:] in ([], [post.id])
        and post.on_timelines_at <= now
        and since < int(post.id) < until
        and (start is None or post.created_at >= start)
        and (end is None or post.created_at < end)
        and not (post.reply_to and "replies" in excluded)
        and not (post.repost_of and "retweets" in excluded)
    ]
    return sorted(shown, key=lambda post: int(post.id), reverse=True)


def moment(request, name):
    if (value := request.query.get(name)) is None:
        return None
    try:
        return datetime.fromisoformat(check_value(name, value, RFC_3339))
    except ValueError:
        raise Refusal(answers.invalid_request(f"Invalid '{name}':'{value}'.", {name: [value]})) from None


@route("GET", "/2/users/{id}/tweets", auth=ANY)
def own_posts(x, request, user_id):
    posts = x.posts_by_author[existing_user(x, user_id).id]
    shown = visible(request, [post for post in posts if not post.body.get("nullcast")])
    return View(x, request).page(shown[:3200], least=5, default=10, id_range=True)


@route("GET", "/2/users/{id}/mentions", auth=ANY)
def mentions_of(x, request, user_id):
    user = existing_user(x, user_id)
    shown = visible(request, [post for post in x.posts if mentions(x, post, user)])
    return View(x, request).page(shown[:800], least=5, default=10, id_range=True)


@route("GET", "/2/users/{id}/timelines/reverse_chronological")
def home(x, request, user_id):
    check_is_caller(request, user_id)
    authors = {user_id, *x.targets("follow", user_id)} - set(x.targets("mute", user_id))
    shown = visible(request, [post for post in x.posts if post.author_id in authors])
    return View(x, request).page(shown, id_range=True)
