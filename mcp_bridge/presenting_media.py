"""Files of the library, as tools and the upload URL report them."""

from typing import TYPE_CHECKING

from mcp_bridge.tool import Data

if TYPE_CHECKING:
    from social.contract.media import Inspected
    from social.models import MediaFile
    from social.workflow.media.adding import Added
    from social.workflow.media.library_ids import Item


def facts(file: "MediaFile | Inspected", alt_text: str) -> Data:
    return {
        "media_type": file.mime,
        "file_size_bytes": file.size,
        "width": file.width,
        "height": file.height,
        "duration_seconds": file.duration_seconds,
        "alt_text": alt_text or None,
    }


def listed(item: "Item") -> Data:
    return {"media_id": item.media_id, "name": item.file.name or None, **facts(item.file, item.alt_text)}


def added(done: "Added") -> Data:
    return listed(done.item) | {
        "file_hash": done.inspected.source_sha256,
        "notes": list(done.inspected.notes),
        "estimated_cost_usd": 0.0,
    }
