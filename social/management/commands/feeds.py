import io
import sys
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from django.template.defaultfilters import pluralize

from social.contract.actors import system
from social.contract.errors import PostdeskError
from social.contract.feeds import DEFAULT_TEMPLATE
from social.models import Feed
from social.workflow.accounts import lookup
from social.workflow.core.addresses import review_url
from social.workflow.feeds import managing, polling
from social.workflow.install import installation


class Command(BaseCommand):
    help = "Adds, lists or reads the RSS and Atom feeds whose new items become drafts."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="add a feed. What is in it now makes no drafts")
        add.add_argument("url", metavar="URL")
        add.add_argument("--account", metavar="HANDLE", default="", help="needed if there are several")
        add.add_argument(
            "--template",
            metavar="T",
            default=DEFAULT_TEMPLATE,
            help=r"the post, with {title}, {link}, {summary}, and \n for a new line (default: %(default)s)",
        )
        add.add_argument("--next-slot", action="store_true", help="use the next free slot, not post at once")
        add.add_argument("--no-review", action="store_true", help="let drafts go out where policy allows")
        actions.add_parser("list", help="show each feed and its state")
        actions.add_parser("poll", help="read every feed now, as the worker does every 15 minutes")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        installation.prepare()
        try:
            if action == "add":
                self._add(options)
            elif not Feed.objects.exists():
                self.stdout.write("There are no feeds. Add one with `feeds add URL`.")
            elif action == "list":
                self._list()
            else:
                self._poll()
        except PostdeskError as error:
            raise CommandError(error.message) from None

    def _add(self, given: dict[str, Any]) -> None:
        actor, template = system("feeds"), given["template"].replace("\\n", "\n")
        options = managing.Options(given["url"], template, given["next_slot"], not given["no_review"])
        feed = managing.add(actor, lookup.resolve(actor, given["account"]), options)
        count = feed.items.count()
        self.stdout.write(f"Added feed {feed.pk}, “{feed}”, for {feed.account}.")
        self.stdout.write(f"It has {count:,} item{pluralize(count)} now. Only later ones make drafts.")
        if feed.review:
            self.stdout.write("They wait for review.")

    def _list(self) -> None:
        for feed in managing.listed():
            when = "next free slot" if feed.in_slot else "at once"
            review = "waits for review" if feed.review else "no review"
            self.stdout.write(f"{feed.pk}  {feed.url}  {feed.account}  {when}, {review}  {feed.template!r}")
            notes = [polling.why_not_running(feed), feed.error and f"Broken: {feed.error}"]
            for state in ("held", "refused"):
                if count := getattr(feed, state):
                    notes.append(f"{count:,} {state}. Decide at {review_url('feed', feed.pk)}")
            for note in filter(None, notes):
                self.stdout.write(f"   {note}")

    def _poll(self) -> None:
        """A broken feed is reported like any other outcome, and stops no other."""
        for feed in Feed.objects.order_by("pk"):
            try:
                said = polling.poll(system("feeds"), feed.pk).in_words()
            except PostdeskError as error:
                said = error.message
            self.stdout.write(f"{feed.pk}  {feed}: {said}")
