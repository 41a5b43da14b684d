import pytest

from social.contract.actors import system
from social.contract.content import Content
from social.contract.errors import Code, PostdeskError
from social.models import Draft, InboxMention, SeenPost
from social.workflow.accounts import creation
from social.workflow.delivery import immediate
from social.workflow.drafts import describing, forecasts, review, writing
from social.workflow.manage import pausing
from tests.support.drafts import refused, submitted, together
from tests.support.follow_ups import follow
from tests.support.inbox import fetch, mention_on_x, mentioned
from tests.support.worker import work
from tests.workflow.restore.test_timeline_check import restore


def reply(text, mention, **options):
    return Content(Content.of(text).parts, reply_to=mention.post_id, **options)


def test_a_second_answer_is_refused_by_every_road(sandbox, agent, make_agent):
    mention, other = mentioned(sandbox), make_agent("other")
    first, second = submitted(agent, sandbox, "Yes", reply_to=mention.post_id), reply("Indeed", mention)
    said = f"{first}, by writer, already answers this mention"
    assert not (foreseen := forecasts.dry_run(other, sandbox, second)).would_go_out
    assert said in " ".join(foreseen.warnings)
    with refused(Code.DUPLICATE_TWEET, said):
        writing.create(other, sandbox, second, submit=True)
    with refused(Code.DUPLICATE_TWEET, said):
        immediate.post_now(other, sandbox, second)
    saved = writing.create(other, sandbox, second)
    assert said in " ".join(describing.describe(saved)["warnings"])
    with refused(Code.DUPLICATE_TWEET, said):
        review.submit(other, saved.pk)
    review.cancel(agent, first.pk)
    assert review.submit(other, saved.pk).state == "pending"


def test_an_answer_that_a_restored_database_lacks_still_counts(x, account, agent, reviewer):
    answered, unanswered = mention_on_x(x, 2)
    fetch(account)
    lost = x.add_post(x.user, "@stranger Yes", reply_to=answered)
    restore()
    pausing.resume(reviewer, account.pk)
    with refused(Code.DUPLICATE_TWEET, lost.id):
        submitted(agent, account, "Indeed", reply_to=answered)
    assert submitted(agent, account, "Indeed", reply_to=unanswered).state == "pending"
    second = writing.create(agent, account, Content(Content.of("And also").parts, reply_to=answered))
    assert review.approve(reviewer, second.pk, allow_repeat=True).state == "scheduled"


def test_of_two_saved_answers_the_older_goes_on(sandbox, agent, make_agent):
    mention, other = mentioned(sandbox), make_agent("other")
    first = writing.create(agent, sandbox, reply("Yes", mention))
    second = writing.create(other, sandbox, reply("Indeed", mention))
    assert "already answers" not in " ".join(describing.describe(first)["warnings"])
    with refused(Code.DUPLICATE_TWEET, "not submitted yet"):
        review.submit(other, second.pk)
    assert review.submit(agent, first.pk).state == "pending"


def test_staff_may_allow_a_second_answer_and_both_go_out(sandbox, agent, reviewer):
    mention = mentioned(sandbox)
    first = submitted(agent, sandbox, "Yes", reply_to=mention.post_id)
    second = writing.create(agent, sandbox, reply("And also", mention))
    review.approve(reviewer, second.pk, allow_repeat=True)
    review.approve(reviewer, first.pk)
    work()
    assert Draft.objects.filter(state="published").count() == 2


def test_two_agents_at_the_same_moment_make_one_answer(transactional_db, sandbox, make_agent):
    post_id = mentioned(sandbox).post_id
    agents = [make_agent(name) for name in ("one", "two", "three")]
    results = together(
        *(
            lambda each=each: submitted(each, sandbox, f"From {each.name}", reply_to=post_id)
            for each in agents
        )
    )
    assert [each.code for each in results if isinstance(each, PostdeskError)] == [Code.DUPLICATE_TWEET] * 2
    assert Draft.objects.count() == 1


@pytest.mark.parametrize(
    ("theirs", "allowed"),
    [
        ("direct", {"direct"}),
        ("private", {"private", "direct"}),
        ("unlisted", {"", "unlisted", "private", "direct"}),
    ],
)
@pytest.mark.parametrize("forgotten", [SeenPost, InboxMention])
def test_a_private_mention_gets_no_wider_reply(db, agent, theirs, allowed, forgotten):
    account = creation.create_sandbox(system("tests"), network="mastodon")
    mention = mentioned(account, visibility=theirs)
    forgotten.objects.all().delete()  # either record is enough
    for ours in ("", "unlisted", "private", "direct"):
        if ours in allowed:
            draft = writing.create(agent, account, reply("Yes", mention, visibility=ours), submit=True)
            review.cancel(agent, draft.pk)
        else:
            with refused(Code.INVALID_INPUT, f"Set its visibility to “{theirs}”"):
                writing.create(agent, account, reply("Yes", mention, visibility=ours), submit=True)


def test_nor_does_it_get_one_as_a_follow_up_to_its_answer(db, agent):
    account = creation.create_sandbox(system("tests"), network="mastodon")
    mention = mentioned(account, visibility="direct")
    answer = submitted(agent, account, "Yes", reply_to=mention.post_id, visibility="direct")
    with refused(Code.INVALID_INPUT, "Set its visibility to “direct”"):
        follow(agent, answer, "And your code is 1234")
    assert follow(agent, answer, "And your code is 1234", visibility="direct").state == "pending"
