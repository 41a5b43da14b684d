"""A client's request for access, and an administrator's answer to it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from urllib.parse import parse_qs, urlencode, urlsplit

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.text import slugify
from oauth2_provider.cimd import is_cimd_client_id
from oauth2_provider.models import Grant
from oauth2_provider.oauth2_backends import get_oauthlib_core
from oauthlib.common import add_params_to_uri
from oauthlib.oauth2 import FatalClientError, InvalidClientIdError

from social.contract.actors import Actor, Right
from social.contract.errors import forbidden, invalid
from social.models import Account, Agent, Connection
from social.workflow.accounts import connections
from social.workflow.core import audit
from social.workflow.core.encryption import token_digest
from social.workflow.manage import configuration
from social.workflow.manage.oauth_clients import descriptions, protocol
from social.workflow.manage.oauth_clients.protocol import OFFLINE_SCOPE, SCOPE, Refusal

_CHALLENGE = re.compile(r"[A-Za-z0-9_-]{43}")
_START_AGAIN = "Remove Postdesk from the client, and add it again."
_UNKNOWN_CLIENT = f"Postdesk does not know this client, or has forgotten its registration. {_START_AGAIN}"
_UNUSABLE_DOCUMENT = (
    "The client's id is the address of a document that could not be used. It must be JSON on a public "
    "https server, and describe a client that needs no secret. Try again in a minute. "
    "With POSTDESK_LOG_LEVEL=info, the log gives the reason."
)
_FOREIGN_REDIRECT = f"The client asks to return to an address that it did not register. {_START_AGAIN}"


@dataclass(frozen=True)
class Ask:
    """A request from a known client, with a return address that it registered."""

    issuer: str
    client_id: str
    client_name: str
    redirect_uri: str
    state: str
    code_challenge: str
    scopes: tuple[str, ...]
    refusal: Refusal | None  # why it cannot be allowed

    @property
    def returns_to(self) -> str:
        parts = urlsplit(self.redirect_uri)
        return f"{parts.scheme}://{parts.netloc}"

    @property
    def is_on_this_computer(self) -> bool:
        return descriptions.is_on_this_computer(self.redirect_uri)

    @property
    def described_by(self) -> str:
        """The host of its metadata document. A client that registered has none."""
        host = urlsplit(self.client_id).hostname if is_cimd_client_id(self.client_id) else ""
        return (host or "").encode("ascii", "backslashreplace").decode()

    def way_back(self, **answer: str) -> str:
        answer |= {"iss": self.issuer} | ({"state": self.state} if self.state else {})
        return str(add_params_to_uri(self.redirect_uri, list(answer.items())))


def read(actor: Actor, issuer: str, query: str, *, may_fetch: bool) -> Ask:
    """Raises if there is no address to which an answer may go."""
    actor.require(Right.MANAGE)
    lists = parse_qs(query)
    resources = lists.pop("resource", [])
    if any(len(values) > 1 or "\0" in values[0] for values in lists.values()):
        raise invalid(f"The client's request repeats a parameter, or is garbled. {_START_AGAIN}")
    given = {name: values[0] for name, values in lists.items()}
    client_id, redirect_uri = given.get("client_id", ""), given.get("redirect_uri", "")
    if not client_id:
        raise invalid(f"Start in the MCP client: give it the URL {issuer}{protocol.MCP_PATH}.")
    if redirect_uri and not descriptions.is_safe_redirect(redirect_uri):
        raise invalid(_FOREIGN_REDIRECT)
    challenge = given.get("code_challenge", "")
    try:
        _, found = get_oauthlib_core().server.validate_authorization_request(
            _toolkit_address(client_id, redirect_uri, challenge), "GET" if may_fetch else "POST"
        )
    except InvalidClientIdError:
        raise invalid(_UNUSABLE_DOCUMENT if is_cimd_client_id(client_id) else _UNKNOWN_CLIENT) from None
    except FatalClientError:
        raise invalid(_FOREIGN_REDIRECT) from None
    # The agent's row says what it may do, so other scopes are dropped, not refused.
    scopes = (SCOPE, OFFLINE_SCOPE) if OFFLINE_SCOPE in given.get("scope", "").split() else (SCOPE,)
    name, state = found["request"].client.name, given.get("state", "")
    refusal = _refusal(issuer, given, resources)
    return Ask(issuer, client_id, name, found["redirect_uri"], state, challenge, scopes, refusal)


def free_name(ask: Ask) -> str:
    """For a new agent."""
    stem = slugify(ask.client_name.replace(".", " "))[:50].strip("-_") or "client"
    taken = set(Agent.objects.filter(name__startswith=stem).values_list("name", flat=True))
    names = [stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 2))]
    return next(name for name in names if name not in taken)


@transaction.atomic
def allow(actor: Actor, ask: Ask, agent: Agent, accounts: Iterable[Account] = ()) -> str:
    """Creates the agent with `accounts` if it is new. Returns the address that gives the client its code."""
    actor.require(Right.MANAGE)
    if not actor.is_staff:
        raise forbidden("Only an administrator can let a client in.")
    if ask.refusal:
        raise ask.refusal
    user = User.objects.select_for_update(no_key=True).get(pk=actor.id or 0)
    agent_id = agent.pk or _created(actor, ask, agent, accounts).pk
    agent = Agent.objects.select_for_update(no_key=True).get(pk=agent_id)
    if agent.disabled:
        raise invalid(f"{agent} is disabled. Enable it on its page, or choose another agent.")
    resource = ask.issuer + protocol.MCP_PATH
    grant = _grant(ask, user, resource)
    connection = Connection.objects.create(
        agent=agent,
        allowed_by=user,
        client_id=ask.client_id,
        client_name=ask.client_name,
        returns_to=ask.returns_to,
        resource=resource,
        code_hash=token_digest(grant.code),
        code_challenge=ask.code_challenge,
        expires_at=grant.expires,
    )
    audit.record(actor, "allow_connection", agent, note=f"Allowed {connection} to connect as {agent}.")
    return ask.way_back(code=grant.code)


def _refusal(issuer: str, given: Mapping[str, str], resources: list[str]) -> Refusal | None:
    if given.get("response_type") != "code":
        return Refusal("unsupported_response_type", "The client must ask with response_type=code.")
    is_challenge = _CHALLENGE.fullmatch(given.get("code_challenge", ""))
    if given.get("code_challenge_method") != "S256" or not is_challenge:
        return Refusal("invalid_request", "The client must use PKCE with S256. Update it, or use a token.")
    try:
        protocol.check_resources(issuer, resources)
    except Refusal as refusal:
        return refusal
    return None


def _toolkit_address(client_id: str, redirect_uri: str, challenge: str) -> str:
    """The toolkit sees only these, so no parameter such as `approval_prompt` can steer it."""
    asked = {"response_type": "code", "client_id": client_id, "scope": SCOPE}
    asked |= {"code_challenge": challenge, "code_challenge_method": "S256"}
    asked |= {"redirect_uri": redirect_uri} if redirect_uri else {}
    return f"{protocol.CONSENT_PATH}?{urlencode(asked)}"


def _created(actor: Actor, ask: Ask, agent: Agent, accounts: Iterable[Account]) -> Agent:
    unanswered = connections.live().filter(token_family=None, allowed_by=actor.id or 0)
    same_request = unanswered.filter(client_id=ask.client_id, code_challenge=ask.code_challenge)
    if first := same_request.filter(agent__name=agent.name).first():
        connections.end(actor, first, "Allow was pressed again.")  # the browser dropped the first answer
        return first.agent
    if Agent.objects.filter(name=agent.name).exists():
        raise invalid(f"There is already an agent {agent.name}. Choose it, or give the new one another name.")
    configuration.save(actor, agent, related={"accounts": accounts})
    return agent


def _grant(ask: Ask, user: User, resource: str) -> Grant:
    try:
        headers, _, _ = get_oauthlib_core().server.create_authorization_response(
            _toolkit_address(ask.client_id, ask.redirect_uri, ask.code_challenge),
            "POST",
            scopes=list(ask.scopes),
            credentials={"user": user, "resource": [resource]},
        )
    except FatalClientError:  # it was pruned just now
        raise invalid(_UNKNOWN_CLIENT) from None
    return Grant.objects.get(code=parse_qs(urlsplit(headers["Location"]).query)["code"][-1])
