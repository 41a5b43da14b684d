import hashlib
from dataclasses import dataclass, field, make_dataclass, replace

import pytest

from social.contract.content import Content, Media, MediaKind, PartContent, Poll
from social.kernel.fingerprint import approval_hash, repeat_hash, text_hash

IMAGE = Media("ab", MediaKind.IMAGE, "A cat", "1")


def thread(text="Café", media=(IMAGE,), options=("a", "b"), minutes=60, **rest):
    return Content((PartContent(text, media), PartContent("Vote", poll=Poll(options, minutes))), **rest)


ANOTHER_POST = [
    thread("Cafe"),
    thread(media=()),
    thread(media=(replace(IMAGE, sha256="cd"),)),
    thread(options=("b", "a")),
    thread(reply_to="1"),
    thread(quote_of="1"),
    Content(thread().parts[::-1]),
]
THE_SAME_POST = [
    thread(" Cafe\u0301\n"),
    thread(media=(replace(IMAGE, alt_text="A dog"),)),
    thread(minutes=5),
    thread(sensitive=True),
    thread(reply_settings="following"),
    thread(made_with_ai=True),
    thread(paid_partnership=True),
]


def test_stored_hashes_keep_their_form():
    approved = (
        rb'{"account":7,"options":{"reply_to":"5"},"parts":[{"media":[{"alt_text":"A cat","sha256":"ab"}],'
        rb'"text":"Caf\u00e9"},{"poll":{"minutes":60,"options":["a","b"]},"text":"Vote"}]}'
    )
    repeated = b'{"parts":[{"media":[],"poll":[],"text":"Hi"}],"quote_of":"","reply_to":""}'
    assert approval_hash(7, thread(reply_to="5")) == hashlib.sha256(approved).hexdigest()
    assert repeat_hash(Content.of("Hi")) == hashlib.sha256(repeated).hexdigest()
    assert text_hash("abc") == "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"


def test_any_change_of_content_or_account_voids_an_approval():
    hashes = [approval_hash(1, content) for content in [thread(), *ANOTHER_POST, *THE_SAME_POST]]
    assert len({*hashes, approval_hash(2, thread())}) == len(hashes) + 1


def test_a_new_media_id_or_an_unused_new_option_keeps_an_approval():
    @dataclass(frozen=True)
    class Later(Content):
        community_id: str = ""

    approved = approval_hash(1, thread())
    assert approval_hash(1, thread(media=(replace(IMAGE, media_id="2"),))) == approved
    assert approval_hash(1, Later(thread().parts)) == approved
    assert approval_hash(1, Later(thread().parts, community_id="1")) != approved


def test_a_repeat_is_judged_by_what_readers_see():
    assert {repeat_hash(content) for content in THE_SAME_POST} == {repeat_hash(thread())}
    assert repeat_hash(thread()) not in {repeat_hash(content) for content in ANOTHER_POST}


@pytest.mark.parametrize("base", [PartContent, Media, Poll])
def test_a_field_added_at_any_depth_is_approved_once_it_is_used(base):
    later = make_dataclass(
        "Later", [("added", tuple, field(default_factory=tuple))], bases=(base,), frozen=True
    )

    def content(**added):
        def make(kind, *values):
            return later(*values, **added) if kind is base else kind(*values)

        media, poll = make(Media, "ab", MediaKind.IMAGE), make(Poll, ("a", "b"))
        return Content((make(PartContent, "Hi", (media,), poll),))

    as_released = Content((PartContent("Hi", (Media("ab", MediaKind.IMAGE),), Poll(("a", "b"))),))
    assert approval_hash(1, content()) == approval_hash(1, as_released)
    assert approval_hash(1, content(added=("x",))) != approval_hash(1, as_released)


def test_an_empty_alt_text_and_the_usual_poll_length_stay_in_stored_hashes():
    parts = (PartContent("", (Media("ab", MediaKind.GIF),)), PartContent("Vote", poll=Poll(("a", "b"))))
    approved = (
        b'{"account":7,"options":{},"parts":[{"media":[{"alt_text":"","sha256":"ab"}],"text":""},'
        b'{"poll":{"minutes":1440,"options":["a","b"]},"text":"Vote"}]}'
    )
    assert approval_hash(7, Content(parts)) == hashlib.sha256(approved).hexdigest()
