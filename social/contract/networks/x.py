from social.contract import ids, media
from social.contract.content import MAX_ALT_TEXT, REPLY_SETTINGS, STANDARD_LENGTH
from social.contract.networks.description import Can, Limits, Network


def is_x_tool(name: str) -> bool:
    """These were named before there was another network, and stay X's."""
    return name.startswith(("x_", "twitter_"))


class _X(Network):
    def _post_id(self, value: str) -> str:
        return ids.parse_post_id(value)

    def parse_handle(self, value: str) -> str:
        return ids.parse_handle(value)

    def post_url(self, handle: str, post_id: str) -> str:
        return ids.post_url(handle, post_id)


X = _X(
    name="x",
    label="X",
    features=frozenset(
        {
            Can.POLL,
            Can.QUOTE,
            Can.MADE_WITH_AI,
            Can.PAID_PARTNERSHIP,
            Can.X_API,
            Can.VIEWS,
            Can.SEGMENTED_UPLOADS,
            Can.REUSABLE_UPLOADS,
            Can.REFUSES_DUPLICATES,
        }
    ),
    limits=Limits(
        length=STANDARD_LENGTH,
        link_length=23,
        images=4,
        alt_text=MAX_ALT_TEXT,
        image_bytes=media.MAX_IMAGE_BYTES,
        gif_bytes=media.MAX_GIF_BYTES,
        video_bytes=media.MAX_VIDEO_BYTES,
        video_seconds=media.MAX_VIDEO_SECONDS,
    ),
    reply_settings=REPLY_SETTINGS,
    priced=True,
)
