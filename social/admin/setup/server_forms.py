"""The forms of “Connect account” for the networks other than X."""

from django import forms
from django.http import HttpRequest
from django.http.request import split_domain_port

from social.admin.acting import actor_of
from social.models import Account
from social.workflow.manage import bluesky_sign_in, mastodon_sign_in
from social.workflow.manage.connecting import Connected
from social.workflow.manage.joining import Choices

_LONGEST = 2500  # a link to anything on a server


class ReviewForm(forms.Form):
    review_mode = forms.ChoiceField(choices=Account.ReviewMode.choices)
    staff_only = forms.BooleanField(required=False)


class ServerForm(ReviewForm):
    """The workflow judges what was typed, so no field is required here."""

    optional_secret = ""  # what the user may choose to have kept

    server = forms.CharField(max_length=_LONGEST, required=False)

    def submit(self, request: HttpRequest, account: Account | None) -> Connected | str:
        """The connection, or the address at which the user consents."""
        raise NotImplementedError

    def choices(self) -> Choices:
        return Choices(self.cleaned_data["review_mode"], self.cleaned_data["staff_only"])


class BlueskyForm(ServerForm):
    optional_secret = "App password"

    handle = forms.CharField(max_length=_LONGEST, required=False)
    app_password = forms.CharField(max_length=_LONGEST, required=False)
    keep_password = forms.BooleanField(required=False)

    def submit(self, request: HttpRequest, account: Account | None) -> Connected:
        typed = self.cleaned_data
        return bluesky_sign_in.connect(
            actor_of(request),
            typed["handle"],
            typed["app_password"],
            server=typed["server"],
            keep_password=typed["keep_password"],
            choices=self.choices(),
            meant=account,
        )


class MastodonForm(ServerForm):
    def submit(self, request: HttpRequest, account: Account | None) -> str:
        host, _ = split_domain_port(request.get_host())
        server = self.cleaned_data["server"]
        return mastodon_sign_in.begin(
            actor_of(request), request.session, server, self.choices(), account=account, host=host
        )


# Each has a template of its name in desk/setup/connect/.
FORMS: dict[str, type[ServerForm]] = {"bluesky": BlueskyForm, "mastodon": MastodonForm}
