"""A video that 0.1.0 stored with its location is added again, and loses it."""

from dataclasses import replace

import pytest

from social.contract.content import Content, PartContent
from social.contract.errors import Code
from social.kernel.fingerprint import repeat_hash
from social.kernel.media import video
from social.models import Veto
from social.workflow.delivery import immediate
from social.workflow.drafts import vetoes
from tests.support import media_files as files
from tests.support.drafts import refused
from tests.support.media import stored


@pytest.fixture
def posts(sandbox, monkeypatch):
    """With the old copy, and with the new one."""
    with monkeypatch.context() as first_release:
        first_release.setattr(video, "has_location", lambda *_: False)
        old = stored(sandbox, files.mp4(location=True))
    new = stored(sandbox, files.mp4(location=True))
    assert old.sha256 != new.sha256
    return [Content((PartContent("Watch this", (each,)),)) for each in (old, new)]


@pytest.mark.parametrize("vetoed", [0, 1])
def test_a_veto_holds_for_either_copy(sandbox, posts, vetoed):
    Veto.objects.create(account=sandbox, repeat_hash=repeat_hash(posts[vetoed]))
    other = posts[1 - vetoed]
    reworded = Content((replace(other.parts[0], text="Something else"),))
    assert (vetoes.cause_of(sandbox, other), vetoes.cause_of(sandbox, reworded)) == ("turned_down", None)


def test_the_new_copy_is_a_repeat_of_the_old(author, sandbox, posts):
    immediate.post_now(author, sandbox, posts[0])
    with refused(Code.DUPLICATE_TWEET):
        immediate.post_now(author, sandbox, posts[1])
