import hashlib

import pytest

from social.contract.actors import system
from social.contract.content import Content, PartContent, Poll
from social.contract.errors import Code
from social.models import AuditLog, SeenPost
from social.workflow.accounts import server_limits
from social.workflow.action_requests import deleting, reposting, requesting
from social.workflow.core import addresses
from social.workflow.drafts import review, writing
from social.workflow.worker import upkeep
from tests.support import media_files
from tests.support.drafts import fresh, refused, run_for, submitted, texts_on
from tests.support.fake_mastodon import FakeMastodon, answers
from tests.support.mastodon import CREATE, UPLOAD, connected
from tests.support.media import stored
from tests.support.worker import work

pytestmark = pytest.mark.usefixtures("clock")


def posted(actor, account, *parts, **options):
    draft = writing.create(actor, account, Content(parts, **options), submit=True)
    work()
    return fresh(draft)


def test_every_part_of_a_thread_has_the_options_and_its_own_key(agent, account, mastodon):
    options = {"content_warning": "Tea", "visibility": "unlisted", "language": "de"}
    draft = posted(
        agent, account, PartContent("One"), PartContent("Two", poll=Poll(("A", "B"), 60)), **options
    )
    first, second = mastodon.posts
    assert (draft.state, second.reply_to) == ("published", first.id)
    assert {(p.spoiler_text, p.visibility, p.language) for p in mastodon.posts} == {("Tea", "unlisted", "de")}
    assert second.poll == {"options": ["A", "B"], "expires_in": 3600}
    assert len({call.headers["Idempotency-Key"] for call in mastodon.calls(*CREATE)} - {None}) == 2
    assert addresses.tweet_url(account, draft.pk, first.id) == first.url
    assert not account.charges.exclude(usd=0).exists()


def test_the_users_own_default_does_not_decide_who_sees_a_post(agent, account, mastodon):
    mastodon.user.default_visibility = "private"
    posted(agent, account, PartContent("For all"))
    assert mastodon.posts[0].visibility == "public"


def test_the_warning_counts_towards_the_limit_and_needs_a_text(agent, account):
    with refused(Code.TWEET_TOO_LONG, "505 of 500"):
        submitted(agent, account, "a" * 495, content_warning="b" * 10)
    assert posted(agent, account, PartContent("a" * 490), content_warning="b" * 10).state == "published"
    with refused(Code.INVALID_INPUT, "content warning as the text"):
        posted(agent, account, PartContent("", (stored(account, media_files.png()),)), content_warning="Tea")


def test_the_servers_own_limits_apply_and_are_kept_up_to_date(agent, account, mastodon):
    with refused(Code.TWEET_TOO_LONG):
        submitted(agent, account, "a" * 501)
    mastodon.configuration["statuses"]["max_characters"] = 5000
    mastodon.configuration["polls"]["max_options"] = 6
    assert "social.workflow.accounts.server_limits.refresh_all" in upkeep.HOURLY
    server_limits.refresh_all()
    server_limits.refresh_all()
    assert AuditLog.objects.filter(note__contains="changed its limits").count() == 1
    assert (
        posted(agent, fresh(account), PartContent("a" * 5000, poll=Poll(tuple("abcdef")))).state
        == "published"
    )


def test_a_limit_that_was_lowered_meanwhile_fails_the_post_with_the_servers_words(agent, account, mastodon):
    mastodon.configuration["statuses"]["max_characters"] = 100
    draft = posted(agent, account, PartContent("a" * 101))
    assert (draft.state, draft.error_code) == ("failed", "tweet_too_long")
    assert "limit of 100" in draft.reason


def test_a_server_without_quotes_says_so_while_writing(agent, account, mastodon):
    own = posted(agent, account, PartContent("First")).parts.get().tweet_id
    assert posted(agent, account, PartContent("See this"), quote_of=own).state == "published"
    assert mastodon.posts[1].quote_of == own
    mastodon.api_version = 6
    server_limits.refresh(system("tests"), account)
    with refused(Code.INVALID_INPUT, "has no quotes"):
        submitted(agent, account, "And this", quote_of=own)


def test_a_file_is_uploaded_for_each_post_with_its_alt_text(reviewer, account, mastodon):
    picture = stored(account, media_files.png(), 'A "cup"\n--of 茶')
    content = Content((PartContent("One", (picture,)), PartContent("Two", (picture,))), sensitive=True)
    review.approve(reviewer, writing.create(reviewer, account, content, submit=True).pk)
    work()
    media = [each for post in mastodon.posts for each in post.media]
    assert len({each.id for each in media}) == len(mastodon.calls(*CREATE)) == 2
    assert {(each.sha256, each.description) for each in media} == {(picture.sha256, picture.alt_text)}
    assert all(post.sensitive for post in mastodon.posts)


def test_a_media_id_that_the_server_has_dropped_is_uploaded_again(agent, account, mastodon):
    def forget_the_first(request):
        if request.matches(*CREATE) and len(mastodon.calls(*UPLOAD)) == 1:
            mastodon.media.clear()

    mastodon.on_request = forget_the_first
    assert (
        posted(agent, account, PartContent("One", (stored(account, media_files.png()),))).state == "published"
    )
    assert len(mastodon.posts[0].media) == 1


@pytest.mark.parametrize(("processing", "state"), [([206, 206, 200], "published"), ([206, 422], "failed")])
def test_a_video_is_posted_once_the_server_has_processed_it(
    agent, account, mastodon, clock, processing, state
):
    mastodon.processing, data = processing, media_files.mp4(data_bytes=2_500_000)
    draft = posted(agent, account, PartContent("Watch", (stored(account, data, "A clip"),)))
    run_for(clock, 60)
    (upload,) = mastodon.media.values()
    assert (fresh(draft).state, upload.sha256) == (state, hashlib.sha256(data).hexdigest())
    assert len(mastodon.calls(*CREATE)) == (state == "published")


def test_a_video_over_the_servers_limit_is_refused_while_writing(agent, account, mastodon):
    video = stored(account, media_files.mp4(data_bytes=200_000))
    mastodon.configuration["media_attachments"]["video_size_limit"] = 150_000
    server_limits.refresh(system("tests"), account)
    with refused(Code.MEDIA_UPLOAD_ERROR, "the limit is"):
        posted(agent, account, PartContent("Watch", (video,)))


def test_a_rate_limit_is_waited_out_by_the_servers_clock(agent, account, mastodon, clock):
    mastodon.clock_offset = -3000
    mastodon.limit(*CREATE, remaining=0, reset_in=600)
    draft = posted(agent, account, PartContent("One"))
    run_for(clock, 590)
    assert (fresh(draft).state, len(mastodon.calls(*CREATE))) == ("scheduled", 1)
    run_for(clock, 20)
    assert fresh(draft).state == "published"


@pytest.mark.parametrize(
    ("answer", "cause"), [(answers.BAD_TOKEN, "credentials"), (answers.LOGIN_DISABLED, "locked")]
)
def test_a_dead_token_or_a_suspension_pauses_the_account(agent, account, mastodon, answer, cause):
    mastodon.fail(*CREATE, answer)
    draft = posted(agent, account, PartContent("One"))
    assert (draft.state, fresh(account).pause_cause, mastodon.posts) == ("held", cause, [])


def test_a_private_server_is_not_called_once_that_is_no_longer_allowed(agent, account, mastodon, settings):
    settings.POSTDESK_ALLOW_PRIVATE_URLS = False
    draft = posted(agent, account, PartContent("One"))
    assert (draft.state, mastodon.requests) == ("failed", [])
    assert "POSTDESK_ALLOW_PRIVATE_URLS" in draft.reason


def test_whatever_points_at_a_strangers_post_waits_for_review(agent, account, mastodon):
    near = mastodon.add_post(mastodon.add_user("ann"), "Near")
    far = mastodon.add_post(mastodon.add_user("bo@far.example"), "Far")
    drafts = [
        submitted(agent, account, "Reply", reply_to=near.url),
        submitted(agent, account, "Quote", quote_of=far.url),
        submitted(agent, account, f"Look ({near.url})."),
        submitted(agent, account, f"Look: {far.url.removeprefix('https://').replace('@', '%40')}"),
    ]
    assert {draft.state for draft in drafts} == {"pending"}
    own = posted(agent, account, PartContent("Ours")).parts.get().tweet_id
    assert posted(agent, account, PartContent("More"), reply_to=own).state == "published"


def test_a_link_to_another_server_is_resolved_before_review(agent, reviewer, account, mastodon):
    far = mastodon.add_post(mastodon.add_user("bo@far.example"), "Far away", known=False)
    draft = submitted(agent, account, "@bo@far.example Hello", reply_to=far.url)
    assert (draft.state, draft.reply_to) == ("pending", far.id)
    assert (SeenPost.objects.get().author_handle, SeenPost.objects.get().text) == (
        "bo@far.example",
        "Far away",
    )
    review.approve(reviewer, draft.pk)
    work()
    assert mastodon.posts[-1].reply_to == far.id
    with refused(Code.INVALID_INPUT, "cannot find https://far.example/@bo/1"):
        submitted(agent, account, "Hello?", reply_to="https://far.example/@bo/1")


def test_the_same_id_on_another_server_is_another_post(agent, account, mastodon):
    own = posted(agent, account, PartContent("Ours")).parts.get().tweet_id
    with FakeMastodon() as other:
        other.user.id = mastodon.user.id
        twin = connected(other)
        assert twin != account
        assert submitted(agent, twin, f"See {other.url}/@desk/{own}").state == "pending"


def test_boosting_and_deleting(agent, reviewer, account, mastodon):
    far = mastodon.add_post(mastodon.add_user("bo@far.example"), "Far", known=False)
    mastodon.user.default_visibility = "private"
    asked = reposting.repost(agent, account, far.url)
    assert asked.state == "pending"
    requesting.approve(reviewer, asked.pk)
    work()
    assert (mastodon.posts[-1].repost_of, mastodon.posts[-1].visibility) == (far.id, "public")
    draft = posted(agent, account, PartContent("Oops"))
    assert deleting.delete_post(agent, account, mastodon.posts[-1].url).state == "done"
    assert draft.parts.get().deleted_at
    assert "Oops" not in texts_on(mastodon)


def test_a_picture_is_made_to_fit_the_servers_limits_before_approval(agent, account, mastodon):
    mastodon.configuration["media_attachments"] |= {"image_size_limit": 60_000, "image_matrix_limit": 90_000}
    server_limits.refresh(system("tests"), account)
    picture = stored(account, media_files.png(size=(400, 400), noise=True), "Static")
    draft = posted(agent, account, PartContent("Look", (picture,)))
    (sent,), approved = mastodon.posts[0].media, draft.parts.get().attachments.get().file
    assert (sent.sha256, sent.description) == (approved.sha256, "Static")
    assert approved.width * approved.height <= 90_000
