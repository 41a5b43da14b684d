from collections.abc import Iterator

from social.contract.content import Content
from social.kernel import length, links
from social.kernel.links import listed
from social.kernel.networks.base import Rules


class XRules(Rules):
    def length(self, text: str) -> int:
        return length.weighted_length(text)

    def length_beside(self, content: Content) -> int:
        return 0

    def how_it_counts(self) -> str:
        return "a link counts 23, an emoji or CJK character 2"

    def overflow_index(self, text: str, limit: int) -> int | None:
        return length.overflow_index(text, limit)

    def warnings(self, content: Content, index: int) -> Iterator[str]:
        part = content.parts[index]
        if handles := self.mentions(part.text):
            yield (
                f"The text mentions {listed('@' + handle for handle in handles)}. "
                "X notifies them, and may refuse mentions sent through its API."
            )
        if len(cashtags := links.find_cashtags(part.text)) > 1:
            yield (
                f"The text has {len(cashtags)} cashtags ({listed('$' + tag for tag in cashtags)}). "
                "X's self-serve plans allow one in a post."
            )
        if index == 0 and content.quote_of and part.media:
            yield "X may refuse a post that has both media and a quote."

    def mentions(self, text: str) -> list[str]:
        return links.find_mentions(text)

    def linked_post_ids(self, text: str) -> list[str]:
        return links.linked_post_ids(text)


RULES = XRules
