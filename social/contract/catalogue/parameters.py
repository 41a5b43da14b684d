"""The arguments that several rows share."""

from dataclasses import replace

from social.contract.catalogue.rows import DEFAULT_PAGE, Kind, Parameter

POST = Parameter("tweet_id", Kind.POST_ID, "Id or URL")
USER = Parameter("user_id", Kind.USER_ID, "Numeric id, not the handle")
TARGET_USER = replace(USER, name="target_user_id")
LIST = Parameter("list_id", Kind.LIST_ID, "Id or URL")

POST_IN_PATH = replace(POST, sent_as="id")
USER_IN_PATH = replace(USER, sent_as="id")
USER_OR_SELF = replace(USER_IN_PATH, about="Numeric id. Default: the account", required=False)
LIST_IN_PATH = replace(LIST, sent_as="id")
SPACE_IN_PATH = Parameter("space_id", Kind.SPACE_ID, "Id or URL", sent_as="id")

QUERY = Parameter("query", Kind.TEXT, "X search syntax, such as `from:name -is:retweet`", most=4096)
SINCE = Parameter("since_id", Kind.POST_ID, "Only posts after this one", required=False)
TOKEN = Parameter("pagination_token", Kind.TEXT, "meta.next_token", required=False, most=512)


def page_size(least: int = 1) -> Parameter:
    """`least` is the smallest page that X serves."""
    return Parameter("max_results", Kind.NUMBER, required=False, least=least, default=DEFAULT_PAGE)


def paging(least: int = 1) -> tuple[Parameter, Parameter]:
    return page_size(least), TOKEN


def several(name: str, kind: Kind, sent_as: str = "") -> Parameter:
    return Parameter(name, kind, sent_as=sent_as, many=True)
