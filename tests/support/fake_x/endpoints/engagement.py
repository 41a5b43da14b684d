"""Likes, reposts, bookmarks, follows, mutes, blocks, quotes and hidden replies."""

from .. import answers, objects
from ..auth import ANY, OAUTH2_ONLY
from ..routing import route
from ..shapes import boolean, shape
from ..view import View
from .relations import listing_route, switch_routes
from .timelines import visible
from .users import existing

REPOST_LENGTH = 140


def _show_repost_on_timeline(x, user, post_id, on):
    reposts = [post for post in x.posts_by_author[user.id] if post.repost_of == post_id and not post.deleted]
    if not on:
        for repost in reposts:
            repost.deleted = True
        return {}
    original = x.posts_by_id[post_id]
    text = f"RT @{x.users[original.author_id].username}: {original.text}"
    if len(text) > REPOST_LENGTH:
        text = text[: REPOST_LENGTH - 1] + "…"
    return {"rest_id": (reposts[0] if reposts else x.add_post(user, text, repost_of=post_id)).id}


def _never_pending(x, user, target_id, on):
    return {"pending_follow": False} if on else {}


switch_routes("likes", "like", "tweet", "liked", "like.write")
switch_routes("retweets", "retweet", "tweet", "retweeted", "tweet.write", extra=_show_repost_on_timeline)
switch_routes("bookmarks", "bookmark", "tweet", "bookmarked", "bookmark.write", OAUTH2_ONLY)
switch_routes("following", "follow", "user", "following", "follows.write", extra=_never_pending)
switch_routes("muting", "mute", "user", "muting", "mute.write")

listing_route("/2/users/{id}/liked_tweets", "like", "tweet", "like.read", least=5)
listing_route("/2/users/{id}/bookmarks", "bookmark", "tweet", "bookmark.read", own=True)
listing_route("/2/users/{id}/following", "follow", "user", "follows.read", ANY, most=1000)
listing_route("/2/users/{id}/followers", "follow", "user", "follows.read", ANY, inward=True, most=1000)
listing_route("/2/users/{id}/muting", "mute", "user", "mute.read", own=True, most=1000)
listing_route("/2/users/{id}/blocking", "block", "user", "block.read", own=True, most=1000)
listing_route("/2/tweets/{id}/liking_users", "like", "user", "like.read", inward=True)
listing_route("/2/tweets/{id}/retweeted_by", "retweet", "user", auth=ANY, inward=True)


@route("GET", "/2/tweets/{id}/quote_tweets", auth=ANY)
def quotes(x, request, post_id):
    existing(x.live_post(post_id), "tweet", post_id)
    shown = visible(request, [post for post in x.posts if post.quote_of == post_id])
    return View(x, request).page(shown, least=10, default=10)


@route("PUT", "/2/tweets/{tweet_id}/hidden", "tweet.moderate.write")
def hide_reply(x, request, post_id):
    """Only the author of a conversation may hide a reply in it."""
    hidden = shape("hidden", hidden=boolean)(request.json)["hidden"]
    reply = existing(x.live_post(post_id), "tweet", post_id)
    first = x.posts_by_id.get(objects.conversation_id(x, reply))
    if not reply.reply_to or first is None or first.author_id != request.user.id:
        return answers.NOT_PERMITTED
    reply.hidden = hidden
    return {"data": {"hidden": hidden}}
