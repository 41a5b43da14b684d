"""From a handle to its DID, and from there to the server that holds the account."""

from dataclasses import dataclass, replace
from urllib.parse import unquote

from social.contract.errors import PostdeskError, invalid
from social.contract.faults import Fault, ProviderError
from social.contract.networks.bluesky import BLUESKY, is_did
from social.provider.bluesky.xrpc import Client, Refusal
from social.provider.servers import Server, origin
from social.provider.values import Json, as_list, as_objects, as_text

NO_HANDLE = "handle.invalid"


@dataclass(frozen=True)
class Home:
    did: str
    server: str


def resolve_handle(client: Client, handle: str) -> str:
    try:
        answer = client.get("com.atproto.identity.resolveHandle", handle=handle)
    except Refusal as refusal:
        if refusal.fault not in (Fault.INVALID, Fault.NOT_FOUND):
            raise
        message = f"Bluesky knows no @{handle}. Check the handle's spelling."
        raise ProviderError(Fault.NOT_FOUND, message) from None
    if not is_did(did := as_text(answer.get("did"))):
        raise client.unreadable()
    return did


def find_home(entrance: Server, directory: Server, handle: str) -> Home:
    """Both must name each other, since anyone can point a handle at an account or claim one."""
    did = resolve_handle(Client(entrance), handle)
    document = _document(directory, did)
    claimed = [as_text(name).lower() for name in as_list(document.get("alsoKnownAs"))]
    services = (each for each in as_objects(document.get("service")) if _is_pds(each, did))
    address = next((as_text(each.get("serviceEndpoint")) for each in services), "")
    if document.get("id") != did or f"at://{handle}" not in claimed or not address:
        raise invalid(
            f"The account that @{handle} leads to does not confirm that handle, or names no server. "
            "Check the handle, or give the server's address too."
        )
    return Home(did, origin(address))


def shown_handle(value: object) -> str:
    """A server's word for a handle, or Bluesky's own for one that is no good."""
    try:
        return BLUESKY.parse_handle(as_text(value))
    except PostdeskError:
        return NO_HANDLE


def _document(directory: Server, did: str) -> Json:
    if did.startswith("did:web:"):
        own_site = replace(directory, url=origin("https://" + unquote(did.removeprefix("did:web:"))))
        return Client(own_site).request("GET", "/.well-known/did.json")
    return Client(directory).request("GET", f"/{did}")


def _is_pds(service: Json, did: str) -> bool:
    return service.get("id") in ("#atproto_pds", f"{did}#atproto_pds")
