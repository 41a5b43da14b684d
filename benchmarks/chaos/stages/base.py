"""What every stage has. A stage is made before Django is set up, so it imports the workflow late."""

import random
import threading
from contextlib import ExitStack

TIMEOUT = 2
CLOCK_OFFSETS = (-90, -45, 45, 90)


class Stage(ExitStack):
    """Entering it starts the server. A network's own stage adds:

    url, link, settings       where Postdesk connects, a link for texts, and what the installation needs
    lost, faults              makers of the faults that keep a request from the server, and of all faults
    connect(number)           that many accounts
    listen(mayhem)            from now on, `mayhem` hears of each request and picks its fault
    is_post(request)          whether it asks for a new post
    post_look_alike(request)  whether someone posted something like it by hand
    post_by_hand(author_id, text)
    posts()                   all that the server holds or held, as `Held`
    """

    tool, tool_arguments = "create_draft", {"submit": True}
    has_polls = True
    warnings = ("",)
    bill = None
    late_or_deleted = ()  # faults of a request for a post
    needs_no_staff = False  # if so, it has `excuse(draft)`

    def __init__(self, counts, seed):
        super().__init__()
        self.counts, self.seed, self.chance = counts, seed, random.Random(seed)
        self.deletable = set()  # the sights of posts that nothing replies to
        self.is_after_backup = False  # and before the restore
        self._late, self._hurry = [], threading.Event()

    @property
    def clock_offset(self):
        return CLOCK_OFFSETS[self.seed % len(CLOCK_OFFSETS)]

    def stored(self):
        return sum(not post.by_hand for post in self.posts())

    def profile(self, author_id):
        return [post for post in self.posts() if post.sight.author_id == author_id]

    def fault_share(self, request):
        """Of the usual rate."""
        return 1

    def no_fault(self, request):
        return None

    def may_delete(self, sight):
        """A post that is made and deleted after a backup leaves no trace: the manual names that limit."""
        return sight in self.deletable and not self.is_after_backup

    def later(self, most_seconds, arrive):
        """A request is on its way long after its sender has given up."""
        seconds, hurry = self.chance.uniform(0, most_seconds), self._hurry
        thread = threading.Thread(target=lambda: (hurry.wait(seconds), arrive()), daemon=True)
        thread.start()
        self._late.append(thread)
        self.counts.late += 1

    def let_late_requests_arrive(self):
        self._hurry.set()
        while self._late:
            self._late.pop().join()
        self._hurry = threading.Event()
