"""An uploaded file, known by its hash and size: the bytes themselves are not kept."""

import hashlib
import re
import time
from dataclasses import dataclass, field

KINDS = {"image": ("photo", 3), "gif": ("animated_gif", 16), "video": ("video", 7)}
MOVIE_HEADER = re.compile(rb"(?s)mvhd\0.{11}(?P<scale>.{4})(?P<ticks>.{4})")


@dataclass(eq=False)
class Upload:
    id: str
    owner_id: str
    category: str
    media_type: str
    expires_at: float
    total_bytes: int
    additional_owners: list[str] = field(default_factory=list)
    alt_text: str | None = None
    sensitive_media_warning: dict[str, bool] | None = None
    seconds: float = 0
    size: int = 0
    segments: int = 0
    state: str = "uploading"
    coming_states: list[str] = field(default_factory=list)
    _hash: object = field(default_factory=hashlib.sha256, repr=False)
    _segment_digests: dict[int, bytes] = field(default_factory=dict, repr=False)
    _early_segments: dict[int, bytes] = field(default_factory=dict, repr=False)

    @property
    def sha256(self):
        return self._hash.hexdigest()

    @property
    def kind(self):
        return self._kind_and_prefix()[0]

    @property
    def key(self):
        return f"{self._kind_and_prefix()[1]}_{self.id}"

    @property
    def expired(self):
        return self.expires_at <= time.time()

    def can_be_posted_by(self, user):
        return (
            self.state == "succeeded"
            and not self.expired
            and not self.category.startswith("dm_")
            and user.id in (self.owner_id, *self.additional_owners)
        )

    def append(self, index, data):
        """Take a segment, in any order. False if its index already came with other bytes."""
        digest = hashlib.sha256(data).digest()
        if index in self._segment_digests:
            return self._segment_digests[index] == digest
        self._segment_digests[index] = digest
        self._early_segments[index] = data
        if self.kind == "video" and (header := MOVIE_HEADER.search(data)):
            self.seconds = int.from_bytes(header["ticks"]) / (int.from_bytes(header["scale"]) or 1)
        while (segment := self._early_segments.pop(self.segments, None)) is not None:
            self._hash.update(segment)
            self.size += len(segment)
            self.segments += 1
        return True

    def is_whole(self):
        return self.size == self.total_bytes and not self._early_segments

    def advance(self):
        if self.coming_states:
            self.state = self.coming_states.pop(0)

    def _kind_and_prefix(self):
        return KINDS.get(self.category.rpartition("_")[2], KINDS["image"])
