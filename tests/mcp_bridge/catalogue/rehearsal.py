"""Good arguments for every tool, with the draft, request or upload that it acts on."""

import base64
from itertools import count

from django.utils import timezone

from mcp_bridge.tool import Tool
from social.contract.actors import system
from social.contract.content import Content
from social.contract.records import Call, NewPost
from social.contract.states import RequestState, State
from social.models import ActionRequest, Attempt, Draft, InboxMention, MediaUpload
from social.workflow.drafts import writing
from social.workflow.gateway import providers
from social.workflow.series import editing
from tests.support import media_files
from tests.support.fake_x import Answer

DRAFT_STATES = {
    "approve_draft": State.PENDING,
    "reject_draft": State.PENDING,
    "request_changes": State.PENDING,
    "resume_draft": State.FAILED,
    "resolve_draft": State.UNCONFIRMED,
}
RULE, START = "FREQ=WEEKLY", "2031-01-01T09:00"
NEEDS_A_RECORD = {"draft_id", "request_id", "series_id", "mention_id"}


class Rehearsal:
    def __init__(self, x, scene, account):
        self.x, self.scene, self.account = x, scene, account
        self.numbers = count()

    def arguments(self, tool: Tool):
        text = f"Words number {next(self.numbers)}"
        own_post = self._own_post(text if tool.name == "resolve_draft" else f"Earlier {text}")
        makers = {
            "text": lambda: text,
            "note": lambda: "Shorter, please",
            "tweets": lambda: [text, "And more"],
            "drafts": lambda: [{"text": text}],
            "in_reply_to_id": lambda: own_post,
            "quoted_tweet_id": lambda: own_post,
            "scheduled_for": lambda: "2099-01-01T09:00",
            "draft_id": lambda: self._draft(text, DRAFT_STATES.get(tool.name, State.DRAFT)),
            "request_id": lambda: self._request(own_post),
            "texts": lambda: [text],
            "rule": lambda: RULE,
            "start": lambda: START,
            "series_id": lambda: self._series(text),
            "mention_id": lambda: self._mention(own_post),
            "media_url": self._picture_url,
            "media_type": lambda: "image",
            "media_id": lambda: MediaUpload.objects.values_list("media_id", flat=True).last() or "1",
            "path": lambda: {"x_get": "/2/tweets/" + own_post}.get(tool.name, "/2/notes/1"),
        }
        if self.in_sandbox or "delete_tweet" in tool.name or tool.name in ("resolve_draft", "delete_post"):
            makers |= {"tweet_id": lambda: own_post, "ids": lambda: [own_post], "username": lambda: "sandbox"}
        required = [each.name for each in tool.arguments if each.required]
        extras = {
            "twitter_create_tweet": {"dry_run": False},
            "create_draft": {"text": text},
            "update_draft": {"text": f"Better {text}"},
            "update_series": {"texts": [f"Better {text}"]},
            "fetch_inbox": {"max_cents": 100},
            "add_media": {"data_base64": base64.b64encode(media_files.png(3)).decode()},
            "x_upload_media": {"data_base64": base64.b64encode(media_files.png(1)).decode()},
        }.get(tool.name, {})
        if self.account is None and any(each.name == "user_id" for each in tool.arguments):
            extras = {"user_id": self.x.user.id}
        made = {name: makers[name]() for name in required if name in makers}
        return (
            made | self.scene.arguments(tool.name, [name for name in required if name not in made]) | extras
        )

    @property
    def in_sandbox(self):
        return self.account is not None and self.account.is_sandbox

    def _own_post(self, text):
        if self.in_sandbox:
            return providers.sandbox_provider(self.account).create_post(NewPost(text))
        return self.x.add_post(self.x.user, text).id

    def _draft(self, text, state):
        draft = writing.create(system("tests"), self.account, Content.of(text))
        Draft.objects.filter(pk=draft.pk).update(state=state)
        if state is State.UNCONFIRMED:
            Attempt.objects.create(
                account=self.account, draft=draft, part=draft.parts.get(), outcome="unknown"
            )
        return draft.pk

    def _series(self, text):
        return editing.create(system("tests"), self.account, editing.Plan([text], RULE, START)).pk

    def _mention(self, post_id):
        times = dict.fromkeys(("posted_at", "fetched_at"), timezone.now())
        return str(InboxMention.objects.create(account=self.account, post_id=post_id, **times).pk)

    def _request(self, post_id):
        call = Call("DELETE", f"/2/tweets/{post_id}")
        return ActionRequest.objects.create(
            account=self.account,
            state=RequestState.PENDING,
            action="delete",
            endpoint="delete_post",
            call_hash=call.digest(self.account.pk),
            **vars(call),
        ).pk

    def _picture_url(self):
        self.x.fail("GET", "/picture.png", Answer(200, media_files.png(), {"content-type": "image/png"}))
        return f"{self.x.url}/picture.png"
