"""waitress writes a large request to a temporary file before Django sees it, and hangs up if that fails."""

import json
import tempfile
from typing import Any

from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error

from assay_jobs.faults import DISK_FULL, has_room


class _DiskFullError(Error):
    def to_response(self, ident: str | None = None) -> tuple[str, list[tuple[str, str]], Any]:
        body = json.dumps({"detail": self.body}).encode()
        return "507 Insufficient Storage", [("Content-Type", "application/json")], body


class _Discarded(OverflowableBuffer):
    def append(self, s: bytes) -> None:
        """A browser reads no answer until it has sent all."""


class _Parser(HTTPRequestParser):
    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        is_spooled = self.content_length >= self.adj.inbuf_overflow
        if (
            self.body_rcv is not None
            and is_spooled
            and not has_room(self.content_length, tempfile.gettempdir())
        ):
            self.error, self.body_rcv.buf = _DiskFullError(DISK_FULL), _Discarded(0)


class RoomCheckingChannel(HTTPChannel):
    parser_class = _Parser
