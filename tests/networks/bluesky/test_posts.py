"""What is stored on the real server, and that it is what was approved."""

import base64
import hashlib
from dataclasses import replace

import pytest

from social.contract.content import Content, PartContent
from social.contract.errors import Code
from social.contract.states import State
from social.models import AuditLog, Draft, MediaFile, Result
from social.workflow.core import locks
from social.workflow.delivery import immediate
from social.workflow.drafts import composing, forecasts, link_cards, review, storage, writing
from social.workflow.drafts.composing import Composition, Step
from social.workflow.imports import saving
from social.workflow.results import fetching
from tests.support import media_files
from tests.support.bluesky.proxy import drop_before, refuse
from tests.support.drafts import fresh, later, refused, run_for, submitted
from tests.support.file_site import serving
from tests.support.mcp import McpAgent
from tests.support.media import stored
from tests.support.worker import work

PAGE = (
    '<title>Tab</title><meta property="og:title" content="Tea &amp; cake"><meta name=og:image content=a.png>'
)


@pytest.fixture
def send(bluesky, agent, owner):
    """Posts one part now, and gives its record."""

    def post(text, *media, **options):
        immediate.post_now(agent, bluesky, Content((PartContent(text, media),), **options))
        return owner.records()[-1]["value"]

    return post


@pytest.fixture
def link(tmp_path):
    (tmp_path / "tea.html").write_text(PAGE)
    (tmp_path / "a.png").write_bytes(media_files.png())
    with serving(tmp_path) as url:
        yield f"{url}/tea.html"


def facets(record):
    def value(feature):
        return feature.get("uri") or feature.get("did") or feature["tag"]

    return [
        (each["index"]["byteStart"], each["index"]["byteEnd"], value(each["features"][0]))
        for each in record.get("facets", ())
    ]


def test_facets_and_language(send):
    record = send("😀 #tea https://example.com", language="en")
    assert facets(record) == [(5, 9, "tea"), (10, 29, "https://example.com")]
    assert (record["text"], record["langs"]) == ("😀 #tea https://example.com", ["en"])


def test_the_server_agrees_with_our_count(send):
    long_link, family = "https://example.com/" + "a" * 60, "👨‍👩‍👧‍👦"
    assert facets(send(f"{'a' * 250} {long_link}")) == [(251, 278, long_link)]
    assert send(family * 120)["text"] == family * 120
    assert send("🇫🇷" * 100 + "e\u0301" * 100 + "क्षि" * 100)
    with refused(Code.TWEET_TOO_LONG, "7,500 bytes"):
        send(family * 300)


def test_a_thread_under_a_strangers_reply_keeps_their_root(bluesky, appview, agent, reviewer, owner):
    handle, did = appview.stranger("ann")
    root = appview.post_by(did, "Root")
    parent = appview.post_by(did, "Reply", reply={"root": root, "parent": root})
    link = f"https://bsky.app/profile/{handle}/post/{parent['uri'][-13:]}"
    draft = submitted(agent, bluesky, "One", "Two", reply_to=link)
    assert (draft.state, draft.reply_to) == (State.PENDING, parent["uri"])
    review.approve(reviewer, draft.pk)
    work()
    one, two = owner.records()
    assert one["value"]["reply"] == {"root": root, "parent": parent}
    assert two["value"]["reply"] == {"root": root, "parent": {"uri": one["uri"], "cid": one["cid"]}}


def test_a_link_to_a_strangers_post_waits_and_a_reply_to_ones_own_does_not(bluesky, agent, owner):
    linking = submitted(agent, bluesky, "See https://BSKY.app/profile/ann.test/%70ost/3kabc?x=1")
    own = owner.post("From the app").rpartition("/")[2]
    reply = submitted(agent, bluesky, "More", reply_to=f"https://bsky.app/profile/{owner.handle}/post/{own}")
    assert (linking.state, reply.state) == (State.PENDING, State.SCHEDULED)


def test_no_reply_goes_to_a_closed_or_deleted_post(bluesky, appview, agent, reviewer, owner):
    closed, gone = appview.post_by(appview.stranger("ann")[1], "Closed")["uri"], owner.post("Gone")
    appview.shown[closed] = {"viewer": {"replyDisabled": True}}
    drafts = [submitted(agent, bluesky, "Hi", reply_to=each) for each in (closed, gone)]
    review.approve(reviewer, drafts[0].pk)
    owner.clear()
    work()
    assert [fresh(each).error_code for each in drafts] == [Code.PERMISSION_DENIED, Code.NOT_FOUND]
    assert owner.texts() == []


def test_a_sensitive_quote_with_a_picture(bluesky, agent, reviewer, owner):
    quoted = owner.post("Quoted")
    part = PartContent("Look", (stored(bluesky, media_files.png(), "A square"),))
    draft = writing.create(agent, bluesky, Content((part,), quote_of=quoted, sensitive=True), submit=True)
    review.approve(reviewer, draft.pk)
    work()
    record = owner.records()[-1]["value"]
    [image] = record["embed"]["media"]["images"]
    assert record["embed"]["record"]["record"]["uri"] == quoted
    assert (image["alt"], image["aspectRatio"]) == ("A square", {"width": 96, "height": 64})
    assert record["labels"]["values"] == [{"val": "graphic-media"}]


def test_a_3_mb_photo_posts_as_the_copy_that_was_approved(bluesky, agent, owner):
    data = media_files.jpeg(size=(1500, 1100), noise=True, quality=100)
    assert 3_000_000 < len(data) < 5_000_000
    photo = stored(bluesky, data, "Noise")
    draft = writing.create(agent, bluesky, Content((PartContent("Photo", (photo,)),)), submit=True)
    approved = draft.approved_content["parts"][0]["media"][0]["sha256"]
    work()
    [image] = owner.records()[0]["value"]["embed"]["images"]
    sent = owner.blob(image["image"])
    assert len(sent) <= 2_000_000
    assert hashlib.sha256(sent).hexdigest() == approved != photo.sha256
    assert MediaFile.objects.filter(pk=photo.sha256).exists()


def test_an_agent_uploads_one_picture_with_two_alt_texts(bluesky, owner):
    bot, data = McpAgent(), base64.b64encode(media_files.png(seed=3)).decode()
    ids = [bot.data("add_media", data_base64=data, alt_text=alt)["media_id"] for alt in ("One", "Two")]
    bot.data("create_draft", text="Look", media_ids=ids, submit=True)
    work()
    assert [image["alt"] for image in owner.records()[0]["value"]["embed"]["images"]] == ["One", "Two"]


def test_a_picture_that_died_with_its_post_is_uploaded_again(send, bluesky, owner, proxy):
    picture = stored(bluesky, media_files.png(seed=7))
    send("One", picture)
    owner.clear()
    assert send("Two", picture)["embed"]["images"]
    assert len(proxy.named("uploadBlob")) == 2


def test_a_video_goes_through_the_video_service(send, bluesky, owner, appview):
    video = stored(bluesky, media_files.playable_mp4(), "A clip")
    embed = send("Watch", video)["embed"]
    assert (embed["$type"], embed["alt"]) == ("app.bsky.embed.video", "A clip")
    assert appview.videos == [owner.blob(embed["video"])]
    appview.video_error = "Too long"
    with refused(Code.MEDIA_UPLOAD_ERROR, "Too long"):
        send("Again", replace(video, alt_text=""))


def test_an_animated_gif_is_refused_while_writing(send, bluesky):
    with refused(Code.INVALID_INPUT, "MP4"):
        send("Watch", stored(bluesky, media_files.animated_gif()))


def test_the_card_and_the_mention_that_were_approved_are_sent(bluesky, agent, appview, owner, link, tmp_path):
    handle, did = appview.stranger("ann")
    draft = submitted(agent, bluesky, f"@{handle} @nobody.test {link}")
    assert "knows no @nobody.test" in " ".join(
        forecasts.dry_run(agent, bluesky, storage.load(draft)).warnings
    )
    assert appview.stranger("ann") != (handle, did)
    (tmp_path / "tea.html").write_text("<title>Something else</title>")
    assert writing.edit(agent, draft.pk, Content.of(draft.parts.get().text)).state == State.SCHEDULED
    work()
    record = owner.records()[0]["value"]
    card = record["embed"]["external"]
    assert [value for _, _, value in facets(record)] == [did, link]
    assert (card["uri"], card["title"]) == (link, "Tea & cake")
    assert hashlib.sha256(owner.blob(card["thumb"])).hexdigest() == draft.parts.get().card_image_id


def test_another_card_is_not_what_was_approved(bluesky, agent, owner, link):
    draft = submitted(agent, bluesky, link)
    draft.parts.update(card={"url": link, "title": "Other", "description": ""})
    work()
    assert (fresh(draft).state, owner.texts()) == (State.FAILED, [])


def test_a_card_never_fails_the_post(send, link, tmp_path, proxy):
    assert "embed" not in send(f"{link}.missing")
    proxy.fail("uploadBlob", refuse(400, "InvalidRequest"))
    assert "thumb" not in send(f"One {link}")["embed"]["external"]
    assert AuditLog.objects.filter(note__contains="goes without its picture").exists()
    (tmp_path / "a.png").write_text("No picture")
    assert "thumb" not in send(f"Two {link}")["embed"]["external"]


def test_a_private_link_is_not_fetched(bluesky, agent, link, settings):
    settings.POSTDESK_ALLOW_PRIVATE_URLS = False
    assert writing.create(agent, bluesky, Content.of(link)).parts.get().card is None


def test_a_dry_run_asks_nobody(bluesky, agent, proxy, link, monkeypatch):
    monkeypatch.setattr(link_cards, "fetch", lambda *args: pytest.fail("It fetched the link."))
    content = replace(
        Content.of(f"@ann.test {link}"), reply_to="https://bsky.app/profile/ann.test/post/3kabc"
    )
    assert forecasts.dry_run(agent, bluesky, content).lengths
    assert not proxy.requests


def test_a_mention_that_could_not_be_looked_up_is_not_dropped(bluesky, agent, proxy, owner):
    proxy.fail("resolveHandle", drop_before, drop_before)
    content = Content.of(f"Hello @{owner.handle}")
    draft = writing.create(agent, bluesky, content)
    with refused(Code.INVALID_INPUT, "could not be looked up"):
        review.submit(agent, draft.pk)
    writing.edit(agent, draft.pk, content)
    assert review.submit(agent, draft.pk).state == State.SCHEDULED


def test_the_composer_and_import_look_up_outside_the_lock(bluesky, administrator, owner, link, monkeypatch):
    fetch, held = link_cards.fetch, []
    monkeypatch.setattr(link_cards, "fetch", lambda *args: held.append(locks.is_held()) or fetch(*args))
    typed = Composition(Content.of(f"@{owner.handle} {link}"))
    draft = composing.create(administrator, bluesky, typed, Step.SUBMIT, "form")
    assert not typed.changes(draft)
    composing.update(administrator, draft.pk, Composition(Content.of(f"@{owner.handle} {link}?2")), Step.SAVE)
    saving.import_file(administrator, f"text\nHi @{owner.handle} {link}".encode(), "plan.csv", owner.handle)
    parts = [each.parts.get() for each in Draft.objects.all()]
    assert [(part.card["title"], part.mentions) for part in parts] == [
        ("Tea & cake", [[owner.handle, owner.did]])
    ] * 2
    assert held == [False] * 3


def test_results_tell_a_deleted_post_from_a_counted_one(bluesky, agent, appview, owner, clock):
    draft = immediate.post_now(agent, bluesky, Content.of("Counted", "Deleted"))
    counted, deleted = draft.parts.all()
    appview.shown[counted.tweet_id] = {"likeCount": 3, "replyCount": 1}
    owner.delete(deleted.tweet_id)
    run_for(clock, 300)
    fetched = fetching.fetch_now(agent, bluesky, later(days=-1), None)
    result = Result.objects.get(part=counted)
    assert (fetched.updated, fetched.deleted, result.likes, result.replies) == (1, 1, 3, 1)
