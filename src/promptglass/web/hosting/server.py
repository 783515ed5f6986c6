"""Serves the page on loopback. It hands out a fixed set of files and runs nothing on request."""

from __future__ import annotations

import hashlib
import html
import json
import re
import socketserver
import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import PurePosixPath
from typing import Any

from promptglass.web.hosting.site import INDEX, site_files
from promptglass.web.hosting.source import Source

_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".json": "application/json",
    ".svg": "image/svg+xml",
    ".txt": "text/plain; charset=utf-8",
    ".wasm": "application/wasm",
}
# The rest of the content security policy is in the HTML, where a static host keeps it too.
_HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class PageServer(socketserver.ThreadingTCPServer):
    daemon_threads = True
    # On Windows this would let two servers share a port.
    allow_reuse_address = sys.platform != "win32"

    def __init__(self, port: int, source: Source | None = None) -> None:
        self.files = {name: path.read_bytes() for name, path in site_files().items()}
        if source:
            content = self.files["source.json"] = json.dumps(source.to_json()).encode()
            name, digest = html.escape(source.name), hashlib.sha256(content).hexdigest()
            opening = f'<html data-source-name="{name}" data-source-id="{digest}"'.encode(errors="replace")
            self.files[INDEX] = self.files[INDEX].replace(b"<html", opening, 1)
        super().__init__(("127.0.0.1", port), _Handler)

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_address[1]}/"

    def handle_error(self, request: Any, client_address: Any) -> None:
        # A browser hangs up whenever a tab is closed or reloaded.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: PageServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        name = self.path.partition("?")[0].removeprefix("/") or INDEX
        # A foreign name that resolves to loopback would let that site's scripts read the user's model.
        if not _OWN_HOST.fullmatch(self.headers.get("Host", "")):
            self.send_error(HTTPStatus.FORBIDDEN, explain=f"Open {self.server.url} instead")
        elif name not in self.server.files:
            self.send_error(HTTPStatus.NOT_FOUND)
        else:
            self._send(name)

    do_HEAD = do_GET

    def _send(self, name: str) -> None:
        content = self.server.files[name]
        headers = _HEADERS | {
            "Content-Type": _TYPES.get(PurePosixPath(name).suffix, "application/octet-stream"),
            "Content-Length": str(len(content)),
            # An asset's name changes with its content.
            "Cache-Control": "max-age=31536000, immutable" if name.startswith("assets/") else "no-store",
        }
        self.send_response(HTTPStatus.OK)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content)

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not worth a line in the user's terminal."""
