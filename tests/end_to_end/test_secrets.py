"""Plants secrets, runs every flow at debug logging, and searches all that comes out for them."""

import base64
import json
import re
from urllib.parse import parse_qs, quote, urlsplit

import pytest
import requests
from cryptography.fernet import Fernet

from social.contract.features import FEATURES
from tests.support.fake_x import Drop, FakeX, answers
from tests.support.media_files import png
from tests.support.processes import Installation, wait_for
from tests.support.visiting import Page, call_tools

pytestmark = pytest.mark.slow

CREATE = ("POST", "/2/tweets")
EVERYTHING = ("--profile", "admin", "--toolsets", "all")


class Run:
    def __init__(self, x):
        self.x, self.outputs = x, {}
        key = Fernet.generate_key().decode()
        self.settings = {
            "POSTDESK_LOG_LEVEL": "debug",
            "POSTDESK_SETTLE_SECONDS": 0.2,
            "POSTDESK_RETRY_SECONDS": 0.1,
            "TWITTER_BEARER_TOKEN": x.app_token,
            "TWITTER_CLIENT_ID": x.client_id,
            "TWITTER_CLIENT_SECRET": x.client_secret,
            "SECRET_KEY": "marked-secret-key-" + "k9" * 20,
            "POSTDESK_ENCRYPTION_KEYS": key,
            "POSTDESK_ALERT_WEBHOOK": f"{x.url}/marked-webhook-path",
            "POSTDESK_ALERT_EMAILS": "desk@example.com",
            "EMAIL_URL": "smtp://desk:marked-mail-password@127.0.0.1:1",
        }
        self.secrets = {
            *vars(x.user.keys).values(),
            x.app_token,
            x.client_secret,
            key,
            self.settings["SECRET_KEY"],
        }
        self.secrets |= {"marked-webhook-path", "marked-mail-password", "marked-wrong-password"}

    def keep(self, name, text):
        self.outputs[name] = self.outputs.get(name, "") + text

    def note_tokens(self):
        for grant in self.x.grants:
            self.secrets |= {grant.access_token, grant.refresh_token}

    def connect(self, desk, staff):
        self.x.signed_in = self.x.add_user("second")
        form = {"features": [feature.name for feature in FEATURES], "review_mode": "standard"}
        consent = staff.post(f"{desk.url}/admin/social/account/connect/", form, allow_redirects=False)
        callback = self.x.consent(consent.headers["Location"])
        self.secrets.add(parse_qs(urlsplit(callback).query)["code"][0])
        self.keep("pages", Page(staff.get(callback)).text)
        self.note_tokens()

    def use_tools(self, desk, handle, secret):
        """X itself quotes the secret back in one refusal."""
        self.x.expire_tokens()
        self.x.fail(*CREATE, answers.forbidden(f"The token {secret} may not do this."), after=1)
        self.x.fail(*CREATE, Drop(stored=True))
        results = call_tools(
            desk,
            ("x_get_me", {}),
            *(("x_post_tweet", {"text": f"{what} by {handle}"}) for what in ("Posted", "Refused", "Dropped")),
            ("x_post_tweet_dry_run", {"text": "Dry"}),
            ("twitter_create_tweet", {"text": "Dry"}),
            ("create_draft", {"text": f"Scheduled by {handle}", "submit": True}),
            ("create_draft", {"text": f"Waiting by {handle}", "sensitive": True, "submit": True}),
            ("x_upload_media", {"data_base64": base64.b64encode(png()).decode(), "alt_text": "A square"}),
            ("x_search_tweets", {"query": "Posted"}),
            ("x_v2_tweets_counts_recent", {"query": "Posted"}),
            ("x_delete_tweet", {"tweet_id": "12345"}),
            ("x_get", {"path": "/2/users/me"}),
            *((name, {}) for name in ("get_capabilities", "get_spend", "list_drafts", "list_audit_log")),
            flags=(*EVERYTHING, "--account", handle),
        )
        failures = [result["error"]["code"] for result in results if result.get("success") is False]
        assert failures == ["permission_denied", "outcome_unknown"], results
        self.keep("results", json.dumps(results))
        self.note_tokens()

    def use_http(self, desk):
        token = desk.run("agent_token", "remote").stdout.strip()
        self.secrets.add(token)
        for bearer, status in ((token, 200), (f"{token}x", 401)):
            headers = {"Authorization": f"Bearer {bearer}", "Accept": "application/json, text/event-stream"}
            call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "get_capabilities"}}
            answer = requests.post(f"{desk.url}/mcp", json=call, headers=headers, timeout=60)
            assert answer.status_code == status
            self.keep("results", answer.text)

    def crawl(self, desk, staff):
        """Every kind of page that links lead to, up to three of each."""
        waiting, visited = [f"{desk.url}/admin/"], {}
        for url in waiting:
            kind = visited.setdefault(re.sub(r"\d+", "", urlsplit(url).path), set())
            if url.startswith(f"{desk.url}/admin/") and url not in kind and len(kind) < 3:
                kind.add(url)
                page = Page(staff.get(url))
                self.keep("pages", page.text)
                waiting += page.links
        assert len(visited) > 25

    def run_commands(self, desk):
        commands = [("doctor", "--online"), ("export_drafts",), ("export_audit", "--format", "json")]
        for command in (*commands, ("rotate_keys",), ("run_mcp", "--manifest"), ("dumpdata",)):
            done = desk.run(*command, check=command[0] != "doctor")
            self.keep(command[0], done.stdout + done.stderr)

    def leaks(self):
        return [
            (name, secret)
            for name, text in self.outputs.items()
            for secret in self.secrets
            if secret in text or quote(secret, safe="") in text
        ]


def test_no_secret_reaches_a_log_page_result_journal_export_or_dump():
    with FakeX() as x, Installation(x, **(run := Run(x)).settings) as desk:
        server = desk.serve()
        with pytest.raises(AssertionError, match="Signing in"):
            desk.sign_in(password="marked-wrong-password")
        staff = desk.sign_in()
        run.connect(desk, staff)
        run.use_tools(desk, x.user.username, x.user.keys.access_token)
        wait_for(lambda: len(x.posts) == 3, "the first account's posts")
        run.use_tools(desk, "second", "that it sent")
        wait_for(lambda: len(x.posts) == 6 and x.calls("POST", "/marked-webhook-path"), "posts and an alert")
        run.use_http(desk)
        run.crawl(desk, staff)
        run.run_commands(desk)
        run.keep("pages", Page(staff.post(f"{desk.url}/admin/social/account/2/disconnect/")).text)
        server.stop()
        for path in desk.folder.rglob("*"):
            if path.is_file():
                run.keep(path.name, path.read_bytes().decode(errors="replace"))

    assert len(x.calls("POST", "/2/oauth2/token")) >= 2  # the code, and a refresh
    assert "DEBUG" in run.outputs["run_mcp.log"]
    assert "Scheduled by second" in run.outputs["dumpdata"]
    assert run.leaks() == []
