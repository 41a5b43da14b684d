import re

import pytest
import responses
from playwright.sync_api import expect

from social.models import Agent, AlertChannel
from social.workflow.install import examples

pytestmark = pytest.mark.slow


def test_a_channel_is_added_tested_and_removed_on_a_phone(open_page, administrator, settings):
    settings.POSTDESK_ALLOW_PRIVATE_URLS = True
    examples.create_if_unconfigured()
    page = open_page(administrator, width=390)
    page.get_by_role("link", name="Choose where alerts go").click()
    page.get_by_label("Name (optional)").fill("<b>Desk")
    for address, said in (
        ("syslog://marked", "was not added"),
        ("ntfy://127.0.0.1:1/marked", "Added ntfy (<b>"),
    ):
        page.get_by_label("Address", exact=True).fill(address)
        page.get_by_role("button", name="Add channel").click()
        expect(page.get_by_text(said)).to_be_visible()
        assert "marked" not in page.content()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    with responses.RequestsMock() as wire:
        wire.post("http://127.0.0.1:1/", json={})
        page.get_by_role("button", name="Send a test alert").click()
        expect(page.get_by_text("The test alert was sent by ntfy (<b>Desk)")).to_be_visible()
    page.get_by_role("link", name="Where alerts go").click()
    page.get_by_role("button", name=re.compile("^Remove")).click()
    expect(page.get_by_text("No channel yet")).to_be_visible()
    assert not AlertChannel.objects.exists()


def test_the_set_up_list_goes_once_mail_has_somewhere_to_go(open_page, administrator, account, settings):
    settings.POSTDESK_EMAIL_ENABLED = True
    Agent.objects.create(name="writer")
    page = open_page(administrator)
    expect(page.locator(".steps .done")).to_have_count(2)
    expect(page.get_by_text("mail goes nowhere")).to_be_visible()
    page.get_by_role("link", name="Choose where alerts go").click()
    page.get_by_label("Your email address").fill("desk@example.com")
    page.get_by_role("button", name="Save my address").click()
    expect(page.get_by_text("Mail goes to desk@example.com")).to_be_visible()
    page.goto("/admin/")
    expect(page.get_by_text("Going out next")).to_be_visible()
    expect(page.get_by_text("Next steps")).to_have_count(0)
