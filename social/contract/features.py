"""What staff can let Postdesk do with an account, and the OAuth 2.0 scopes that each feature takes."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from social.contract.endpoints import MEDIA_SCOPES, READ_SCOPES
from social.contract.errors import invalid
from social.contract.ids import quoted

# Needed to learn who connected, to settle a lost answer, and to stay connected for more than two hours.
BASE_SCOPES = (*READ_SCOPES, "offline.access")


@dataclass(frozen=True)
class Feature:
    name: str
    label: str
    scopes: tuple[str, ...]
    usual: bool = False


FEATURES = (
    Feature("post", "Post, repost and delete", ("tweet.write",), usual=True),
    Feature("media", "Attach images and video", MEDIA_SCOPES, usual=True),
    Feature("bookmarks", "Bookmarks", ("bookmark.read", "bookmark.write")),
    Feature("likes", "Likes", ("like.read", "like.write")),
    Feature("follows", "Followers and following", ("follows.read", "follows.write")),
    Feature("lists", "Lists", ("list.read", "list.write")),
    Feature("mutes", "Mutes", ("mute.read", "mute.write")),
    Feature("blocks", "See blocked accounts", ("block.read",)),
    Feature("moderation", "Hide replies", ("tweet.moderate.write",)),
    Feature("spaces", "Read Spaces", ("space.read",)),
)


def scopes_for(names: Iterable[str]) -> list[str]:
    known = {feature.name: feature.scopes for feature in FEATURES}
    scopes = set(BASE_SCOPES)
    for name in names:
        if name not in known:
            raise invalid(f"There is no feature {quoted(name)}. Choose from: {', '.join(known)}.")
        scopes.update(known[name])
    return sorted(scopes)


def features_within(scopes: Collection[str]) -> list[Feature]:
    return [feature for feature in FEATURES if all(scope in scopes for scope in feature.scopes)]
