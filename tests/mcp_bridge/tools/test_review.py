import pytest

from tests.support.fake_x import Drop
from tests.support.mcp import McpAgent
from tests.support.worker import work


@pytest.fixture
def writer(clock, account):
    return McpAgent()


@pytest.fixture
def editor(writer):
    return McpAgent("editor", "admin")


def pending(bot, text="Hello"):
    return bot.data("create_draft", text=text, sensitive=True, submit=True)


def test_an_admin_agent_approves_the_work_of_another_but_never_its_own(writer, editor, x):
    assert editor.error("approve_draft", draft_id=pending(editor, "Own")["id"])["code"] == "permission_denied"
    approved = editor.data("approve_draft", draft_id=pending(writer)["id"], note="Fine")
    assert (approved["state"], approved["approved_by"]) == ("scheduled", "agent:editor")
    work()
    assert [post.text for post in x.posts] == ["Hello"]


def test_a_draft_that_changed_after_it_was_read_is_not_approved(writer, editor):
    read = pending(writer)
    writer.data("update_draft", draft_id=read["id"], text="Something else")
    writer.data("submit_draft", draft_id=read["id"])
    refusal = editor.error("approve_draft", draft_id=read["id"], review_token=read["review_token"])
    assert "was changed" in refusal["message"]


def test_the_author_reads_why_it_was_rejected(writer, editor):
    draft_id = pending(writer)["id"]
    editor.data("reject_draft", draft_id=draft_id, note="Too soon")
    draft = writer.data("get_draft", draft_id=draft_id)
    assert (draft["state"], draft["review_note"]) == ("rejected", "Too soon")


def test_requests_are_listed_approved_and_rejected(writer, editor, x):
    posts = [x.add_post(x.user, text) for text in ("Old", "Good")]
    ids = [writer.data("x_delete_tweet", tweet_id=post.id)["request_id"] for post in posts]
    assert [request["id"] for request in editor.data("get_request")["requests"]] == ids
    assert editor.data("approve_request", request_id=ids[0])["state"] == "approved"
    assert editor.data("reject_request", request_id=ids[1], note="Keep it")["state"] == "rejected"
    work()
    assert [post.deleted for post in posts] == [True, False]
    assert writer.data("get_request", request_id=ids[0])["state"] == "done"
    assert editor.data("get_request")["requests"] == []


def test_resolving_takes_only_the_right_post_and_the_thread_goes_on(writer, editor, x):
    x.fail("POST", "/2/tweets", Drop(stored=True))
    draft_id = writer.call("x_post_thread", tweets=["One", "Two"])["data"]["draft_id"]
    other = x.add_post(x.user, "Unrelated")
    assert editor.error("resolve_draft", draft_id=draft_id, tweet_id=other.id)["code"] == "invalid_input"
    assert editor.data("resolve_draft", draft_id=draft_id, tweet_id=x.posts[0].id)["state"] == "published"
    assert [post.text for post in x.posts] == ["One", "Unrelated", "Two"]


def test_the_audit_log_is_filtered_by_tool_verb_and_time_and_paged(writer, editor, clock):
    first = writer.data("create_draft", text="One")["id"]
    clock.shift(7200)
    second = writer.data("create_draft", text="Two")["id"]

    def ids(**arguments):
        return [int(entry["object_id"]) for entry in editor.data("list_audit_log", **arguments)["entries"]]

    assert ids(action="create_draft") == ids(action="create") == [second, first]
    assert ids(action="create", since="2027-06-07T13:00") == [second]
    cursor = editor.data("list_audit_log", action="create", limit=1)["next_cursor"]
    assert ids(action="create", cursor=cursor) == [first]
    assert editor.error("list_audit_log", since="yesterday")["code"] == "invalid_input"
