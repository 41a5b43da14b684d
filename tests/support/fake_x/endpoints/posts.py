"""Creating, deleting and looking up posts."""

import time

from .. import answers, objects
from .. import text as texts
from ..auth import ANY
from ..faults import Answer, Refusal
from ..routing import route
from ..shapes import anything, array, boolean, identifier, integer, one_of, shape, string
from ..view import View, in_vocabulary

EXCLUSIVE_KEYS = {"media", "poll", "quote_tweet_id", "card_uri", "direct_message_deep_link"}
reply_settings = one_of("following", "mentionedUsers", "subscribers", "verified")
check_new_post = shape(
    text=string(),
    reply=shape(
        "in_reply_to_tweet_id",
        in_reply_to_tweet_id=identifier,
        exclude_reply_user_ids=array(identifier),
        auto_populate_reply_metadata=boolean,
    ),
    quote_tweet_id=identifier,
    poll=shape(
        "options",
        "duration_minutes",
        options=array(string(1, 25), 2, 4),
        duration_minutes=integer(5, 10080),
        reply_settings=reply_settings,
    ),
    media=shape(
        "media_ids",
        media_ids=array(identifier, 1, 4),
        tagged_user_ids=array(identifier, 0, 10),
        preview_media_id=identifier,
        title=string(),
        description=string(),
        embeddable=boolean,
        call_to_actions=anything,
    ),
    reply_settings=reply_settings,
    made_with_ai=boolean,
    paid_partnership=boolean,
    community_id=identifier,
    share_with_followers=boolean,
    for_super_followers_only=boolean,
    nullcast=boolean,
    card_uri=string(),
    direct_message_deep_link=string(),
    geo=shape(place_id=string()),
)


@route("POST", "/2/tweets", "tweet.write")
def create(x, request):
    body, user = check_new_post(request.json), request.user
    if len(EXCLUSIVE_KEYS & body.keys()) > 1:
        return answers.ONLY_ONE_ATTACHMENT
    text = body.get("text", "")
    media_ids = body.get("media", {}).get("media_ids", [])
    reply_to, quote_of = body.get("reply", {}).get("in_reply_to_tweet_id"), body.get("quote_tweet_id")
    if not text.strip() and not media_ids:
        return answers.invalid_request("Please include either text or media in your Tweet.")
    _check_text(x, user, text)
    _check_media(x, user, media_ids)
    for target_id in filter(None, [reply_to, quote_of]):
        _check_target(x, user, target_id)
    if not x.accept_duplicates and _is_duplicate(x, user, text, media_ids):
        return answers.DUPLICATE
    post = request.created_post = x.add_post(
        user,
        text,
        reply_to=reply_to,
        quote_of=quote_of,
        media_ids=media_ids,
        poll=body.get("poll"),
        body=body,
        answered=False,
        on_timelines_at=time.time() + request.timeline_delay if request.timeline_delay else 0.0,
    )
    data = {"id": post.id, "text": objects.text_fields(x, post)["text"], "edit_history_tweet_ids": [post.id]}
    return Answer(201, in_vocabulary(x, request, {"data": data}))


def _check_text(x, user, text):
    limit = texts.SHORT_POST if user.subscription_type == "None" else texts.LONG_POST
    if texts.weighted_length(text) > limit:
        raise Refusal(answers.TEXT_TOO_LONG)
    if x.self_serve and len(texts.CASHTAG.findall(text)) > 1:
        raise Refusal(answers.TOO_MANY_CASHTAGS)


def _check_media(x, user, media_ids):
    files = [x.media.get(media_id) for media_id in media_ids]
    if not all(media and media.can_be_posted_by(user) for media in files):
        raise Refusal(answers.INVALID_MEDIA_IDS)
    if len(files) > 1 and any(media.kind != "photo" for media in files):
        raise Refusal(answers.INVALID_MEDIA_IDS)
    minutes = 125 if user.subscription_type.startswith("Premium") else 20
    if any(media.seconds > minutes * 60 for media in files):
        raise Refusal(
            answers.forbidden(f"This user is not allowed to post a video longer than {minutes} minutes.")
        )


def _check_target(x, user, target_id):
    target = x.live_post(target_id)
    if target is None:
        raise Refusal(answers.NOT_VISIBLE)
    if x.self_serve and not _invites(x, target, user):
        raise Refusal(answers.REPLY_RESTRICTED)


def _invites(x, post, user):
    quoted = x.posts_by_id.get(post.quote_of)
    return post.author_id == user.id or mentions(x, post, user) or (quoted and quoted.author_id == user.id)


def mentions(x, post, user):
    """Whether a post names the user, counting the handle that X puts before a reply."""
    parent = x.posts_by_id.get(post.reply_to)
    replies_to_user = parent is not None and parent.author_id == user.id != post.author_id
    return replies_to_user or user.username.lower() in texts.mentioned(post.text)


def _is_duplicate(x, user, text, media_ids):
    return any(
        post.text == text and post.media_ids == media_ids and not post.deleted
        for post in x.posts_by_author[user.id]
    )


@route("DELETE", "/2/tweets/{id}", "tweet.write")
def delete(x, request, post_id):
    """X does not document its answer for a missing or foreign post; these are the cautious guesses."""
    post = x.live_post(post_id)
    if post is None:
        return {"data": {"deleted": False}}
    if post.author_id != request.user.id:
        return answers.NOT_PERMITTED
    post.deleted = True
    return {"data": {"deleted": True}}


@route("GET", "/2/tweets/{id}", auth=ANY)
def look_up(x, request, post_id):
    return View(x, request).one(x.live_post(post_id), "tweet", post_id)


@route("GET", "/2/tweets", auth=ANY)
def look_up_many(x, request):
    return View(x, request).many("ids", "tweet", x.live_post)
