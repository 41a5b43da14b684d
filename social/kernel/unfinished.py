"""Work that is kept as a draft although it cannot be posted yet."""

from contextlib import suppress
from dataclasses import replace

from social.contract.content import MAX_TARGET, Content, PartContent
from social.contract.errors import PostdeskError, invalid
from social.contract.networks import DEFAULT, Network
from social.kernel import validation
from social.kernel.validation import MAX_SHORT_TEXT


def normalise(content: Content, net: Network = DEFAULT) -> Content:
    """As `validation.normalise`, but a target that names no post yet stays as it was typed."""
    untargeted = validation.normalise(replace(content, reply_to="", quote_of=""), net)
    return replace(
        untargeted, reply_to=_target(content.reply_to, net), quote_of=_target(content.quote_of, net)
    )


def _target(typed: str, net: Network) -> str:
    with suppress(PostdeskError):
        return net.parse_post_id(typed)
    return typed


def is_empty(content: Content) -> bool:
    written = any(part.text.strip() or part.media or part.poll for part in content.parts)
    return not (written or content.reply_to or content.quote_of)


def checked(content: Content, net: Network = DEFAULT) -> Content:
    """The content as it is stored. Refuses only what is empty, too large or unfit for a database."""
    content = normalise(content, net)
    if is_empty(content):
        raise invalid("The post is blank, so there is nothing to save. Write something or attach media.")
    validation.check_size(content)
    validation.validate(content, None)
    for part in content.parts:
        _check_part(part, net)
    for target in (content.reply_to, content.quote_of):
        if len(target) > MAX_TARGET or not target.isprintable():
            net.parse_post_id(target)  # refuses it
    return content


def _check_part(part: PartContent, net: Network) -> None:
    if len(part.media) > net.limits.images:
        raise invalid(f"A post takes up to {net.limits.images} files. Remove the others.")
    if part.poll and (len(part.poll.options) > net.limits.poll_options or not part.poll.minutes):
        raise invalid(f"Give the poll a length, and at most {net.limits.poll_options} options.")
    for name, text in validation.named_texts(replace(part, text="")):
        if len(text) > MAX_SHORT_TEXT:
            raise invalid(
                f"{name} has {len(text):,} characters, far more than {net.label} takes. Shorten it."
            )


def warnings(content: Content, max_length: int, net: Network = DEFAULT) -> list[str]:
    try:
        validation.validate(validation.normalise(content, net), max_length, net)
    except PostdeskError as error:
        return [f"It cannot be submitted yet. {error.message}"]
    return []
