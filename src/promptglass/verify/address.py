"""OLLAMA_HOST, read as Ollama's own client reads it."""

from __future__ import annotations

import ipaddress
import re
from typing import NamedTuple

_OLLAMA_PORT = 11434
_SCHEME_PORTS = {"http": 80, "https": 443}


class Address(NamedTuple):
    scheme: str
    host: str
    port: int
    path: str
    """Empty, or starting with a slash."""

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}:{self.port}{self.path}"


def parse_address(text: str) -> Address:
    """Any part may be missing, and a port that is not one gives way to the default."""
    text = text.strip()
    scheme, given, rest = ("https://ollama.com" if text == "ollama.com" else text).partition("://")
    default_port = _SCHEME_PORTS.get(scheme, _OLLAMA_PORT) if given else _OLLAMA_PORT
    if not given:
        scheme, rest = "http", text
    host, _, path = rest.partition("/")
    port = default_port
    if both := re.fullmatch(r"(?:\[([^][]*)\]|([^][:]*)):([^][:]*)", host):
        host = both[1] or both[2] or ""
        if re.fullmatch(r"\+?0*[0-9]{1,5}", both[3]) and int(both[3][-5:]) < 1 << 16:
            port = int(both[3][-5:])
    return Address(scheme, _connectable(host), port, f"/{path}".rstrip("/"))


def _connectable(host: str) -> str:
    """A server that listens on every address is reached on loopback; Windows cannot connect to 0.0.0.0."""
    try:
        address = ipaddress.ip_address(host.strip("[]") or "0.0.0.0")
    except ValueError:
        return host
    if address.is_unspecified:
        return "127.0.0.1" if address.version == 4 else "::1"
    return str(address)
