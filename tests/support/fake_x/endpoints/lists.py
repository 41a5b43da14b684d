"""Lists, their members and their followers."""

from .. import answers
from ..auth import ANY
from ..faults import Answer, Refusal
from ..routing import route
from ..shapes import boolean, identifier, shape, string
from ..view import View
from .relations import listing_route, switch_routes
from .timelines import visible
from .users import existing, existing_user

FIELDS = {"name": string(1, 25), "description": string(0, 100), "private": boolean}

switch_routes("followed_lists", "list_follow", "list", "following", "list.write")
switch_routes("pinned_lists", "list_pin", "list", "pinned", "list.write")

listing_route("/2/lists/{id}/members", "list_member", "user", "list.read", ANY)
listing_route("/2/lists/{id}/followers", "list_follow", "user", "list.read", ANY, inward=True)
listing_route("/2/users/{id}/list_memberships", "list_member", "list", "list.read", ANY, inward=True)
listing_route("/2/users/{id}/followed_lists", "list_follow", "list", "list.read", ANY)
listing_route("/2/users/{id}/pinned_lists", "list_pin", "list", "list.read", own=True)


@route("POST", "/2/lists", "list.read list.write")
def create(x, request):
    created = x.add_list(request.user, **shape("name", **FIELDS)(request.json))
    return Answer(201, {"data": {"id": created.id, "name": created.name}})


@route("GET", "/2/lists/{id}", "list.read", ANY)
def look_up(x, request, list_id):
    return View(x, request).one(_readable(x, request, list_id), "list", list_id)


@route("PUT", "/2/lists/{id}", "list.write")
def update(x, request, list_id):
    vars(_owned(x, request, list_id)).update(shape(**FIELDS)(request.json))
    return {"data": {"updated": True}}


@route("DELETE", "/2/lists/{id}", "list.write")
def delete(x, request, list_id):
    del x.lists[_owned(x, request, list_id).id]
    return {"data": {"deleted": True}}


@route("POST", "/2/lists/{id}/members", "list.write")
def add_member(x, request, list_id):
    member = existing_user(x, shape("user_id", user_id=identifier)(request.json)["user_id"])
    x.relate("list_member", _owned(x, request, list_id).id, member.id)
    return {"data": {"is_member": True}}


@route("DELETE", "/2/lists/{id}/members/{user_id}", "list.write")
def remove_member(x, request, list_id, user_id):
    x.relate("list_member", _owned(x, request, list_id).id, user_id, present=False)
    return {"data": {"is_member": False}}


@route("GET", "/2/lists/{id}/tweets", "list.read", ANY)
def posts_of_members(x, request, list_id):
    members = x.targets("list_member", existing(_readable(x, request, list_id), "list", list_id).id)
    return View(x, request).page(visible(request, [post for post in x.posts if post.author_id in members]))


@route("GET", "/2/users/{id}/owned_lists", "list.read", ANY)
def owned_by(x, request, user_id):
    existing_user(x, user_id)
    owned = [one for one in x.lists.values() if one.owner_id == user_id and _readable(x, request, one.id)]
    return View(x, request).page(owned[::-1])


def _readable(x, request, list_id):
    found = x.lists.get(list_id)
    return None if found and found.private and x.users[found.owner_id] is not request.user else found


def _owned(x, request, list_id):
    found = existing(x.lists.get(list_id), "list", list_id)
    if found.owner_id != request.user.id:
        raise Refusal(answers.NOT_PERMITTED)
    return found
