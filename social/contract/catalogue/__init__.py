"""The rest of X's API as one table. Tools, manifest entries and capabilities are derived from its rows."""

from social.contract.catalogue.raw import RAW, raw_endpoint
from social.contract.catalogue.reads import READS
from social.contract.catalogue.rows import Read, Write
from social.contract.catalogue.writes import WRITES
from social.contract.endpoints import DELETE_POST, REPOST, UNDO_REPOST, Endpoint
from social.contract.records import Call

OPERATIONS: tuple[Read | Write, ...] = (*READS, *WRITES)

_CHANGING = {
    endpoint.name: endpoint
    for endpoint in (DELETE_POST, REPOST, UNDO_REPOST, *(row.endpoint for row in WRITES))
}


def endpoint_named(name: str, call: Call) -> Endpoint:
    """The endpoint of a stored request."""
    return raw_endpoint(call) if name == RAW else _CHANGING[name]
