"""The fake X, which here accepts duplicates, and its bill."""

from collections import defaultdict
from decimal import Decimal

from benchmarks.chaos.sight import Held, Sight
from benchmarks.chaos.stages.base import TIMEOUT, Stage
from benchmarks.joining import connected_accounts, oauth_settings
from social.contract.prices import LIST_PRICES, Item
from tests.support.fake_x import Drop, FakeX, Hang, Late, answers
from tests.support.fake_x import text as texts
from tests.support.fake_x.upload import Upload


class XStage(Stage):
    tool, tool_arguments = "x_post_thread", {}
    link = "example.com/a?b=1&c=2"
    lost = (lambda: Drop(stored=False), lambda: Hang(TIMEOUT + 1, stored=False), lambda: answers.UNAVAILABLE)
    faults = (
        *lost,
        lambda: Drop(stored=True),
        lambda: Hang(TIMEOUT + 1, stored=True),
        lambda: answers.GATEWAY_TIMEOUT.after_storing(),
        lambda: answers.rate_limited(reset_in=1),
        lambda: Late(2, then=Drop()),
    )

    def __enter__(self):
        self.x = x = self.enter_context(FakeX(accept_duplicates=True, latency=0.02))
        x.clock_offset = self.counts.clock_offset = self.clock_offset
        self.url, self.settings, self.bill = x.url, oauth_settings(x), Bill(x)
        return self

    def connect(self, number):
        return connected_accounts(self.x, number)

    def listen(self, mayhem):
        self.x.on_request = lambda request: request.method == "POST" and mayhem.kill_if_due()
        self.x.fault_picker = mayhem.pick_fault

    def is_post(self, request):
        return request.matches("POST", "/2/tweets")

    def no_fault(self, request):
        return self.bill if request.method == "GET" else None

    def post_look_alike(self, request):
        body, x = request.json, self.x
        fields = {"reply_to": body.get("reply", {}).get("in_reply_to_tweet_id")}
        text = body.get("text", "")
        if "media" in body:
            picture = Upload(
                x.next_id(), request.user.id, "tweet_image", "image/png", 0, 0, state="succeeded"
            )
            x.media[picture.id] = picture
            fields["media_ids"] = [picture.id]
        elif "poll" in body:
            fields["poll"] = body["poll"] | {"options": ["Tea", "Coffee"]}
        else:
            text += " and more"
        x.add_post(request.user, text, **fields)
        return True

    def post_by_hand(self, author_id, text):
        self.x.add_post(self.x.users[author_id], text)

    def stored(self):
        return sum(not _is_by_hand(post) for post in list(self.x.posts))

    def posts(self):
        return list(map(self._held, list(self.x.posts)))

    def _held(self, post):
        pictures = tuple(self.x.media[each].sha256 for each in post.media_ids)
        sight = Sight(post.author_id, post.text, pictures, tuple(post.poll["options"]) if post.poll else ())
        return Held(post.id, sight, post.reply_to or "", _is_by_hand(post), shown_from=post.on_timelines_at)


def _is_by_hand(post):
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
        posts = [post for post in self.x.posts_by_author[user_id] if not _is_by_hand(post)]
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
