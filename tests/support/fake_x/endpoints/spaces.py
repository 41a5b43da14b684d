"""Spaces. None of these endpoints takes OAuth 1.0a."""

from .. import answers
from ..auth import NO_OAUTH1, OAUTH2_ONLY
from ..routing import PATH_PATTERNS, check_value, route
from ..view import View
from .users import existing


@route("GET", "/2/spaces/{space_id}", "space.read", NO_OAUTH1)
def look_up(x, request, space_id):
    return View(x, request).one(x.spaces.get(space_id), "space", space_id)


@route("GET", "/2/spaces", "space.read", NO_OAUTH1)
def look_up_many(x, request):
    return View(x, request).many("ids", "space", x.spaces.get, PATH_PATTERNS["space_id"])


@route("GET", "/2/spaces/by/creator_ids", "space.read", NO_OAUTH1)
def by_creators(x, request):
    view = View(x, request)
    creators = view.values("user_ids")
    return view.page([space for space in x.spaces.values() if space.creator_id in creators])


@route("GET", "/2/spaces/search", "space.read", NO_OAUTH1)
def search(x, request):
    words = check_value("query", request.query.get("query", ""), ".{1,2048}").lower()
    state = check_value("state", request.query.get("state", "all"), "live|scheduled|all")
    found = [one for one in x.spaces.values() if words in one.title.lower() and state in ("all", one.state)]
    return View(x, request).page(found)


@route("GET", "/2/spaces/{space_id}/buyers", "space.read", OAUTH2_ONLY)
def buyers(x, request, space_id):
    space = existing(x.spaces.get(space_id), "space", space_id)
    if space.creator_id != request.user.id:
        return answers.NOT_PERMITTED
    return View(x, request).page([x.users[user_id] for user_id in space.buyer_ids])


@route("GET", "/2/spaces/{space_id}/tweets", "space.read", NO_OAUTH1)
def shared_posts(x, request, space_id):
    space = existing(x.spaces.get(space_id), "space", space_id)
    return View(x, request).page(list(filter(None, map(x.live_post, space.post_ids))))
