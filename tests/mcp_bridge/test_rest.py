import base64
import os
import re
import shutil
import subprocess

import jsonschema
import pytest
import requests
import yaml
from django.conf import settings as django_settings
from django.db import OperationalError

from mcp_bridge import registry, wire
from mcp_bridge.rest import statuses
from social.contract.actors import system
from social.contract.errors import Code, MediaTooLarge, PostdeskError
from social.models import Agent, Draft
from social.workflow.accounts import agents, creation
from social.workflow.drafts import review
from tests.support import media_files
from tests.support.mcp import McpAgent
from tests.support.processes import ROOT
from tests.support.served import served  # noqa: F401
from tests.support.staff import client_of

pytestmark = pytest.mark.django_db(transaction=True)

MANUAL = (ROOT / "docs/scripts.md").read_text(encoding="utf-8")


class Script(requests.Session):
    def __init__(self, url):
        super().__init__()
        self.url, self.trust_env = url, False
        self.token = agents.issue_token(system("tests"), "script")
        self.headers["Authorization"] = f"Bearer {self.token}"

    def at(self, name):
        return f"{self.url}/api/v1/{name}"

    def call(self, tool, /, **arguments):
        return self.post(self.at(tool), json=arguments, timeout=60)


@pytest.fixture
def script(served):  # noqa: F811
    with Script(served) as session:
        yield session


def refusal(answer):
    return answer.status_code, answer.json()["error"]["code"]


def test_a_call_gives_the_tools_result_as_the_holder_of_the_token(script, account, x):
    answer = script.call("x_post_tweet", text="Héllo 👋")
    assert (answer.status_code, answer.json()["data"]["id"]) == (200, x.posts[0].id)
    draft = Draft.objects.get()
    assert draft.author == "agent:script"
    same = McpAgent("script").data("get_draft", draft_id=draft.pk)
    assert script.call("get_draft", draft_id=draft.pk).json()["data"] == same
    assert script.post(script.at("list_drafts")).json()["data"]["drafts"][0]["id"] == draft.pk
    assert refusal(script.call("x_post_tweet", text="Héllo 👋")) == (409, "duplicate_tweet")
    assert refusal(script.call("get_draft", draft_id=draft.pk + 1)) == (404, "not_found")
    flat = script.call("twitter_create_tweet", text="word " * 99)
    assert (flat.status_code, flat.json()["error_code"]) == (400, "TEXT_TOO_LONG")


def test_only_an_agents_current_token_from_a_known_host_is_let_in(script, administrator):
    url, cookie = script.at("list_drafts"), django_settings.SESSION_COOKIE_NAME
    signed_in = {cookie: client_of(administrator).cookies[cookie].value}
    for header in (None, "Bearer ", "Bearer é", f"Basic {script.token}"):
        answer = script.post(url, headers={"Authorization": header}, cookies=signed_in)
        assert (answer.status_code, answer.headers["WWW-Authenticate"]) == (401, 'Bearer realm="postdesk"')
    for origin, status in (("https://desk.example", 200), ("http://localhost:3", 200), ("null", 403)):
        assert script.post(url, headers={"Origin": origin}).status_code == status
    assert script.post(url, headers={"Origin": "http://localhost.example"}).status_code == 403
    assert script.post(url, headers={"Host": "other.example"}).status_code == 421
    agents.issue_token(system("tests"), "script")
    assert script.post(url).status_code == 401


def test_the_agents_page_binds_it(script, sandbox):
    denied = (403, "permission_denied")
    assert refusal(script.call("approve_draft", draft_id=1)) == denied
    assert refusal(script.call("x_upload_media", file_path=__file__)) == denied
    assert script.call("x_upload_media", data_base64=base64.b64encode(media_files.png()).decode()).ok
    creation.create_sandbox(system("tests"), "other")
    Agent.objects.update(all_accounts=False, toolsets=["drafts"])
    Agent.objects.get().accounts.add(sandbox)
    assert refusal(script.call("create_draft", text="Hello", account="other")) == denied
    assert refusal(script.call("x_post_tweet", text="Hello")) == denied
    assert script.call("create_draft", text="Hello").ok
    Agent.objects.update(disabled=True)
    assert refusal(script.call("list_drafts")) == denied


def test_a_limit_says_how_long_to_wait_in_both_shapes_of_result(script, sandbox):
    Agent.objects.update(hourly_limit=1)
    assert script.call("x_post_tweet", text="First").ok
    envelope = script.call("x_post_tweet", text="Second")
    flat = script.call("twitter_create_tweet", text="Third", dry_run=False)
    for answer, advice in ((envelope, envelope.json()["error"]), (flat, flat.json())):
        assert answer.status_code == 429
        assert 0 <= int(answer.headers["Retry-After"]) * 1000 - advice["retry_after_ms"] < 1000


def test_a_malformed_request_does_nothing_and_names_the_fix(script, sandbox, monkeypatch):
    url = script.at("x_post_tweet")
    bodies = [b"text=Hello", b"[]", b'{"text": NaN}', b'{"text": "\xff"}', '{"text": "Hi"}'.encode("utf-16")]
    for body in bodies:
        answer = script.post(url, body)
        assert (refusal(answer), "one JSON object" in answer.text) == ((400, "invalid_input"), True)
    assert "`text` holds" in script.call("x_post_tweet", text="Half \ud83d").text
    assert script.post(url + "?dry_run=true", json={"text": "Hello"}).status_code == 400
    assert (script.get(url).status_code, script.get(url).headers["Allow"]) == (405, "POST")
    unknown = script.call("x_post_twet", text="Hello")
    assert (unknown.status_code, "x_post_tweet" in unknown.text) == (404, True)
    assert script.post(f"{script.url}/api/v2/x_post_tweet", json={"text": "Hello"}).status_code == 404
    assert script.post(url, b"[" * 5000).status_code == 413
    monkeypatch.setattr(wire, "MAX_BYTES", 100)
    assert script.call("x_post_tweet", text="a" * 100).status_code == 413
    assert not Draft.objects.exists()


def test_a_database_that_is_away_is_a_reason_to_try_again(script, monkeypatch):
    def away(token):
        raise OperationalError("connection refused")

    monkeypatch.setattr(agents, "holder_of", away)
    assert refusal(script.call("list_drafts")) == (503, "x_unavailable")


def test_every_code_has_the_status_that_the_manual_gives():
    rows = re.findall(r"^\| ([45]\d\d) \|(.*)", MANUAL, re.MULTILINE)
    documented = {code: int(status) for status, text in rows for code in re.findall(r"`(\w+)`", text)}
    assert {code: statuses.status_of(PostdeskError(code, "")) for code in Code} == documented
    assert statuses.status_of(MediaTooLarge("")) == 413


@pytest.mark.parametrize("code", [Code.OUTCOME_UNKNOWN, Code.THREAD_PARTIAL_FAILURE])
def test_no_client_is_invited_to_repeat_a_post_that_may_be_live(code):
    error = PostdeskError(code, "", retry_after_ms=5000)
    assert (statuses.status_of(error), statuses.headers_of(error)) == (409, {})


def test_the_description_has_every_tool_and_fits_what_is_answered(script, sandbox):
    document = script.get(script.at("openapi.json"), headers={"Authorization": None}).json()
    assert list(document["paths"]) == [f"/api/v1/{tool.name}" for tool in registry.all_tools()]
    assert document["servers"] == [{"url": "https://desk.example"}]
    own = script.get(script.at("openapi.json")).json()["paths"]
    assert list(own) == [f"/api/v1/{name}" for name in McpAgent("script").tool_names()]

    def fits(value, described):
        schema = described["content"]["application/json"]["schema"] | {"components": document["components"]}
        jsonschema.Draft202012Validator.check_schema(schema)
        return jsonschema.Draft202012Validator(schema).is_valid(value)

    for tool in ("create_draft", "twitter_create_tweet"):
        operation = document["paths"][f"/api/v1/{tool}"]["post"]
        error = document["components"]["responses"][operation["responses"]["default"]["$ref"].split("/")[-1]]
        assert fits({"text": "Hello"}, operation["requestBody"])
        assert not fits({"txt": "Hello"}, operation["requestBody"])
        assert fits(script.call(tool, text="Hello").json(), operation["responses"]["200"])
        assert fits(script.call(tool, txt="Hello").json(), error)
        assert fits(script.post(script.at(tool), b"{").json(), error)
        assert not fits({}, error)


def test_the_manuals_recipe_makes_one_draft_of_a_release_and_it_waits(script, sandbox, reviewer, tmp_path):
    if not (shutil.which("curl") and shutil.which("jq")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("curl and jq are not both on PATH")
    (recipe,) = re.findall(r"```bash\n(.*?)```", MANUAL, re.DOTALL)
    (workflow,) = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)
    step = yaml.safe_load(workflow)["jobs"]["announce"]["steps"][-1]
    (tmp_path / "announce.sh").write_text(recipe)
    notes = """- "Quotes" and it's $5, $HOME\n- $(touch ran) `touch ran` \\n %s \\(1) é 🎉"""
    more = " ".join(f"Fix number {number} is in." for number in range(20))
    given = {
        "POSTDESK_URL": script.url,
        "POSTDESK_TOKEN": script.token,
        "RELEASE_NAME": "Heron v2.0",
        "RELEASE_NOTES": f"{notes}\n\n{more}",
        "RELEASE_URL": f"{script.url}/releases/v2.0",
    }
    assert given.keys() == step["env"].keys()

    def run(**changes):
        env = {"PATH": os.environ["PATH"], **given, **changes}
        return subprocess.run(step["run"].split(), env=env, cwd=tmp_path, capture_output=True, text=True)

    first = run()
    assert first.returncode == 0, first.stderr
    draft = Draft.objects.get()
    texts = [part.text for part in draft.parts.all()]
    assert (draft.state, len(texts) > 1) == ("pending", True)
    assert texts[0].startswith(f"Heron v2.0 is out.\n\n{notes}")
    assert texts[-1].endswith(given["RELEASE_URL"])
    assert first.stdout.startswith(f"Draft {draft.pk} is pending: https://desk.example/admin/")
    assert run().stdout == first.stdout
    review.approve(reviewer, draft.pk)
    assert run().stdout.startswith(f"Draft {draft.pk} is scheduled")
    changed = run(RELEASE_NOTES="Rewritten")
    assert (changed.returncode, f"draft {draft.pk}" in changed.stderr) == (1, True)
    assert run(POSTDESK_TOKEN="wrong").returncode == 1
    assert (Draft.objects.count(), (tmp_path / "ran").exists()) == (1, False)
