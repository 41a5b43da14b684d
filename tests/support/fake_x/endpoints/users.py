"""Looking up users."""

from .. import answers
from ..auth import ANY
from ..faults import Refusal
from ..routing import PATH_PATTERNS, route
from ..view import View


def existing(record, kind, value):
    if record is None:
        raise Refusal(answers.only_errors(value, kind))
    return record


def existing_user(x, user_id):
    return existing(x.users.get(user_id), "user", user_id)


def check_is_caller(request, user_id):
    if user_id != request.user.id:
        message = (
            f"The `id` query parameter value [{user_id}] must be the same as "
            f"the authenticating user [{request.user.id}]"
        )
        raise Refusal(answers.invalid_request(message, {"id": [user_id]}))


@route("GET", "/2/users/me")
def me(x, request):
    return View(x, request).one(request.user, "user", request.user.id)


@route("GET", "/2/users/{id}", auth=ANY)
def by_id(x, request, user_id):
    return View(x, request).one(x.users.get(user_id), "user", user_id)


@route("GET", "/2/users/by/username/{username}", auth=ANY)
def by_username(x, request, username):
    return View(x, request).one(x.user_named(username), "user", username, "username")


@route("GET", "/2/users", auth=ANY)
def by_ids(x, request):
    return View(x, request).many("ids", "user", x.users.get)


@route("GET", "/2/users/by", auth=ANY)
def by_usernames(x, request):
    return View(x, request).many("usernames", "user", x.user_named, PATH_PATTERNS["username"])
