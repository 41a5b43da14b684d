"""Routes of one kind that X has many of: the caller links to something, unlinks it, or lists the links."""

from .. import answers
from ..auth import USER
from ..faults import Refusal
from ..routing import route
from ..shapes import identifier, shape
from ..view import View
from .users import check_is_caller, existing

OFF_SELF_SERVE = {"like", "follow"}


def find(x, resource, value):
    return {"tweet": x.live_post, "user": x.users.get, "list": x.lists.get}[resource](value)


def switch_routes(name, kind, resource, flag, scopes, auth=USER, extra=None):
    """POST /2/users/{id}/<name> and its DELETE. `extra(x, user, target_id, on)` may add to the answer."""
    key = "target_user_id" if resource == "user" else f"{resource}_id"
    check_body = shape(key, **{key: identifier})

    def switch(x, request, user_id, target_id, on):
        check_is_caller(request, user_id)
        if x.self_serve and kind in OFF_SELF_SERVE:
            raise Refusal(answers.CLIENT_NOT_ENROLLED)
        if on and find(x, resource, target_id) is None:
            raise Refusal(answers.invalid_request(f"The {resource} cannot be found.", {key: [target_id]}))
        x.relate(kind, user_id, target_id, present=on)
        return {"data": {flag: on, **(extra(x, request.user, target_id, on) if extra else {})}}

    @route("POST", f"/2/users/{{id}}/{name}", scopes, auth)
    def turn_on(x, request, user_id):
        return switch(x, request, user_id, check_body(request.json)[key], on=True)

    @route("DELETE", f"/2/users/{{id}}/{name}/{{{key}}}", scopes, auth)
    def turn_off(x, request, user_id, target_id):
        return switch(x, request, user_id, target_id, on=False)


def listing_route(template, kind, resource, scopes="", auth=USER, *, inward=False, own=False, **sizes):
    """GET the records that the path's subject links to or, with `inward`, those that link to it."""
    subject = template.split("/")[2].removesuffix("s")

    @route("GET", template, scopes, auth)
    def listing(x, request, subject_id):
        if own:
            check_is_caller(request, subject_id)
        existing(find(x, subject, subject_id), subject, subject_id)
        linked = (x.sources if inward else x.targets)(kind, subject_id)
        return View(x, request).page([found for one in linked if (found := find(x, resource, one))], **sizes)
