"""The fake Mastodon server, with or without support for Idempotency-Key."""

from types import SimpleNamespace

from benchmarks.chaos.sight import Held, Sight
from benchmarks.chaos.stages.base import TIMEOUT, Stage
from tests.support.fake_mastodon import Drop, FakeMastodon, Hang, Late, answers
from tests.support.fake_mastodon.state import Media

# Only the key guards against a request that arrives after the last look, and after staff's “Send again”.
LATEST_WITH_KEY, LATEST_WITHOUT = 15, 2


class MastodonStage(Stage):
    warnings = ("", "", "Tea")
    lost = (lambda: Drop(stored=False), lambda: Hang(TIMEOUT + 1, stored=False), lambda: answers.UNAVAILABLE)

    def __init__(self, counts, seed, *, honours_key):
        super().__init__(counts, seed)
        self.server, self.by_hand = FakeMastodon(honours_key, latency=0.02), set()
        self.faults = (
            *self.lost,
            lambda: Drop(stored=True),
            lambda: Hang(TIMEOUT + 1, stored=True),
            lambda: answers.BAD_GATEWAY.after_storing(),
            lambda: answers.rate_limited(reset_in=1 + self.clock_offset),
            lambda: Late(2, then=Drop()),
        )
        self.late_or_deleted = [
            SimpleNamespace(play=each) for each in (self._arrive_late, self._store_and_delete)
        ]

    def __enter__(self):
        self.enter_context(self.server)
        self.server.clock_offset = self.counts.clock_offset = self.clock_offset
        self.url, self.link = self.server.url, f"{self.server.url}/a?b=1&c=2"
        self.settings = {"POSTDESK_ALLOW_PRIVATE_URLS": "true"}
        return self

    def connect(self, number):
        from tests.support.mastodon import connected

        return [connected(self.server, self.server.add_user(f"account{index}")) for index in range(number)]

    def listen(self, mayhem):
        self.server.on_request = lambda request: request.method == "POST" and mayhem.kill_if_due()
        self.server.fault_picker = mayhem.pick_fault

    def is_post(self, request):
        return request.matches("POST", "/api/v1/statuses")

    def fault_share(self, request):
        """One look reads up to twenty sources, and fails with any of them."""
        return 0.05 if request.path.endswith("/source") else 1

    def post_look_alike(self, request):
        body, server = request.json, self.server
        fields = {"reply_to": body.get("in_reply_to_id", ""), "spoiler_text": body.get("spoiler_text", "")}
        text = body["status"]
        if "media_ids" in body:
            fields["media"] = [Media(server.new_id(), request.user, "another", 1, "image/png", "", [])]
        elif "poll" in body:
            fields["poll"] = body["poll"] | {"options": ["Tea", "Coffee"]}
        elif self.chance.random() < 0.5:
            fields["spoiler_text"] = "Coffee"
        else:
            text += " and more"
        self._add(request.user, text, **fields)
        return True

    def post_by_hand(self, author_id, text):
        self._add(next(user for user in self.server.users if user.id == author_id), text)

    def stored(self):
        return len(self.server.posts) - len(self.by_hand)

    def posts(self):
        with self.server.lock:
            return list(map(self._held, self.server.posts))

    def _add(self, user, text, **fields):
        with self.server.lock:
            self.by_hand.add(self.server.add_post(user, text, **fields).id)

    def _held(self, post):
        pictures, poll = tuple(each.sha256 for each in post.media), post.poll["options"] if post.poll else ()
        sight = Sight(post.author.id, post.text, pictures, tuple(poll), post.spoiler_text)
        return Held(post.id, sight, post.reply_to, post.id in self.by_hand, post.deleted, post.listed_from)

    def _arrive_late(self, exchange):
        """If the post has been sent again meanwhile, its owner deletes it just before."""
        request = exchange.request

        def arrive():
            self._delete(self.server.keys.get((request.user.id, request.headers["idempotency-key"])))
            exchange.process()

        self.later(LATEST_WITH_KEY if self.server.honours_key else LATEST_WITHOUT, arrive)

    def _store_and_delete(self, exchange):
        exchange.process()
        self._delete(exchange.request.created_post)

    def _delete(self, post):
        if post and self.may_delete(self._held(post).sight):
            post.deleted = True
