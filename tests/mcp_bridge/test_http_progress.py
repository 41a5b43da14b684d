import base64

import anyio
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared._httpx_utils import create_mcp_http_client

from tests.mcp_bridge.test_http import ask, token_for, url  # noqa: F401
from tests.support.videos import phone_video

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_an_upload_reports_progress_over_http(url, sandbox, mode):  # noqa: F811
    headers, heard = {"Authorization": f"Bearer {token_for('remote')}"}, []

    async def hear(done, total, message):
        heard.append(message)

    async def talk():
        async with (
            create_mcp_http_client(headers) as session,
            Client(streamable_http_client(url, http_client=session), mode=mode) as client,
        ):
            arguments = {"data_base64": base64.b64encode(phone_video()).decode()}
            return await client.call_tool("x_upload_media", arguments, progress_callback=hear)

    assert (anyio.run(talk).is_error, heard[0]) == (False, "Converting the video: 0%")


def test_other_calls_are_answered_in_json(url, sandbox):  # noqa: F811
    token = token_for("remote")
    for call in ({"name": "x_upload_media"}, {"name": "list_drafts", "_meta": {"progressToken": 1}}):
        assert ask(url, token, "tools/call", call).headers["Content-Type"] == "application/json"
