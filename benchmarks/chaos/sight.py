"""What a reader of X sees of a post, and what X bills. Every verdict rests on these, not on our rows."""

from collections import defaultdict
from decimal import Decimal
from typing import NamedTuple

from social.contract.prices import LIST_PRICES, Item
from tests.support.fake_x import text as texts


class Sight(NamedTuple):
    author_id: str
    text: str
    pictures: tuple[str, ...]  # by SHA-256
    poll: tuple[str, ...]

    @classmethod
    def of_post(cls, x, post):
        pictures = tuple(x.media[each].sha256 for each in post.media_ids)
        return cls(post.author_id, post.text, pictures, tuple(post.poll["options"]) if post.poll else ())

    @classmethod
    def of_content(cls, account, content):
        """One for each part."""
        return [
            cls(
                account.x_user_id,
                part.text,
                tuple(each.sha256 for each in part.media),
                part.poll.options if part.poll else (),
            )
            for part in content.parts
        ]


def is_by_hand(post):
    return not post.body


class Bill:
    """X's own account of what each user owes: each post and upload, and each item read, once a day."""

    def __init__(self, x):
        self.x = x
        self.read = defaultdict(set)

    def play(self, exchange):
        """In place of a fault: answers a read, and notes what it returned."""
        answer = exchange.process()
        data = answer.body.get("data", []) if isinstance(answer.body, dict) else []
        if exchange.request.user and "/tweets" in exchange.request.path:
            items = data if isinstance(data, list) else [data]
            self.read[exchange.request.user.id].update(item["id"] for item in items)
        answer.play(exchange)

    def of(self, user_id):
        posts = [post for post in self.x.posts_by_author[user_id] if not is_by_hand(post)]
        linked = sum(bool(texts.LINK.search(post.text)) for post in posts)
        counts = {
            Item.POST: len(posts) - linked,
            Item.POST_WITH_LINK: linked,
            Item.MEDIA_UPLOAD: sum(
                each.owner_id == user_id and each.expires_at > 0 for each in self.x.media.values()
            ),
            Item.POST_READ: len(self.read[user_id]),
        }
        return sum((LIST_PRICES[item][1] * count for item, count in counts.items()), Decimal(0))
