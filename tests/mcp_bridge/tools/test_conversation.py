import pytest

from social.contract.content import Content
from social.models import Part
from social.workflow.drafts import writing
from tests.support.drafts import configure, texts_on
from tests.support.mcp import McpAgent
from tests.support.worker import work


@pytest.fixture
def writer(clock, account):
    return McpAgent()


def test_a_draft_goes_back_and_forth_and_only_its_last_text_is_posted(writer, x):
    editor = McpAgent("editor", "admin")
    draft = writer.data("create_draft", text="A long hello", sensitive=True, submit=True, note="Too long?")
    pk = draft["id"]
    assert "request_changes" not in writer.tool_names()
    stale = editor.error("request_changes", draft_id=pk, note="Shorter", review_token="old")
    assert "was changed" in stale["message"]
    editor.data("request_changes", draft_id=pk, note="Shorter, please", review_token=draft["review_token"])
    draft = writer.data("get_draft", draft_id=pk)
    assert (draft["state"], draft["changes_requested"]) == ("draft", True)
    writer.data("add_comment", draft_id=pk, text="Will do")
    writer.data("update_draft", draft_id=pk, text="Hello", sensitive=False)
    draft = writer.data("submit_draft", draft_id=pk, note="Done")
    assert (draft["routed_to_approval"], draft["changes_requested"]) == (True, False)
    assert [(each["author"], each["text"], each["at"][:10]) for each in draft["comments"]] == [
        ("agent:writer", "Too long?", "2027-06-07"),
        ("agent:editor", "Shorter, please", "2027-06-07"),
        ("agent:writer", "Will do", "2027-06-07"),
        ("agent:writer", "Done", "2027-06-07"),
    ]
    editor.data("approve_draft", draft_id=pk)
    work()
    assert texts_on(x) == ["Hello"]


def test_no_posting_tool_gets_words_past_the_review_that_was_asked_for(writer, x):
    bot = McpAgent(profile="admin", toolsets="all")
    draft = bot.data("create_draft", text="Big news", review=True)
    assert draft["review"]
    assert "until it is submitted" in draft["warnings"][0]
    assert bot.data("x_post_tweet", text="Big news")["routed_to_approval"]
    assert bot.data("x_post_thread", tweets=["Big news", "More"])["routed_to_approval"]
    raw = bot.error("x_post", path="/2/tweets", body={"text": "Big news"})
    assert "may not create a post" in raw["message"]
    work()
    assert texts_on(x) == []


def test_the_agent_sees_what_it_wrote_before_reviewers_edited_it(writer, reviewer):
    poll = {"poll_options": ["Yes", "No"], "poll_duration_minutes": 60}
    draft = writer.data("create_draft", text="Mine!!!", submit=True, review=True, **poll)
    assert "submitted_parts" not in draft
    for text in ("Theirs", "Theirs, again"):
        writing.edit(reviewer, draft["id"], Content.of(text))
    read = writer.data("get_draft", draft_id=draft["id"])
    assert read["parts"][0]["text"] == "Theirs, again"
    (part,) = read["submitted_parts"]
    assert (part["text"], part["poll"]) == ("Mine!!!", draft["parts"][0]["poll"])
    assert "submitted_parts" not in writer.data("update_draft", draft_id=draft["id"], text="Mine again")


def test_the_brief_comes_with_the_latest_live_posts_and_the_rules_at_no_cost(writer, account, x, clock):
    configure(account, brief="Dry wit.\r\nNo prices.")
    for text in ("First", "Deleted", "Latest"):
        writer.data("x_post_tweet", text=text)
        clock.shift(60)
    Part.objects.filter(text="Deleted").update(deleted_at="2027-06-07T13:00Z")
    writer.data("create_draft", text="Unsent")
    x.requests.clear()
    brief = writer.data("get_brief")
    assert brief["brief"] == "Dry wit.\nNo prices."
    assert [post["text"] for post in brief["recent_posts"]] == ["Latest", "First"]
    assert (brief["review_mode"], brief["max_length"], brief["rules"]) == ("standard", 280, [])
    assert x.requests == []
