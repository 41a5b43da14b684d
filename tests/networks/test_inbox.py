from social.contract.actors import Profile
from social.workflow.drafts import review
from social.workflow.inbox import fetching
from tests.support.drafts import submitted
from tests.support.inbox import fetch, listed, stored_ids


def test_mentions_come_once_and_with_no_gap(stage, make_agent, monkeypatch):
    monkeypatch.setattr(fetching, "PAGE", 5)
    monkeypatch.setattr(fetching, "MOST_PAGES", 2)
    account = stage.account

    def mention(count):
        return [stage.stranger_posts(f"@{account.handle} Hello {number}") for number in range(count)]

    expected = mention(7)[2:]
    stage.stranger_posts("About someone else")
    assert (fetch(account).new, stored_ids()) == (5, set(expected))
    assert fetch(account).new == 0

    expected += mention(12)
    fetched = fetch(account)
    assert (fetched.new, fetched.more) == (10, True)
    expected += mention(1)
    fetched = fetch(account)
    assert (fetched.new, fetched.more, stored_ids()) == (3, False, set(expected))

    newest = listed(account)[0]
    assert newest.mention.post_id == expected[-1]
    assert newest.text.endswith("Hello 0")
    assert newest.mention.author_handle.startswith("stranger")
    agent = make_agent(profile=Profile.WRITE)
    draft = submitted(agent, account, "Thanks", reply_to=newest.mention.post_id)
    assert [entry.answer for entry in listed(account, "answered")] == [draft]
    review.cancel(agent, draft.pk)
    assert len(listed(account)) == len(expected)
