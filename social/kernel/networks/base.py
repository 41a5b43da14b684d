"""What a network's module overrides. As it stands, it describes a network that takes a text as it is."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from social.contract.content import Content, PartContent
from social.contract.errors import Code, PostdeskError
from social.contract.networks import Network
from social.contract.records import Post
from social.contract.rich_text import RichText
from social.kernel import length, links, matching
from social.kernel.matching import Sent


@dataclass(frozen=True)
class Rules:
    net: Network

    # Counting

    def length(self, text: str) -> int:
        return len(text)

    def length_beside(self, content: Content) -> int:
        """What counts against each part's limit besides its text."""
        return self.length(content.content_warning)

    def fits(self, text: str, limit: int) -> bool:
        return self.length(text) <= limit

    def how_it_counts(self) -> str:
        """For the brackets in the refusal of a long text."""
        return ""

    def cut_test(self, text: str) -> Callable[[int], bool]:
        """A test of whether cutting at an index leaves every link and character whole."""
        return length.cut_test(text)

    def overflow_index(self, text: str, limit: int) -> int | None:
        """Where the part that does not fit begins. None if it all fits."""
        if self.fits(text, limit):
            return None
        cuts = list(filter(self.cut_test(text), range(len(text) + 1)))
        first_over = bisect_left(cuts, True, key=lambda end: not self.fits(text[:end], limit))
        return cuts[max(first_over - 1, 0)]

    # Checking

    def check_length(self, text: str, content: Content) -> None:
        limit, total = self.net.limits.length, self.length(text) + self.length_beside(content)
        if total > limit:
            notes = [
                self.how_it_counts(),
                "the content warning counts too" if content.content_warning else "",
            ]
            how = "; ".join(filter(None, notes))
            raise PostdeskError(
                Code.TWEET_TOO_LONG,
                f"The text is {total - limit:,} over the limit: {self.net.label} counts it as {total:,} of "
                f"{limit:,}{how and f' ({how})'}. Shorten it or split it into a thread.",
            )

    def check_part(self, content: Content, index: int) -> None:
        """Refuses what this network alone forbids. Its features and limits have been checked."""

    def warnings(self, content: Content, index: int) -> Iterator[str]:
        """What may not be meant in this part, on this network."""
        if handles := self.mentions(content.parts[index].text):
            names = links.listed("@" + handle for handle in handles)
            yield f"The text mentions {names}. {self.net.label} notifies them."

    # Finding things in a text

    def mentions(self, text: str) -> list[str]:
        """Handles in lower case without the @, each once, in order."""
        found = []
        for word in text.split():
            if "@" in word and (word := word.lstrip("([“‘\"'").rstrip(".,;:!?)]”’\"'")).startswith("@"):
                with suppress(PostdeskError):
                    found.append(self.net.parse_handle(word).lower())
        return list(dict.fromkeys(found))

    def names_of(self, handle: str) -> set[str]:
        """Every way to write a mention of that user."""
        return {handle}

    def addresses(self, text: str) -> list[str]:
        """Whatever a reader may follow, for rules on links."""
        return [link.url for link in links.find_links(text)]

    def shortened_links(self, text: str) -> dict[tuple[int, int], str]:
        """By its (start, end), what is sent in place of each link that is too long to show."""
        return {}

    def linked_spans(self, text: str) -> list[tuple[int, int]]:
        """(start, end) of each link, mention and tag, for a preview."""
        return [*links.link_spans(text), *links.tag_spans(text)]

    def linked_post_ids(self, text: str) -> list[str]:
        """The posts on this network that the text links to. Links to others' posts wait for review."""
        found = []
        for link in links.find_links(text):
            with suppress(PostdeskError):
                found.append(self.net.parse_post_id(link.url))
        return list(dict.fromkeys(found))

    def card_link(self, text: str) -> str:
        """The address that gets the link card, where the sender supplies one."""
        return ""

    def rich_text(self, part: PartContent) -> RichText | None:
        """What is sent in place of the text, to a network that links nothing by itself."""
        return None

    def tidy(self, part: PartContent) -> PartContent:
        """The part as it is stored, once its line ends are unified."""
        return part

    # Knowing a post again, on a timeline

    def comparable(self, text: str) -> str:
        """Without what the network drops when it shows a text. Links are left to `matching`."""
        return text

    def find_matches(self, sent: Sent, timeline: Iterable[Post]) -> list[Post]:
        """The posts that nothing tells from the one that was sent."""
        return [
            post
            for post in matching.find_matches(sent, timeline)
            if (post.content_warning.strip(), post.visibility)
            == (sent.content_warning.strip(), sent.visibility)
        ]

    def find_lookalikes(self, sent: Sent, timeline: Iterable[Post]) -> list[Post]:
        """The posts with its words. Every match is one."""
        return matching.find_lookalikes(sent, timeline)

    def is_proven(self, sent: Sent, post: Post) -> bool:
        """Whether it matches, with its very media and poll options in evidence."""
        return matching.is_proven(sent, post) and bool(self.find_matches(sent, [post]))

    def lacks_fields(self, sent: Sent, lookalike: Post) -> bool:
        """Whether the network left out something that it takes to tell."""
        return matching.lacks_fields(sent, lookalike)
