from django.urls import reverse

from social.models import Alert

TEST = "/admin/social/alert/test/"


def test_a_test_alert_is_delivered_at_once(owner, settings, mailoutbox):
    settings.POSTDESK_EMAIL_ENABLED, settings.POSTDESK_ALERT_EMAILS = True, ["desk@example.com"]
    said = owner.press(TEST)
    assert ("sent by email" in said, "Delivered" in said) == (True, True)
    assert [mail.subject for mail in mailoutbox] == ["[Postdesk] Test alert"]


def test_a_failed_delivery_shows_its_error_but_not_the_webhook_s_address(owner, settings, x):
    settings.POSTDESK_ALERT_WEBHOOK = f"{x.url}/secret-path"
    owner.press(TEST)
    page = owner.get(reverse("admin:social_alert_changelist")).text
    assert "Check POSTDESK_ALERT_WEBHOOK" in page
    assert "secret-path" not in page


def test_with_no_channel_the_button_says_what_to_set(owner):
    assert "nowhere to go" in owner.press(TEST)
    assert not Alert.objects.exists()


def test_an_alert_is_read_only_and_its_text_stays_text(owner):
    alert = Alert.objects.create(kind="held", cause="1", title="<b>Held", body="<i>Why", path="/admin/")
    path = reverse("admin:social_alert_change", args=[alert.pk])
    page = owner.get(path).text
    assert ("&lt;i&gt;Why" in page, "<b>Held" in page) == (True, False)
    assert owner.post(path).status_code == 403
