"""What differs between networks in a chaos run: the server, its faults, and what it holds."""

from functools import partial

from benchmarks.chaos.stages.bluesky import BlueskyStage
from benchmarks.chaos.stages.mastodon import MastodonStage
from benchmarks.chaos.stages.x import XStage

STAGES = {
    "x": XStage,
    "bluesky": BlueskyStage,
    "mastodon": partial(MastodonStage, honours_key=True),
    "mastodon-without-key": partial(MastodonStage, honours_key=False),
}
