"""X's guides and its newer description name the same fields differently, and X may refuse either."""

from social.contract.faults import Fault, ProviderError

_RENAMED = {"note_tweet": "note_post"}
# By kind of object: the newer parameter, and the fields that it gives only as expansions.
_NEWER = {
    "tweet": (
        "post.fields",
        {
            "author_id": "author_id",
            "in_reply_to_user_id": "in_reply_to_user_id",
            "referenced_tweets": "referenced_posts",
            "edit_history_tweet_ids": "edit_history_post_ids",
        },
    ),
    "list": ("list.fields", {"owner_id": "owner_id"}),
    "space": ("space.fields", {"creator_id": "creator_id", "host_ids": "host_ids"}),
}


def kind_of(query: dict[str, str]) -> str:
    """The kind of object whose fields it asks for by older names, or nothing."""
    return next((kind for kind in _NEWER if f"{kind}.fields" in query and newer(kind, query) != query), "")


def newer(kind: str, query: dict[str, str], *, without: str = "") -> dict[str, str]:
    """The same query in the newer names. `without` is a field that is not worth a billable expansion."""
    parameter, expanded = _NEWER[kind]
    rest = dict(query)
    fields = [name for name in rest.pop(f"{kind}.fields").split(",") if name != without]
    expansions = rest.pop("expansions", "").split(",") + [expanded.get(name, "") for name in fields]
    lists = {
        parameter: [_RENAMED.get(name, name) for name in fields if name not in expanded],
        "expansions": list(dict.fromkeys(filter(None, expansions))),
    }
    return rest | {name: ",".join(values) for name, values in lists.items() if values}


def refuses_names(error: ProviderError) -> bool:
    return error.fault is Fault.INVALID and any(word in error.message for word in (".fields", "expansions"))
