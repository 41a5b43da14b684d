import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from playwright.sync_api import expect

from social.contract.content import Content
from social.models import Draft
from social.workflow.drafts import review, writing
from social.workflow.media import library
from tests.admin.composer.forms import ADD, edit_url
from tests.support import media_files as files
from tests.support.drafts import CREATE, fresh, submitted
from tests.support.fake_x import answers
from tests.support.worker import work

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("browser", "sandbox")]

HAND_OVER = """(target, [how, name, bytes]) => {
    const data = new DataTransfer();
    data.items.add(new File([new Uint8Array(bytes)], name));
    const usual = {bubbles: true, cancelable: true};
    target.dispatchEvent(how === "paste"
        ? new ClipboardEvent(how, {...usual, clipboardData: data})
        : new DragEvent(how, {...usual, dataTransfer: data}));
}"""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def save(page):
    with page.expect_navigation(url=re.compile("/change/$")):
        press(page, "Save draft")


def texts(draft):
    return [part.text for part in draft.content().parts]


def test_a_thread_is_typed_split_reordered_and_saved(open_page, author):
    page = open_page(author, ADD)
    first, second = "A" * 200 + ".", "B" * 100 + "."
    page.get_by_label("Text of part 1").fill(f"{first} {second}")
    expect(page.locator(".part-count")).to_have_text("303 / 280")
    expect(page.locator("#preview mark")).to_have_text("B" * 22 + ".")
    press(page, "Split into thread")
    expect(page.locator("#preview .post-text")).to_have_text([first, second])

    page.keyboard.press("Control+Enter")
    page.keyboard.type("See example.com")
    page.keyboard.press("Alt+ArrowUp")
    page.keyboard.press("Alt+ArrowUp")
    page.keyboard.type(" now")
    expect(page.locator("#outlook")).to_contain_text("$0.23")
    press(page, "Remove part")
    press(page, "Undo")
    press(page, "Split a long text…")
    page.get_by_label("Text", exact=True).fill("Four\n---\nFive")
    press(page, "Split")
    expect(page.locator(".part")).to_have_count(5)
    page.set_viewport_size({"width": 1280, "height": 600})
    page.get_by_label("Text of part 5").press_sequentially("!")
    expect(page.locator("#preview").get_by_text("Five!")).to_be_in_viewport()
    press(page, "Poll")
    for key in ("Y", "Tab", "N", "Enter"):
        page.keyboard.press(key)
    save(page)
    assert texts(Draft.objects.get()) == ["See example.com now", first, second, "Four", "Five!"]
    assert Draft.objects.get().content().parts[4].poll.options == ("Y", "N")


def test_files_are_pasted_dropped_chosen_and_picked_and_move_with_their_part(open_page, author, sandbox):
    library.add_upload(author, sandbox, SimpleUploadedFile("a.gif", files.animated_gif()))
    page = open_page(author, ADD)
    text = page.get_by_label("Text of part 1")
    text.evaluate(HAND_OVER, ["paste", "pasted.png", list(files.png(1))])
    text.evaluate(HAND_OVER, ["drop", "dropped.png", list(files.png(2))])
    with page.expect_file_chooser() as chooser:
        press(page, "Attach")
    chooser.value.set_files({"name": "a.gif", "mimeType": "image/gif", "buffer": files.animated_gif()})
    expect(page.locator(".part-notes .error")).to_contain_text("a.gif was not attached. A post takes up to 4")
    page.get_by_label("Alt text of dropped.png").fill("A harbour")
    expect(page.locator("#preview .post-alt")).to_contain_text("A harbour")

    press(page, "+ Add to thread")
    press(page, "Library")
    press(page, "a.gif")
    expect(page.locator(".attached")).to_have_count(3)
    press(page, "Move up")
    save(page)
    media = [
        [(item.kind, item.alt_text) for item in part.media] for part in Draft.objects.get().content().parts
    ]
    assert media == [[("gif", "")], [("image", ""), ("image", "A harbour")]]


def test_a_late_answer_about_older_text_is_dropped(open_page, author):
    page, held = open_page(author, ADD), []
    page.route(
        "**/check/",
        lambda route: held.append(route) if b"Older" in route.request.post_data_buffer else route.continue_(),
    )
    with page.expect_request(lambda request: b"Older" in (request.post_data_buffer or b"")):
        page.get_by_label("Text of part 1").fill("Older")
    page.get_by_label("Text of part 1").fill("The newer")
    expect(page.locator("#preview .post-text")).to_have_text("The newer")
    with page.expect_event("requestfinished"):
        held[0].continue_()
    page.wait_for_timeout(200)
    assert page.locator("#preview .post-text").inner_text() == "The newer"


def test_a_half_typed_time_is_not_sent_as_no_time(open_page, author):
    page = open_page(author, ADD)
    page.get_by_label("Text of part 1").fill("Later, please")
    page.get_by_label("When").press_sequentially("0102")
    press(page, "Submit")
    expect(page.locator("#toast")).to_contain_text("The time is not complete")
    assert not Draft.objects.exists()


def test_a_conflict_shows_what_differs_even_after_a_reload(open_page, author, reviewer, sandbox):
    draft = writing.create(author, sandbox, Content.of("Start"))
    page = open_page(reviewer, edit_url(draft))
    writing.edit(author, draft.pk, Content.of("Theirs"))
    page.get_by_label("Text of part 1").fill("\nMine")
    expect(page.locator("#outlook")).to_contain_text("Someone else has just changed")
    press(page, "Save draft")
    expect(page.locator(".composer-conflict .post-text")).to_have_text(["Theirs", "Mine"])
    expect(page.locator("#autosaved")).to_contain_text("Autosaved at")
    page.reload()
    expect(page.locator(".differences dd > *")).to_have_text(["Theirs", "Mine"])
    save(page)
    assert [texts(each) for each in Draft.objects.order_by("pk")] == [["\nMine"], ["Theirs"]]


def test_a_rejected_draft_shows_its_note_and_is_saved_half_mended(open_page, author, reviewer, sandbox):
    draft = submitted(author, sandbox, "Hm", sensitive=True)
    review.reject(reviewer, draft.pk, "Ask a question")
    page = open_page(author, edit_url(draft))
    expect(page.get_by_text("Ask a question")).to_be_in_viewport()
    press(page, "Poll")
    page.keyboard.type("Tea")
    page.get_by_label("When").fill("2020-01-01T09:00")
    save(page)
    expect(page.get_by_text("It cannot be submitted yet. Give the poll 2 to 4")).to_be_visible()
    with page.expect_navigation():
        press(page, "Submit")
    assert (fresh(draft).state, fresh(draft).content().parts[0].poll.options) == ("draft", ("Tea",))


def test_a_failed_draft_saved_with_a_new_time_stays_failed(open_page, reviewer, account, x):
    x.fail(*CREATE, answers.DUPLICATE)
    draft = submitted(reviewer, account, "Hello")
    work()
    page = open_page(reviewer, edit_url(draft))
    page.get_by_label("When").fill("2099-01-01T09:00")
    save(page)
    expect(page.get_by_text("It is still failed")).to_be_visible()
    assert (fresh(draft).state, fresh(draft).scheduled_for.year) == ("failed", 2099)


def test_on_a_phone_the_buttons_are_always_in_reach(open_page, reviewer, sandbox):
    draft = writing.create(reviewer, sandbox, Content.of(*(f"Part {number}" for number in range(12))))
    page = open_page(reviewer, edit_url(draft), width=360, height=640, is_mobile=True, has_touch=True)
    for number in (1, 6, 12):
        page.get_by_label(f"Text of part {number}", exact=True).tap()
        for name in ("Save draft", "Submit", "Publish now", "Approve and schedule"):
            expect(page.get_by_role("button", name=name)).to_be_in_viewport(ratio=1)
    expect(page.locator("#gist").get_by_text("Submit sends it at once · $0.18")).to_be_in_viewport()
    page.evaluate("scrollTo(0, document.documentElement.scrollHeight)")
    cost, bar = (page.locator(each).bounding_box() for each in (".composer-cost", ".composer-buttons"))
    assert cost["y"] + cost["height"] <= bar["y"]


def test_a_quote_is_turned_into_a_link(open_page, author, account):
    page = open_page(author, ADD)
    page.get_by_label("Post as").select_option(str(account.pk))
    text, quote = page.get_by_label("Text of part 1"), page.locator("[name=quote_of]")
    text.fill("Well put")
    page.get_by_text("Reply, quote and labels").click()
    quote.fill("https://x.com/someone/status/55?s=20")
    press(page, "Use a link instead")
    expect(page.locator("#outlook")).not_to_contain_text("self-serve")
    press(page, "Undo")
    expect(text).to_have_value("Well put")
    expect(page.locator("#quote-to-link")).to_be_visible()
    press(page, "Use a link instead")
    save(page)
    assert Draft.objects.get().content() == Content.of("Well put https://x.com/i/status/55")
