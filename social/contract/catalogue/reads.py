"""The reads, one row each."""

from social.contract.auth import AuthMode
from social.contract.catalogue.parameters import (
    LIST_IN_PATH,
    POST_IN_PATH,
    QUERY,
    SINCE,
    SPACE_IN_PATH,
    USER_IN_PATH,
    USER_OR_SELF,
    page_size,
    paging,
    several,
)
from social.contract.catalogue.rows import Kind, Parameter, Read, Shape
from social.contract.endpoints import (
    ANY_AUTH,
    ME,
    MENTIONS,
    POST_LOOKUP,
    POSTS_LOOKUP,
    READ_SCOPES,
    SEARCH,
    TIMELINE,
    USER_AUTH,
    Endpoint,
)
from social.contract.prices import Item

_NO_OAUTH1 = ANY_AUTH - {AuthMode.OAUTH1}
_PRICES = {
    Shape.POST: Item.POST_READ,
    Shape.USER: Item.USER_READ,
    Shape.LIST: Item.LIST_READ,
    Shape.SPACE: Item.SPACE_READ,
    Shape.COUNT: Item.COUNTS,
}


def _row(
    tool: str,
    toolset: str,
    where: str | Endpoint,
    shape: Shape,
    about: str,
    *parameters: Parameter,
    scope: str = "",
    auth: frozenset[AuthMode] = ANY_AUTH,
    single: bool = False,
    owned: bool = False,
) -> Read:
    """`where` is a path, or an endpoint that publishing has defined already."""
    if isinstance(where, str):
        scopes = () if shape is Shape.COUNT else (*READ_SCOPES, *scope.split())
        name = tool.removeprefix("x_").removeprefix("v2_").removeprefix("get_")
        where = Endpoint(
            name, toolset, "GET", where, scopes, auth, _PRICES[shape], in_sandbox=toolset == "read"
        )
    return Read(tool, toolset, where, about, parameters, shape, single, owned)


_GRANULARITY = Parameter("granularity", Kind.TEXT, required=False, choices=("hour", "day"), default="day")
_SPACE_STATE = Parameter("state", Kind.TEXT, required=False, choices=("live", "scheduled", "all"))

# fmt: off
READS = (
    _row("get_tweet_by_id", "read", POST_LOOKUP, Shape.POST,
         "Use to read one post before you reply to it or quote it.",
         POST_IN_PATH, single=True),
    _row("x_search_tweets", "read", SEARCH, Shape.POST,
         "Use to find posts of the last 7 days.",
         QUERY, SINCE, *paging(10)),
    _row("x_get_user_mentions", "read", MENTIONS, Shape.POST,
         "Use to see what awaits an answer: posts that mention the account, newest first.",
         USER_OR_SELF, SINCE, *paging(5), owned=True),
    _row("x_get_user_tweets", "read", TIMELINE, Shape.POST,
         "Use to see what a user has posted, newest first.",
         USER_OR_SELF, SINCE, *paging(5), owned=True),
    _row("x_get_user_by_username", "read", "/2/users/by/username/{username}", Shape.USER,
         "Use to get a user's id and profile from a handle.",
         Parameter("username", Kind.HANDLE), single=True),
    _row("x_get_me", "read", ME, Shape.USER,
         "Use to get the account's own id, profile and follower count.",
         single=True),

    _row("x_get_bookmarks", "engage", "/2/users/{id}/bookmarks", Shape.POST,
         "Use to read the account's bookmarks.",
         *paging(), scope="bookmark.read", auth=USER_AUTH, owned=True),
    _row("x_get_liked_tweets", "engage", "/2/users/{id}/liked_tweets", Shape.POST,
         "Use to read the posts that the account has liked.",
         USER_OR_SELF, *paging(5), scope="like.read", auth=USER_AUTH, owned=True),
    _row("x_get_home_timeline", "engage", "/2/users/{id}/timelines/reverse_chronological", Shape.POST,
         "Use to catch up on the people that the account follows, newest first.",
         SINCE, *paging(), auth=USER_AUTH),

    _row("x_v2_tweets_lookup", "tweets", POSTS_LOOKUP, Shape.POST,
         "Use to read several posts at once. Missing ones are listed in `errors`.",
         several("ids", Kind.POST_ID)),
    _row("x_v2_tweets_retweeted_by", "tweets", "/2/tweets/{id}/retweeted_by", Shape.USER,
         "Use to see who reposted a post.",
         POST_IN_PATH, *paging()),
    _row("x_v2_tweets_quote_tweets", "tweets", "/2/tweets/{id}/quote_tweets", Shape.POST,
         "Use to read the posts that quote a post.",
         POST_IN_PATH, *paging(10)),
    _row("x_v2_tweets_counts_recent", "tweets", "/2/tweets/counts/recent", Shape.COUNT,
         "Use to gauge a topic cheaply: how many posts of the last 7 days match a search.",
         QUERY, _GRANULARITY, auth=_NO_OAUTH1),
    _row("x_get_tweet_liking_users", "tweets", "/2/tweets/{id}/liking_users", Shape.USER,
         "Use to see who liked a post.",
         POST_IN_PATH, *paging(), scope="like.read", auth=USER_AUTH),

    _row("x_get_user_by_id", "users", "/2/users/{id}", Shape.USER,
         "Use to get a profile from a user id.",
         USER_IN_PATH, single=True),
    _row("x_get_users_by_ids", "users", "/2/users", Shape.USER,
         "Use to get several profiles from user ids. Missing ones are listed in `errors`.",
         several("user_ids", Kind.USER_ID, "ids")),
    _row("x_v2_users_lookup_by_usernames", "users", "/2/users/by", Shape.USER,
         "Use to get several profiles from handles. Missing ones are listed in `errors`.",
         several("usernames", Kind.HANDLE)),
    _row("x_get_followers", "users", "/2/users/{id}/followers", Shape.USER,
         "Use to see who follows a user.",
         USER_OR_SELF, *paging(), scope="follows.read", owned=True),
    _row("x_get_following", "users", "/2/users/{id}/following", Shape.USER,
         "Use to see whom a user follows.",
         USER_OR_SELF, *paging(), scope="follows.read", owned=True),

    _row("x_v2_lists_get", "lists", "/2/lists/{id}", Shape.LIST,
         "Use to get a list's name, owner and size.",
         LIST_IN_PATH, scope="list.read", single=True),
    _row("x_v2_lists_tweets", "lists", "/2/lists/{id}/tweets", Shape.POST,
         "Use to read what a list's members have posted.",
         LIST_IN_PATH, *paging(), scope="list.read"),
    _row("x_v2_lists_members", "lists", "/2/lists/{id}/members", Shape.USER,
         "Use to see who is on a list.",
         LIST_IN_PATH, *paging(), scope="list.read"),
    _row("x_v2_lists_followers", "lists", "/2/lists/{id}/followers", Shape.USER,
         "Use to see who follows a list.",
         LIST_IN_PATH, *paging(), scope="list.read"),
    _row("x_v2_lists_owned", "lists", "/2/users/{id}/owned_lists", Shape.LIST,
         "Use to find a user's lists and their ids.",
         USER_OR_SELF, *paging(), scope="list.read", owned=True),
    _row("x_v2_lists_memberships", "lists", "/2/users/{id}/list_memberships", Shape.LIST,
         "Use to see which lists a user is on.",
         USER_OR_SELF, *paging(), scope="list.read", owned=True),
    _row("x_v2_lists_pinned", "lists", "/2/users/{id}/pinned_lists", Shape.LIST,
         "Use to see the lists that the account has pinned.",
         scope="list.read", auth=USER_AUTH, owned=True),

    _row("x_v2_mutes_list", "mutes", "/2/users/{id}/muting", Shape.USER,
         "Use to see whom the account has muted.",
         *paging(), scope="mute.read", auth=USER_AUTH, owned=True),
    _row("x_v2_blocks_list", "blocks", "/2/users/{id}/blocking", Shape.USER,
         "Use to see whom the account has blocked. X's API has no call that blocks.",
         *paging(), scope="block.read", auth=USER_AUTH, owned=True),

    _row("x_v2_spaces_get", "spaces", "/2/spaces/{id}", Shape.SPACE,
         "Use to get a Space's title, creator and state.",
         SPACE_IN_PATH, scope="space.read", auth=_NO_OAUTH1, single=True),
    _row("x_v2_spaces_lookup", "spaces", "/2/spaces", Shape.SPACE,
         "Use to get several Spaces at once. Missing ones are listed in `errors`.",
         several("ids", Kind.SPACE_ID), scope="space.read", auth=_NO_OAUTH1),
    _row("x_v2_spaces_search", "spaces", "/2/spaces/search", Shape.SPACE,
         "Use to find live or scheduled Spaces by title.",
         Parameter("query", Kind.TEXT, most=2048), _SPACE_STATE, page_size(),
         scope="space.read", auth=_NO_OAUTH1),
    _row("x_v2_spaces_by_creator", "spaces", "/2/spaces/by/creator_ids", Shape.SPACE,
         "Use to find the live or scheduled Spaces of some users.",
         several("user_ids", Kind.USER_ID), scope="space.read", auth=_NO_OAUTH1),
    _row("x_v2_spaces_buyers", "spaces", "/2/spaces/{id}/buyers", Shape.USER,
         "Use to see who bought a ticket to one of the account's Spaces.",
         SPACE_IN_PATH, *paging(), scope="space.read", auth=frozenset({AuthMode.OAUTH2})),
    _row("x_v2_spaces_tweets", "spaces", "/2/spaces/{id}/tweets", Shape.POST,
         "Use to read the posts shared in a Space.",
         SPACE_IN_PATH, *paging(), scope="space.read", auth=_NO_OAUTH1),
)
# fmt: on
