"""The `twitter` toolset, with flat results. Its upload tool is with the other media tools."""

from mcp_bridge import posting
from mcp_bridge.content import IDEMPOTENCY_KEY, MEDIA_IDS, POLL_MINUTES, POLL_OPTIONS, QUOTE, REPLY_TO, TEXT
from mcp_bridge.presenting import routed
from mcp_bridge.tool import ACCOUNT, Argument, Call, Data, Impact, Kind, Tool
from social.contract.actors import Profile
from social.contract.endpoints import CREATE_POST, DELETE_POST, ME, TIMELINE
from social.contract.states import RequestState, State
from social.contract.times import iso_local, iso_utc
from social.models import ActionRequest, Draft
from social.workflow.core import audit

_NOT_POSTED = {"tweet_id": None, "tweet_url": None}
_POST_METRICS = ("retweet_count", "reply_count", "like_count", "quote_count")
_USER_METRICS = ("followers_count", "following_count", "tweet_count", "listed_count")


def _create_tweet(call: Call) -> Data:
    if call["dry_run"]:
        return _dry_run(call)
    draft = posting.post_now(call)
    post = posting.posted(draft)[0]
    if draft.state != State.PUBLISHED:
        return _pending(draft, "Not posted yet.") | _NOT_POSTED | {"text": post["text"]}
    return {
        "message": "Posted to the sandbox, not to X." if draft.account.is_sandbox else "Posted.",
        "tweet_id": post["id"],
        "tweet_url": post["url"],
        "text": post["text"],
        "draft_id": draft.pk,
    }


def _dry_run(call: Call) -> Data:
    preview = posting.preview(call)
    audit.journal_dry_run(call.actor, preview.content)
    part = preview.content.parts[0]
    return {
        "status": "dry_run",
        "message": " ".join(["Valid, and not posted: pass dry_run false to post it.", *preview.warnings]),
        **_NOT_POSTED,
        "text": part.text,
        "text_length": preview.lengths[0],
        "media_ids": call["media_ids"] or [],
        **posting.forecast(preview),
    }


def _pending(work: Draft | ActionRequest, opening: str) -> Data:
    waiting = routed(work)
    message = f"{opening} {work.reason.rstrip('.')}. Do not repeat the call. See {waiting['review_url']}"
    return {"status": "pending_approval", "message": message, **waiting}


def _delete_tweet(call: Call) -> Data:
    from social.workflow.action_requests.describing import consequences

    request = posting.delete(call)
    done = request.state == RequestState.DONE
    outcome = {"message": "Deleted."} if done else _pending(request, "Not deleted yet.")
    return outcome | {"deleted": done, "tweet_id": request.target_post_id} | consequences(request)


def _get_user_tweets(call: Call) -> Data:
    from social.workflow.reads import queries

    account = call.account()
    posts = queries.own_posts(call.actor, account, call["max_results"], call["exclude"] or ())
    tweets = [
        {
            "id": post.id,
            "text": post.text,
            "created_at": post.created_at and iso_utc(post.created_at),
            "created_at_local": post.created_at and iso_local(post.created_at, account.time_zone),
            "public_metrics": dict.fromkeys(_POST_METRICS, 0) | post.metrics,
        }
        for post in posts
    ]
    return {"message": f"Found {len(tweets)}, newest first.", "count": len(tweets), "tweets": tweets}


def _get_user_info(call: Call) -> Data:
    from social.workflow.reads import queries

    user = queries.own_user(call.actor, call.account())
    return {
        "message": f"This is @{user.username}.",
        "user": {
            "id": user.id,
            "username": user.username,
            "name": user.name,
            "description": user.description,
            "public_metrics": dict.fromkeys(_USER_METRICS, 0) | user.metrics,
        },
    }


TOOLS = [
    Tool(
        "twitter_create_tweet",
        "twitter",
        Profile.WRITE,
        "Check, or with dry_run false publish now, one post, reply, quote or poll. It may wait for review.",
        _create_tweet,
        (
            TEXT,
            MEDIA_IDS,
            POLL_OPTIONS,
            POLL_MINUTES,
            QUOTE,
            REPLY_TO,
            Argument("dry_run", Kind.BOOLEAN, default=True),
            IDEMPOTENCY_KEY,
            ACCOUNT,
        ),
        (CREATE_POST,),
        Impact.POSTS,
        flat=True,
        on_error=_NOT_POSTED,
    ),
    Tool(
        "twitter_delete_tweet",
        "twitter",
        Profile.WRITE,
        "Delete a post of the account for good, by id or URL. Unless you posted it, it waits for review.",
        _delete_tweet,
        (Argument("tweet_id", Kind.ID, required=True), ACCOUNT),
        (DELETE_POST,),
        Impact.DESTROYS,
        flat=True,
        on_error={"deleted": False},
    ),
    Tool(
        "twitter_get_user_tweets",
        "twitter",
        Profile.API_READONLY,
        "Read the account's own latest posts with their metrics. X charges for each post.",
        _get_user_tweets,
        (
            Argument("max_results", Kind.INTEGER, default=10, minimum=5, maximum=100),
            Argument("exclude", Kind.STRINGS, choices=("retweets", "replies")),
            ACCOUNT,
        ),
        (TIMELINE, ME),
        flat=True,
    ),
    Tool(
        "twitter_get_user_info",
        "twitter",
        Profile.API_READONLY,
        "Read the account's own profile and follower counts from X.",
        _get_user_info,
        (ACCOUNT,),
        (ME,),
        flat=True,
    ),
]
