"""A server's word for who has signed in is not taken on trust. These are canned, so that they can lie."""

from urllib.parse import quote

import pytest

from social.contract.errors import Code
from social.models import Account, Credential
from social.provider import guarded
from social.workflow.gateway import vault
from social.workflow.manage import bluesky_sign_in
from tests.support.bluesky.loopback import Answer, Loopback
from tests.support.drafts import fresh, refused

ANN, EVE = "did:plc:ann", "did:plc:eve"


class Host(Loopback):
    """The entrance, the directory and the server of one user. It says that `signs_in` has signed in."""

    def __init__(self, did, handle, signs_in=None):
        self.did, self.handle, self.signs_in, self.paths = did, handle, signs_in, []

    def answer(self, request):
        self.paths.append(request.path)
        if request.name == "resolveHandle":
            return Answer(body={"did": self.did})
        if request.name == "createSession":
            did, handle = self.signs_in or (self.did, self.handle)
            return Answer(body={"did": did, "handle": handle, "accessJwt": self.url, "refreshJwt": self.url})
        service = {"id": "#atproto_pds", "serviceEndpoint": self.url}
        return Answer(body={"id": self.did, "alsoKnownAs": [f"at://{self.handle}"], "service": [service]})


@pytest.fixture
def connect(administrator, settings):
    settings.POSTDESK_ALLOW_PRIVATE_URLS = True

    def at(host, *, named=False):
        # A server that is named must differ from the entrance, which is then never asked.
        entrance = host.url.replace("127.0.0.1", "localhost") if named else host.url
        settings.POSTDESK_BLUESKY_URL = settings.POSTDESK_BLUESKY_PLC_URL = entrance
        return bluesky_sign_in.connect(administrator, host.handle, "pw", server=host.url * named).account

    return at


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("claim", [(ANN, "ann.test"), (ANN, "eve.test"), (EVE, "ann.test")])
def test_a_server_cannot_take_another_accounts_place_or_name(connect, named, claim):
    with Host(ANN, "ann.test") as home, Host(EVE, "eve.test", signs_in=claim) as liar:
        ann = connect(home)
        with refused(Code.INVALID_INPUT, "nothing was changed"):
            connect(liar, named=named)
        assert (fresh(ann).server, Account.objects.get().handle) == (home.url, "ann.test")
        assert vault.unseal(Credential.objects.get().access_token) == home.url
        assert not any("deleteSession" in path for path in home.paths)


@pytest.mark.parametrize(("handle", "named"), [("ann.test", True), ("renamed.test", False)])
def test_an_account_that_has_moved_is_reconnected(connect, handle, named):
    with Host(ANN, "ann.test") as old, Host(ANN, handle) as new:
        ann = connect(old)
        assert connect(new, named=named) == ann
        assert (fresh(ann).server, fresh(ann).handle) == (new.url, handle)


def test_a_did_web_is_read_from_its_own_site_over_https(connect, monkeypatch):
    send, asked = guarded.send, []

    def without_tls(verb, url, **parts):
        asked.append(url)
        return send(verb, url.replace("https://127.0.0.1", "http://127.0.0.1"), **parts)

    monkeypatch.setattr(guarded, "send", without_tls)
    with Host("", "ann.test") as site:
        host = site.url.removeprefix("http://")
        site.did = f"did:web:{quote(host)}"
        account = connect(site)
        assert f"https://{host}/.well-known/did.json" in asked
        post_id = f"at://{site.did}/app.bsky.feed.post/3kabcdefghijk"
        assert account.x_user_id == site.did
        assert account.net.parse_post_id(account.net.link_to(post_id)) == post_id

        site.did = f"did:web:{quote(site.url, safe='')}"  # it may not choose its own scheme
        with refused(Code.INVALID_INPUT, "not a server's address"):
            connect(site)
