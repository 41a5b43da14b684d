"""The changes other than posting and deleting posts, one row each."""

from dataclasses import replace

from social.contract.auth import AuthMode
from social.contract.catalogue.parameters import LIST, LIST_IN_PATH, POST, TARGET_USER, USER
from social.contract.catalogue.rows import Kind, Parameter, Write
from social.contract.endpoints import READ_SCOPES, USER_AUTH, Endpoint
from social.contract.policy import Action
from social.contract.prices import Item

_SCOPES = {
    Action.REPOST: "tweet.write",
    Action.BOOKMARK: "bookmark.write",
    Action.LIKE: "like.write",
    Action.FOLLOW: "follows.write",
    Action.HIDE_REPLY: "tweet.moderate.write",
    Action.LIST: "list.write",
    Action.MUTE: "mute.write",
}


def _row(
    tool: str,
    toolset: str,
    route: str,
    action: Action,
    price: Item,
    about: str,
    summary: str,
    *parameters: Parameter,
    also_needs: str = "",
    **fixed_body: bool,
) -> Write:
    method, path = route.split()
    endpoint = Endpoint(
        tool.removeprefix("x_").removeprefix("v2_"),
        toolset,
        method,
        path,
        (*READ_SCOPES, _SCOPES[action], *also_needs.split()),
        frozenset({AuthMode.OAUTH2}) if action is Action.BOOKMARK else USER_AUTH,
        price,
        enterprise_only=action in (Action.LIKE, Action.FOLLOW),
    )
    return Write(tool, toolset, endpoint, about, parameters, action, summary, fixed_body)


_NAME = Parameter("name", Kind.TEXT, most=25)
_LIST_SETTINGS = (
    Parameter("description", Kind.TEXT, required=False, least=0, most=100),
    Parameter("private", Kind.FLAG, required=False),
)

# fmt: off
_HIDE = _row("x_v2_tweets_hide_reply", "tweets", "PUT /2/tweets/{tweet_id}/hidden",
             Action.HIDE_REPLY, Item.CONTENT_MANAGE,
             "Use to hide a reply in a conversation that the account began.",
             "Hide {tweet_id}, a reply to {account}", POST, hidden=True)

WRITES = (
    _row("x_retweet", "engage", "POST /2/users/{id}/retweets", Action.REPOST, Item.INTERACTION,
         "Use to repost a post as it is.",
         "Repost {tweet_id} as {account}", POST),
    _row("x_unretweet", "engage", "DELETE /2/users/{id}/retweets/{source_tweet_id}",
         Action.REPOST, Item.INTERACTION_DELETE,
         "Use to undo a repost. Give the original post.",
         "Undo {account}'s repost of {tweet_id}", replace(POST, sent_as="source_tweet_id")),
    _row("x_bookmark_tweet", "engage", "POST /2/users/{id}/bookmarks", Action.BOOKMARK, Item.BOOKMARK,
         "Use to save a post for later. Only the account sees its bookmarks.",
         "Bookmark {tweet_id} for {account}", POST),
    _row("x_unbookmark_tweet", "engage", "DELETE /2/users/{id}/bookmarks/{tweet_id}",
         Action.BOOKMARK, Item.BOOKMARK,
         "Use to remove a bookmark.",
         "Remove {tweet_id} from {account}'s bookmarks", POST),
    _row("x_like_tweet", "engage", "POST /2/users/{id}/likes", Action.LIKE, Item.INTERACTION,
         "Use to like a post.",
         "Like {tweet_id} as {account}", POST),
    _row("x_unlike_tweet", "engage", "DELETE /2/users/{id}/likes/{tweet_id}",
         Action.LIKE, Item.INTERACTION_DELETE,
         "Use to take back a like.",
         "Take back {account}'s like of {tweet_id}", POST),
    _row("x_follow_user", "engage", "POST /2/users/{id}/following", Action.FOLLOW, Item.INTERACTION,
         "Use to follow a user.",
         "Follow {target_user_id} as {account}", TARGET_USER),
    _row("x_unfollow_user", "engage", "DELETE /2/users/{source_user_id}/following/{target_user_id}",
         Action.FOLLOW, Item.INTERACTION_DELETE,
         "Use to stop following a user.",
         "Unfollow {target_user_id} as {account}", TARGET_USER),

    _HIDE,
    replace(_HIDE, tool="x_v2_tweets_unhide_reply", about="Use to show a hidden reply again.",
            summary="Unhide {tweet_id}, a reply to {account}", fixed_body={"hidden": False}),

    _row("x_v2_lists_create", "lists", "POST /2/lists", Action.LIST, Item.LIST_CREATE,
         "Use to create a list. It is public unless `private` is true.",
         "Create a list for {account}: {settings}", _NAME, *_LIST_SETTINGS, also_needs="list.read"),
    _row("x_v2_lists_update", "lists", "PUT /2/lists/{id}", Action.LIST, Item.LIST_MANAGE,
         "Use to rename one of the account's lists, describe it, or make it private or public.",
         "Change {list_id} of {account}: {settings}",
         LIST_IN_PATH, replace(_NAME, required=False), *_LIST_SETTINGS),
    _row("x_v2_lists_delete", "lists", "DELETE /2/lists/{id}", Action.LIST, Item.LIST_MANAGE,
         "Use to delete one of the account's lists for good.",
         "Delete {list_id} of {account}", LIST_IN_PATH),
    _row("x_v2_lists_members_add", "lists", "POST /2/lists/{id}/members", Action.LIST, Item.LIST_MANAGE,
         "Use to put a user on one of the account's lists.",
         "Add {user_id} to {list_id} of {account}", LIST_IN_PATH, USER),
    _row("x_v2_lists_members_remove", "lists", "DELETE /2/lists/{id}/members/{user_id}",
         Action.LIST, Item.LIST_MANAGE,
         "Use to take a user off one of the account's lists.",
         "Remove {user_id} from {list_id} of {account}", LIST_IN_PATH, USER),
    _row("x_v2_lists_follow", "lists", "POST /2/users/{id}/followed_lists", Action.LIST, Item.LIST_MANAGE,
         "Use to follow someone's list.",
         "Follow {list_id} as {account}", LIST),
    _row("x_v2_lists_unfollow", "lists", "DELETE /2/users/{id}/followed_lists/{list_id}",
         Action.LIST, Item.LIST_MANAGE,
         "Use to stop following a list.",
         "Unfollow {list_id} as {account}", LIST),
    _row("x_v2_lists_pin", "lists", "POST /2/users/{id}/pinned_lists", Action.LIST, Item.LIST_MANAGE,
         "Use to pin a list to the account's home page.",
         "Pin {list_id} for {account}", LIST),

    _row("x_v2_mutes_create", "mutes", "POST /2/users/{id}/muting", Action.MUTE, Item.INTERACTION,
         "Use to keep a user out of the account's timeline.",
         "Mute {target_user_id} for {account}", TARGET_USER),
    _row("x_v2_mutes_delete", "mutes", "DELETE /2/users/{source_user_id}/muting/{target_user_id}",
         Action.MUTE, Item.MUTE_DELETE,
         "Use to unmute a user.",
         "Unmute {target_user_id} for {account}", TARGET_USER),
)
# fmt: on
