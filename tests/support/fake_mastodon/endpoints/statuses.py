"""Making, reading, deleting and boosting posts."""

import time

from tests.support.fake_x.faults import Refusal

from .. import answers, text, view
from ..routing import route
from .media import unattached

_VISIBILITIES = ("public", "unlisted", "private", "direct")
_MOST_AT_ONCE = 20


@route("POST", "/api/v1/statuses", "write:statuses")
def create(server, request):
    user, fields = request.user, request.json or {}
    parent = _target(server, user, fields.get("in_reply_to_id"), answers.NO_PARENT)
    quoted_id = fields.get("quoted_status_id") if server.api_version >= 7 else None
    quoted = _target(server, user, quoted_id, answers.NO_QUOTED)
    key = request.headers.get("idempotency-key") if server.honours_key else None
    if earlier := key and server.keys.get((user.id, key)):  # the bodies are not compared
        if earlier.deleted:
            return answers.NOT_FOUND
        request.created_post = None if server.repeat_fails else earlier
        return answers.INTERNAL_ERROR if server.repeat_fails else view.status(server, earlier, user)

    media = _media(server, user, fields)
    words, warning = fields.get("status") or "", fields.get("spoiler_text") or ""
    sensitive = bool(fields.get("sensitive") or warning)
    if not words.strip() and warning and not quoted:
        words, warning = warning, ""
    _check_words(server, words, warning, needed=not (media or quoted))
    post = (server.new_post if server.drops_spam else server.add_post)(
        user,
        words.strip(),
        spoiler_text=warning.strip(),
        sensitive=sensitive,
        visibility=_visibility(user, fields, quoted),
        language=fields.get("language") or "en",
        reply_to=parent.id if parent else "",
        quote_of=quoted.id if quoted else "",
        media=media,
        poll=fields.get("poll") and _poll(server, fields["poll"]),
        listed_from=time.time() + request.timeline_delay,
    )
    if not server.drops_spam:
        for each in media:
            each.post = post
        if key:
            server.keys[user.id, key] = post
    request.created_post = post
    return view.status(server, post, user)


@route("GET", "/api/v1/statuses/{id}", "read:statuses")
def show(server, request, post_id):
    return view.status(server, _target(server, request.user, post_id), request.user)


@route("GET", "/api/v1/statuses", "read:statuses")
def show_several(server, request):
    ids = [value for name, value in request.query_pairs if name == "id[]"]
    if len(ids) > _MOST_AT_ONCE:
        return answers.invalid("Mastodon::ValidationError")
    found = filter(None, (server.post_for(request.user, post_id) for post_id in ids))
    return [view.status(server, post, request.user) for post in found]


@route("GET", "/api/v1/statuses/{id}/source", "read:statuses")
def source(server, request, post_id):
    post = _target(server, request.user, post_id)
    return {"id": post.id, "text": post.text, "spoiler_text": post.spoiler_text}


@route("GET", "/api/v1/statuses/{id}/context", "read:statuses")
def context(server, request, post_id):
    post, ancestors = _target(server, request.user, post_id), []
    while post := server.post_for(request.user, post.reply_to):
        ancestors.insert(0, view.status(server, post, request.user))
    return {"ancestors": ancestors, "descendants": []}


@route("DELETE", "/api/v1/statuses/{id}", "write:statuses")
def delete(server, request, post_id):
    post = _target(server, request.user, post_id)
    if post.author is not request.user:
        return answers.NOT_FOUND
    shown = view.status(server, post, request.user) | {"text": post.text}
    post.deleted = True
    for media in post.media:  # kept for a new draft of the post, unless asked
        media.post = None
        if request.query.get("delete_media") == "true":
            server.media.pop(media.id, None)
    return shown


@route("POST", "/api/v1/statuses/{id}/reblog", "write:statuses")
def boost(server, request, post_id):
    user, post = request.user, _target(server, request.user, post_id)
    if post.visibility == "direct" or (post.visibility == "private" and post.author is not user):
        return answers.NOT_ALLOWED
    visibility = (request.json or {}).get("visibility") or user.default_visibility
    post.counts["reblogs"] = post.counts.get("reblogs", 0) + (not _boost_by(server, user, post))
    made = _boost_by(server, user, post) or server.add_post(
        user, "", repost_of=post.id, visibility=visibility
    )
    return view.status(server, made, user)


@route("POST", "/api/v1/statuses/{id}/unreblog", "write:statuses")
def unboost(server, request, post_id):
    post = _target(server, request.user, post_id)
    if made := _boost_by(server, request.user, post):
        made.deleted = True
        post.counts["reblogs"] -= 1
    return view.status(server, post, request.user)


def _boost_by(server, user, post):
    boosts = (each for each in server.posts if each.repost_of == post.id and each.author is user)
    return next((each for each in boosts if not each.deleted), None)


def _target(server, user, post_id, refusal=answers.NOT_FOUND):
    if post_id and not server.post_for(user, post_id):
        raise Refusal(refusal)
    return server.post_for(user, post_id)


def _refuse(words):
    raise Refusal(answers.invalid(words))


def _check_words(server, words, warning, *, needed):
    limits = server.configuration["statuses"]
    if needed and not words.strip():
        _refuse("Validation failed: Text can't be blank")
    if len(warning) + text.length(words, limits["characters_reserved_per_url"]) > limits["max_characters"]:
        _refuse(f"Validation failed: Text character limit of {limits['max_characters']} exceeded")


def _visibility(user, fields, quoted):
    """The server may narrow what was asked for."""
    visibility = fields.get("visibility") or user.default_visibility
    if visibility not in _VISIBILITIES:
        _refuse(f"'{visibility}' is not a valid visibility")
    if quoted and quoted.visibility == "private" and visibility != "direct":
        return "private"
    return "unlisted" if user.silenced and visibility == "public" else visibility


def _media(server, user, fields):
    ids = fields.get("media_ids") or []
    most = server.configuration["statuses"]["max_media_attachments"]
    if len(ids) > most or (ids and fields.get("poll")):
        _refuse(f"Cannot attach more than {most} files")
    if gone := [each for each in ids if not unattached(server, user, each)]:
        _refuse(f"Media {', '.join(gone)} not found or already attached to another post")
    media = [server.media[each] for each in dict.fromkeys(ids)]
    if len(media) > 1 and any(each.mime.startswith("video/") for each in media):
        _refuse("Cannot attach a video to a post that already contains images")
    if any(each.waiting for each in media):
        _refuse("Cannot attach files that have not finished processing. Try again in a moment!")
    return media


def _poll(server, poll):
    limits, options = server.configuration["polls"], [each.strip() for each in poll["options"]]
    if not 2 <= len(set(options)) == len(options) <= limits["max_options"]:
        _refuse("Validation failed: Poll options are too few, too many or not all different")
    if any(text.length(each, 0) > limits["max_characters_per_option"] for each in options):
        _refuse("Validation failed: Poll options are too long")
    if not limits["min_expiration"] <= poll["expires_in"] <= limits["max_expiration"]:
        _refuse("Validation failed: Poll expires at is too soon or too far into the future")
    return {"options": options, "expires_in": poll["expires_in"]}
