"""The `publish` toolset: posting at once, and dry runs. Its upload tools are with the other media tools."""

from dataclasses import replace

from mcp_bridge import posting
from mcp_bridge.content import IDEMPOTENCY_KEY, MEDIA_IDS, POLL_MINUTES, POLL_OPTIONS, TEXT
from mcp_bridge.presenting import routed
from mcp_bridge.tool import ACCOUNT, Argument, Call, Data, Impact, Kind, Tool
from social.contract.actors import Profile
from social.contract.endpoints import CREATE_POST, DELETE_POST
from social.contract.errors import invalid
from social.contract.states import State

_POST = (TEXT, MEDIA_IDS, POLL_OPTIONS, POLL_MINUTES, IDEMPOTENCY_KEY, ACCOUNT)
_THREAD = (
    Argument("tweets", Kind.STRINGS, required=True),
    Argument("media_ids", Kind.ID_LISTS, "One list a tweet."),
    IDEMPOTENCY_KEY,
    ACCOUNT,
)


def _post(call: Call) -> Data:
    draft = posting.post_now(call)
    if draft.state != State.PUBLISHED:
        return routed(draft)
    return posting.posted(draft)[0] | {"draft_id": draft.pk}


def _post_thread(call: Call) -> Data:
    draft = posting.post_now(call, media_lists="media_ids")
    if draft.state != State.PUBLISHED:
        return routed(draft)
    posts = posting.posted(draft)
    return {
        "thread_tweet_ids": [post["id"] for post in posts],
        "tweet_count": len(posts),
        "root_tweet_id": posts[0]["id"],
        "url": posts[0]["url"],
        "draft_id": draft.pk,
    }


def _media_of(media_ids: list[str]) -> Data:
    return {"has_media": bool(media_ids), "media_count": len(media_ids), "media_ids": media_ids}


def _post_dry_run(call: Call) -> Data:
    preview = posting.preview(call)
    return {
        "dry_run": True,
        "valid": True,
        "text": preview.content.parts[0].text,
        "text_length": preview.lengths[0],
        **_media_of(call["media_ids"] or []),
        **posting.forecast(preview),
    }


def _thread_dry_run(call: Call) -> Data:
    preview = posting.preview(call, media_lists="media_ids")
    media_ids = dict(enumerate(call["media_ids"] or []))
    tweets = [
        {
            "index": index,
            "text": part.text,
            "text_length": preview.lengths[index],
            "valid": True,
            "chain_action": f"reply_to_tweet(parent=tweet_{index - 1})" if index else "post_tweet",
            **_media_of(media_ids.get(index, [])),
        }
        for index, part in enumerate(preview.content.parts)
    ]
    return {
        "dry_run": True,
        "valid": True,
        "tweet_count": len(tweets),
        "tweets": tweets,
        **posting.forecast(preview),
    }


def _bare(*arguments: Argument) -> tuple[Argument, ...]:
    """Their descriptions stand once, with the tools that post."""
    return tuple(replace(each, description="") for each in arguments)


def _aimed_tool(name: str, description: str, target: str) -> Tool:
    def handler(call: Call) -> Data:
        if not call[target]:  # it would go out as an ordinary post
            raise invalid(f"`{target}` is empty. Give the post's id or URL.")
        return _post(call)

    arguments = (TEXT, Argument(target, Kind.ID, required=True), *_bare(MEDIA_IDS), IDEMPOTENCY_KEY, ACCOUNT)
    return Tool(name, "publish", Profile.WRITE, description, handler, arguments, (CREATE_POST,), Impact.POSTS)


TOOLS = [
    Tool(
        "x_post_tweet",
        "publish",
        Profile.WRITE,
        "Publish one post now, unless it must wait for review. Dry run first. For later, use create_draft.",
        _post,
        _POST,
        (CREATE_POST,),
        Impact.POSTS,
    ),
    _aimed_tool(
        "x_reply_to_tweet",
        "Reply now to a post (id or URL). A reply to someone else waits for review.",
        "in_reply_to_id",
    ),
    _aimed_tool(
        "x_quote_tweet",
        "Quote a post (id or URL) now. Quoting someone else waits for review and needs X Enterprise.",
        "quoted_tweet_id",
    ),
    Tool(
        "x_post_thread",
        "publish",
        Profile.WRITE,
        "Publish a thread now, unless it must wait for review. If it stops midway, use resume_draft.",
        _post_thread,
        _THREAD,
        (CREATE_POST,),
        Impact.POSTS,
    ),
    Tool(
        "x_delete_tweet",
        "publish",
        Profile.WRITE,
        "Delete a post of the account for good, by id or URL. Unless you posted it, it waits for review.",
        posting.delete_and_report,
        (Argument("tweet_id", Kind.ID, required=True), ACCOUNT),
        (DELETE_POST,),
        Impact.DESTROYS,
    ),
    Tool(
        "x_post_tweet_dry_run",
        "publish",
        Profile.API_READONLY,
        "Before x_post_tweet: check length, cost, warnings and need for review. Free; posts nothing.",
        _post_dry_run,
        _bare(*_POST),
        dry_run=True,
    ),
    Tool(
        "x_post_thread_dry_run",
        "publish",
        Profile.API_READONLY,
        "Before x_post_thread: check each part, the cost and need for review. Free; posts nothing.",
        _thread_dry_run,
        _bare(*_THREAD),
        dry_run=True,
    ),
]
