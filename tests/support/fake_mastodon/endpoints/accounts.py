"""The server's description, users, their posts, their mentions, and finding a post by its address."""

import time

from .. import answers, text, view
from ..routing import route

_LARGEST_PAGE = 40


@route("GET", "/api/v2/instance")
def instance(server, request):
    return {
        "domain": server.domain,
        "title": "A fake",
        "version": "4.5.0",
        "api_versions": {"mastodon": server.api_version},
        "configuration": server.configuration,
    }


@route("GET", "/api/v1/instance")
def older_instance(server, request):
    return {
        "uri": server.domain,
        "title": "A fake",
        "version": "3.5.0",
        "configuration": server.configuration,
    }


@route("GET", "/api/v1/accounts/verify_credentials", "read:accounts")
def owner(server, request):
    return view.account(server, request.user) | {"source": {"privacy": request.user.default_visibility}}


@route("GET", "/api/v1/apps/verify_credentials")
def own_app(server, request):
    return {"name": "An app", "scopes": list(request.scopes)} if request.user else answers.BAD_TOKEN


@route("GET", "/api/v1/accounts/lookup", "read:accounts")
def lookup(server, request):
    found = text.mentioned(server, f"@{request.query.get('acct', '')}")
    return view.account(server, found[0]) if found else answers.NOT_FOUND


@route("GET", "/api/v1/accounts/{id}/statuses", "read:statuses")
def posts_of(server, request, user_id):
    if not any(user.id == user_id for user in server.users):
        return answers.NOT_FOUND

    def is_wanted(post):
        parent = server.post_for(request.user, post.reply_to)
        to_another = post.reply_to and (parent is None or parent.author is not post.author)
        return (
            post.author.id == user_id
            and not (post.repost_of and request.query.get("exclude_reblogs") == "true")
            and not (to_another and request.query.get("exclude_replies") == "true")
        )

    return [view.status(server, post, request.user) for post in _page(server, request, is_wanted)]


@route("GET", "/api/v1/notifications", "read:notifications")
def mentions(server, request):
    """A notification's id is not its post's."""

    def is_wanted(post):
        return post.author is not request.user and request.user in text.mentioned(server, post.text)

    return [
        {
            "id": str(_notification_id(post)),
            "type": "mention",
            "group_key": f"ungrouped-{_notification_id(post)}",
            "created_at": answers.iso(post.created_at),
            "account": view.account(server, post.author),
            "status": view.status(server, post, request.user),
        }
        for post in _page(server, request, is_wanted, _notification_id)
    ]


@route("GET", "/api/v2/search", "read:search")
def search(server, request):
    query, resolves = request.query.get("q", ""), request.query.get("resolve") == "true"
    for post in server.posts:
        post.known |= resolves and post.url == query
    if query.startswith(("https://", "http://")):
        found = _page(server, request, lambda post: resolves and post.url == query)
    else:
        found = _page(server, request, lambda post: query.lower() in post.text.lower())
    statuses = [view.status(server, post, request.user) for post in found]
    return {"accounts": [], "hashtags": [], "collections": [], "statuses": statuses}


def _notification_id(post):
    return int(post.id) - 10**17


def _page(server, request, is_wanted, id_of=lambda post: int(post.id)):
    query = request.query
    newer_than, older_than = int(query.get("since_id", 0)), int(query.get("max_id", 2**63))
    found = [
        post
        for post in reversed(server.posts)
        if newer_than < id_of(post) < older_than
        and post.listed_from <= time.time()
        and server.post_for(request.user, post.id)
        and is_wanted(post)
    ]
    return found[: min(int(query.get("limit", 20)), _LARGEST_PAGE)]
