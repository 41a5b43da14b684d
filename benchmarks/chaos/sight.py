"""What a reader sees of a post. Every verdict rests on this, not on our rows."""

from typing import NamedTuple


class Sight(NamedTuple):
    author_id: str
    text: str
    pictures: tuple[str, ...]  # by SHA-256
    poll: tuple[str, ...] = ()
    warning: str = ""

    @classmethod
    def of_content(cls, account, content):
        """One for each part."""
        return [
            cls(
                account.x_user_id,
                part.text,
                tuple(each.sha256 for each in part.media),
                part.poll.options if part.poll else (),
                content.content_warning,
            )
            for part in content.parts
        ]


class Held(NamedTuple):
    """A post that the server holds, or held until its owner deleted it."""

    id: str
    sight: Sight
    reply_to: str
    by_hand: bool
    deleted: bool = False
    shown_from: float = 0.0
