import pytest

from social.contract.content import Content, PartContent, Poll
from social.contract.errors import Code
from social.workflow.delivery import settling
from social.workflow.drafts import preflight, review, writing
from social.workflow.manage import pausing
from tests.support import media_files
from tests.support.drafts import alert_kinds, fresh, refused, run_for, submitted, texts_on
from tests.support.fake_mastodon import Answer, Drop, Late, answers
from tests.support.mastodon import CREATE, SOURCE, TIMELINE
from tests.support.media import stored
from tests.support.worker import work
from tests.workflow.restore.test_timeline_check import restore

pytestmark = pytest.mark.usefixtures("clock")

ALL_LOOKS = 200
AWKWARD = (
    "Q&A <today>\n\n\nwith @Ann@social.example and @bo@far.example: https://example.com/a?b=1&c=2 #tea 🧑‍🔧"
)


@pytest.mark.parametrize(
    "fault",
    [
        Drop(stored=True),
        answers.BAD_GATEWAY.after_storing(),
        Answer(200, "<p>Hi", stored=True),
        Late(100, Drop()),
    ],
)
def test_a_post_stored_without_a_word_is_adopted_and_its_thread_goes_on(
    agent, account, mastodon, clock, fault
):
    mastodon.honours_key = False
    mastodon.add_user("ann")
    mastodon.add_user("bo@far.example")
    mastodon.fail(*CREATE, fault, after=1)
    draft = submitted(agent, account, "One", AWKWARD, "Three", content_warning="Tea", visibility="private")
    run_for(clock, ALL_LOOKS)
    assert (fresh(draft).state, len(mastodon.calls(*CREATE)), alert_kinds()) == ("published", 3, [])
    assert [part.tweet_id for part in fresh(draft).parts.all()] == [post.id for post in mastodon.posts]
    assert mastodon.calls(*SOURCE)


def test_media_and_polls_are_recognised_whatever_the_servers_clock(agent, account, mastodon, clock):
    mastodon.clock_offset = -900
    mastodon.fail(*CREATE, Drop(stored=True), times=2)
    parts = (
        PartContent("", (stored(account, media_files.png()),)),
        PartContent("?", poll=Poll(("A", "B"), 90)),
    )
    draft = writing.create(agent, account, Content(parts), submit=True)
    run_for(clock, 2 * ALL_LOOKS)
    assert (fresh(draft).state, len(mastodon.posts)) == ("published", 2)


def test_without_sources_the_text_is_read_from_the_html(agent, account, mastodon, clock):
    mastodon.add_user("bo@far.example")
    mastodon.missing.add(SOURCE[1])
    mastodon.fail(*CREATE, Drop(stored=True))
    draft = submitted(agent, account, AWKWARD.replace("@Ann@social.example", "us").replace("@bo", "@Bo"))
    run_for(clock, ALL_LOOKS)
    assert fresh(draft).state == "published"


def test_a_busy_timeline_is_paged_through_with_few_requests(agent, account, mastodon, clock):
    mastodon.fail(*CREATE, Drop(stored=True))
    draft = submitted(agent, account, "Ours")
    work()
    for number in range(110):
        mastodon.add_post(mastodon.user, f"Other {number}")
    mastodon.add_post(mastodon.user, "", repost_of=mastodon.posts[0].id)
    run_for(clock, ALL_LOOKS)
    assert fresh(draft).parts.get().tweet_id == mastodon.posts[0].id
    assert len(mastodon.requests) < 10


@pytest.mark.parametrize("other", [{"spoiler_text": "Coffee"}, {"visibility": "direct"}], ids=str)
def test_a_post_that_differs_is_left_to_staff(agent, account, mastodon, clock, other):
    part = PartContent("Which, @bo@far.example? https://example.com/a", poll=Poll(("A", "B"), 60))
    mastodon.fail(*CREATE, Drop())
    draft = writing.create(agent, account, Content((part,), content_warning="Tea"), submit=True)
    work()
    same = {"text": part.text, "spoiler_text": "Tea", "poll": {"options": ["A", "B"], "expires_in": 3600}}
    lookalike = mastodon.add_post(mastodon.user, **same | other)
    run_for(clock, ALL_LOOKS)
    assert (fresh(draft).state, lookalike.id in fresh(draft).reason) == ("unconfirmed", True)
    twin = mastodon.add_post(mastodon.user, **same)
    settling.look(draft.pk, fresh(draft).looks, extra=True)
    assert fresh(draft).parts.get().tweet_id == twin.id


def test_the_same_picture_in_another_upload_is_left_to_staff(agent, reviewer, account, mastodon, clock):
    mastodon.fail(*CREATE, Drop(stored=True))
    part = PartContent("Look", (stored(account, media_files.png()),))
    draft = writing.create(agent, account, Content((part,)), submit=True)
    work()
    mastodon.posts[0].media[0].id = "77"
    run_for(clock, ALL_LOOKS)
    assert fresh(draft).state == "unconfirmed"
    assert settling.mark_published(reviewer, draft.pk, mastodon.posts[0].url).state == "published"


def test_a_quote_is_adopted_only_once_the_server_names_the_quoted_post(
    agent, reviewer, account, mastodon, clock
):
    far = mastodon.add_post(mastodon.add_user("bo@far.example"), "Far")
    mastodon.fail(*CREATE, Drop(stored=True))
    draft = review.approve(reviewer, submitted(agent, account, "So true", quote_of=far.id).pk)
    run_for(clock, ALL_LOOKS)
    assert "keeps looking" in fresh(draft).reason
    far.author.domain = ""  # which in the fake accepts the quote
    run_for(clock, ALL_LOOKS)
    assert fresh(draft).state == "published"


@pytest.mark.usefixtures("either_way")
def test_what_is_not_found_is_never_sent_again_by_itself(agent, account, mastodon, clock):
    type(account).objects.update(send_once_more=True)
    mastodon.fail(*CREATE, Drop())
    draft = submitted(agent, account, "One")
    run_for(clock, 3600)
    assert (fresh(draft).state, len(mastodon.calls(*CREATE))) == ("unconfirmed", 1)
    assert alert_kinds() == ["unconfirmed"]


@pytest.mark.parametrize("repeat_fails", [False, True])
def test_the_key_stops_a_second_post_when_staff_send_again_too_soon(
    agent, reviewer, account, mastodon, clock, repeat_fails
):
    mastodon.repeat_fails = repeat_fails
    mastodon.fail(*CREATE, Late(ALL_LOOKS + 20, Drop()))
    draft = submitted(agent, account, "One")
    run_for(clock, ALL_LOOKS)
    settling.send_again(reviewer, draft.pk)
    run_for(clock, ALL_LOOKS)
    assert (fresh(draft).state, len(mastodon.calls(*CREATE)), texts_on(mastodon)) == ("published", 2, ["One"])


def test_a_look_that_cannot_read_a_source_does_not_count(agent, account, mastodon, clock):
    mastodon.fail(*CREATE, Drop(stored=True))
    mastodon.fail(*SOURCE, answers.UNAVAILABLE, times=2)
    draft = submitted(agent, account, "One")
    run_for(clock, ALL_LOOKS)
    assert (fresh(draft).state, len(mastodon.calls(*SOURCE))) == ("published", 3)
    assert len(mastodon.calls(*TIMELINE)) >= 3


def test_a_post_that_the_spam_filter_dropped_is_not_called_published(agent, account, mastodon, clock):
    mastodon.add_user("ann")
    mastodon.drops_spam = True
    draft = submitted(agent, account, "@ann Buy tea")
    run_for(clock, ALL_LOOKS)
    assert (fresh(draft).state, alert_kinds()) == ("unconfirmed", ["unconfirmed"])


def test_a_restored_database_does_not_repeat_what_went_out(agent, reviewer, account, mastodon):
    drafts = [
        submitted(agent, account, text, content_warning="Tea") for text in (AWKWARD, "Narrowed", "Waiting")
    ]
    mastodon.add_post(mastodon.user, AWKWARD, spoiler_text="Tea")
    mastodon.add_post(mastodon.user, "Narrowed", spoiler_text="Tea", visibility="unlisted")
    restore()
    pausing.resume(reviewer, account.pk)
    work()
    assert [fresh(draft).state for draft in drafts] == ["published", "unconfirmed", "published"]
    assert texts_on(mastodon) == [AWKWARD, "Narrowed", "Waiting"]


def test_after_a_restore_a_repeat_is_known_though_its_mention_lost_the_server(
    agent, reviewer, account, mastodon
):
    mastodon.add_user("ann")
    for text in (*map(str, range(20)), "Thanks, @ann@social.example"):  # too many to read as they were typed
        mastodon.add_post(mastodon.user, text)
    restore()
    pausing.resume(reviewer, account.pk)
    account.server = f"https://{mastodon.domain}"  # the name that it goes by; the preflight makes no call
    with refused(Code.DUPLICATE_TWEET, "found on the timeline"):
        preflight.check(agent, account, Content.of("Thanks, @ann@social.example")).require()
