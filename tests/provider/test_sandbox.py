import subprocess
import sys
import time
from pathlib import Path

import pytest

from social.contract.faults import Fault
from social.contract.records import Call, NewPost, Paging
from social.provider.sandbox import SandboxProvider, media, store
from tests.provider.support import failure


@pytest.fixture
def sandbox(tmp_path):
    return SandboxProvider(tmp_path, "desk")


def test_a_handle_has_the_same_id_in_any_folder_and_case(sandbox, tmp_path):
    assert SandboxProvider(tmp_path / "new", "Desk").me().id == sandbox.me().id
    assert SandboxProvider(tmp_path, "other").me().id != sandbox.me().id


def test_one_labelled_example_can_be_replied_to_and_quoted(sandbox, tmp_path):
    user_id = sandbox.me().id
    (example,) = SandboxProvider(tmp_path, "desk").mentions(user_id, Paging()).items
    assert "example post in the sandbox" in example.text
    sandbox.create_post(NewPost("Reply", reply_to=example.id))
    sandbox.create_post(NewPost("Quote", quote_of=example.id))
    metrics = sandbox.post(example.id).items[0].metrics
    assert {name: count for name, count in metrics.items() if count} == {"reply_count": 1, "quote_count": 1}


def test_one_account_cannot_use_what_belongs_to_another(sandbox, tmp_path):
    other = SandboxProvider(tmp_path, "other")
    assert failure(other.delete_post, sandbox.create_post(NewPost("Mine"))).fault is Fault.NOT_FOUND
    upload = sandbox.upload_image(b"marked bytes", "image/png")
    assert failure(other.create_post, NewPost("", (upload.media_id,))).fault is Fault.MEDIA_REFUSED
    assert b"marked bytes" not in (tmp_path / store.FILE_NAME).read_bytes()


def test_media_expires(sandbox, monkeypatch):
    upload = sandbox.upload_image(b"bytes", "image/png")
    later = time.time() + media.LIFETIME_SECS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert failure(sandbox.create_post, NewPost("", (upload.media_id,))).fault is Fault.MEDIA_REFUSED


@pytest.mark.parametrize(
    ("query", "texts"),
    [
        ("RED", ["red wine", "red tea"]),
        ("red -wine", ["red tea"]),
        ('"red tea" OR bored', ["bored", "red tea"]),
        ("from:desk -red -is:reply", ["bored"]),
    ],
)
def test_search_knows_the_simple_operators(sandbox, query, texts):
    for text in ("red tea", "red wine", "bored"):
        sandbox.create_post(NewPost(text))
    assert [post.text for post in sandbox.search(query, Paging()).items] == texts


@pytest.mark.parametrize("query", ["", "tea OR", "lang:en", "(a OR b)"])
def test_a_search_that_it_cannot_answer_truly_is_refused(sandbox, query):
    assert failure(sandbox.search, query, Paging()).fault is Fault.INVALID


@pytest.mark.parametrize("method", ["call", "call_for_posts", "call_for_users"])
def test_other_calls_are_refused(sandbox, method):
    error = failure(getattr(sandbox, method), Call("GET", "/2/lists/1"))
    assert error.fault is Fault.FORBIDDEN
    assert "sandbox has no such call" in error.message


def test_a_damaged_file_is_a_fault_that_names_it(sandbox, tmp_path):
    (tmp_path / store.FILE_NAME).write_text("not a database" * 100)
    error = failure(sandbox.me)
    assert error.fault is Fault.NOT_CONNECTED
    assert store.FILE_NAME in error.message


WRITER = """
import pathlib, sys
from social.contract.records import NewPost
from social.provider.sandbox import SandboxProvider
for number in range(10):
    SandboxProvider(pathlib.Path(sys.argv[1]), "desk").create_post(NewPost(str(number)))
assert not {"requests", "tweepy", "django"} & set(sys.modules)
"""


@pytest.mark.slow
def test_processes_share_a_new_sandbox_without_loading_http_libraries(sandbox, tmp_path):
    root = Path(__file__).parents[2]
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, tmp_path], cwd=root) for _ in range(4)]
    assert [writer.wait(60) for writer in writers] == [0] * 4
    user = sandbox.me()
    assert user.metrics["tweet_count"] == 40
    assert len(sandbox.mentions(user.id, Paging()).items) == 1
