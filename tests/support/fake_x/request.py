"""One request as the fake received it."""

import json
import re
from dataclasses import dataclass, field
from email.message import Message
from functools import cache
from typing import Any
from urllib.parse import parse_qsl

from .records import User

LARGEST_RECORDED_VALUE = 200_000


@dataclass(eq=False)
class Request:
    method: str
    path: str
    query_pairs: list[tuple[str, str]]
    headers: Message
    arrived_at: float
    json: Any = None
    form: dict[str, str] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict, repr=False)
    template: str | None = None
    user: User | None = None
    auth: str | None = None
    scopes: tuple[str, ...] = ()
    status: int | None = None
    created_post: Any = field(default=None, repr=False)
    timeline_delay: float = 0.0

    @property
    def query(self):
        return dict(self.query_pairs)

    @property
    def content_type(self):
        return self.headers.get_content_type()

    def listed(self, name):
        """The items of a comma-separated query parameter."""
        return [item for item in self.query.get(name, "").split(",") if item]

    def matches(self, method, path):
        if self.method != method.upper():
            return False
        if "{" in path and self.template:
            return template_pattern(path).pattern == template_pattern(self.template).pattern
        return bool(template_pattern(path).fullmatch(self.path))

    def parse_body(self, body):
        try:
            if self.content_type == "application/json":
                self.json = json.loads(body)
            elif self.content_type == "application/x-www-form-urlencoded":
                self.form = dict(parse_qsl(body.decode(), keep_blank_values=True))
            elif self.content_type == "multipart/form-data":
                self._parse_multipart(body)
        except ValueError:
            return  # The endpoint refuses the missing body in X's own words.

    def multipart_fields(self):
        """The form's fields and files together, typed as their JSON twins would be."""
        fields = self.form | self.files if self.content_type == "multipart/form-data" else {}
        if str(fields.get("segment_index")).isdecimal():
            fields["segment_index"] = int(fields["segment_index"])
        return fields

    def forget_uploads(self):
        """Requests are kept for assertions; their media bytes must not be."""
        self.files = dict.fromkeys(self.files, b"")
        if isinstance(self.json, dict) and len(str(self.json.get("media"))) > LARGEST_RECORDED_VALUE:
            self.json["media"] = ""

    def _parse_multipart(self, body):
        boundary = b"\r\n--" + self.headers.get_boundary("").encode()
        for part in (b"\r\n" + body).split(boundary)[1:-1]:
            head, _, content = part.partition(b"\r\n\r\n")
            if not (named := re.search(rb'; name="([^"]*)"', head)):
                continue
            name = named[1].decode()
            if name == "media" or b"filename=" in head:
                self.files[name] = content
            else:
                self.form[name] = content.decode()


@cache
def template_pattern(template):
    return re.compile("([^/]+)".join(re.escape(piece) for piece in re.split(r"\{\w+\}", template)))
