"""Questions to a running Ollama, none of which makes it generate, pull, store or forward anything."""

from __future__ import annotations

import contextlib
import http.client
import json
from typing import Any, BinaryIO, cast

from promptglass import limits
from promptglass.checks.diff import Answer
from promptglass.errors import InputError, OllamaError, UnsupportedError
from promptglass.ollama.names import Name
from promptglass.reading import read_all
from promptglass.remarks import Remark
from promptglass.sources.environment import variable
from promptglass.sources.store import split_location
from promptglass.verify.address import parse_address

CONNECT_SECONDS = 5
ANSWER_SECONDS = 600
"""Ollama loads the model before it renders."""
ANSWER_SIZE = 8 * limits.OUTPUT_SIZE
"""JSON spells some characters in six bytes."""

_OPTION = "_debug_render_only"


class Server:
    """An Ollama at `host` (by default OLLAMA_HOST). Proxies are not used, and redirects are not followed."""

    def __init__(self, host: str | None = None) -> None:
        self.address = parse_address(variable("OLLAMA_HOST") if host is None else host)
        self._renders: set[str] = set()
        self._local_models: set[str] = set()
        version = self._call("GET", "/api/version")[1].get("version")
        if not isinstance(version, str):
            raise self._not_ollama()
        self.version = version

    def require_model(self, name: str) -> None:
        """Ollama hands requests for a cloud model on, and draws for an image model whatever the request says."""
        if name in self._local_models:
            return
        if split_location(name)[1]:
            raise UnsupportedError(Remark("sources.cloud", name=name))
        status, shown = self._call("POST", "/api/show", json.dumps({"model": name}))
        if status == http.client.NOT_FOUND:
            reason = Remark("verify.no-model", name=name, address=str(self.address))
            raise InputError(reason, hint=Remark("verify.create-first"))
        if status != http.client.OK:
            raise InputError(Remark("verify.not-shown", name=name, status=status, message=_error_message(shown)))
        if shown.get("remote_host"):
            raise UnsupportedError(Remark("sources.cloud", name=name))
        if isinstance(capabilities := shown.get("capabilities"), list) and "image" in capabilities:
            raise UnsupportedError(Remark("sources.image-model", name=name))
        self._local_models.add(name)

    def render(self, name: str, endpoint: str, debug_body: str) -> Answer:
        self.require_model(name)
        self._require_option(endpoint)
        status, reply = self._call("POST", endpoint, debug_body)
        if status != http.client.OK:
            return Answer(error=OllamaError(status, _error_message(reply)))
        if reply.get("done_reason") == "load":
            return Answer("")
        debug = reply.get("_debug_info")
        if not isinstance(debug, dict) or not isinstance(prompt := debug.get("rendered_template"), str):
            raise InputError(Remark("verify.no-prompt", version=self.version))
        return Answer(prompt)

    def context_length(self, name: Name) -> int | None:
        """The context that a loaded model runs with, which by default depends on the server's memory."""
        loaded = self._call("GET", "/api/ps")[1].get("models")
        for model in loaded if isinstance(loaded, list) else ():
            if isinstance(model, dict) and str(model.get("name")).lower() == name.short.lower():
                length = model.get("context_length")
                return length if isinstance(length, int) and length > 0 else None
        return None

    def _require_option(self, endpoint: str) -> None:
        """A server that lacks the option would generate a reply, and version numbers tell nothing of forks.

        So it first gets a request with no model and a value of the wrong type: only one that knows the option names it.
        """
        if endpoint not in self._renders:
            status, reply = self._call("POST", endpoint, json.dumps({_OPTION: 0}))
            if status != http.client.BAD_REQUEST or f".{_OPTION} of type bool" not in _error_message(reply):
                reason = Remark("verify.too-old", version=self.version, endpoint=endpoint)
                raise InputError(reason, hint=Remark("verify.update"))
            self._renders.add(endpoint)

    def _call(self, method: str, path: str, body: str | None = None) -> tuple[int, dict[str, Any]]:
        with contextlib.closing(self._connect()) as connection:
            try:
                headers = {"Content-Type": "application/json"}
                connection.request(method, self.address.path + path, body and body.encode(), headers)
                response = connection.getresponse()
                data = read_all(cast("BinaryIO", response), str(self.address), ANSWER_SIZE)
            except (OSError, http.client.HTTPException, UnicodeError) as error:
                raise InputError(Remark("verify.no-answer", address=str(self.address), cause=_cause(error))) from None
        if 300 <= response.status < 400:
            raise InputError(Remark("verify.redirected", address=str(self.address)))
        if response.status in (http.client.UNAUTHORIZED, http.client.FORBIDDEN):
            raise InputError(Remark("verify.forbidden", address=str(self.address), status=response.status))
        try:
            # A panic inside Ollama leaves the body empty.
            reply = json.loads(data or b"{}")
        except (ValueError, RecursionError):
            raise self._not_ollama() from None
        if not isinstance(reply, dict):
            raise self._not_ollama()
        return response.status, reply

    def _connect(self) -> http.client.HTTPConnection:
        scheme, host, port, _ = self.address
        if scheme not in ("http", "https"):
            raise InputError(Remark("verify.bad-scheme", address=str(self.address)))
        kind = http.client.HTTPSConnection if scheme == "https" else http.client.HTTPConnection
        try:
            connection = kind(host, port, timeout=CONNECT_SECONDS)
            connection.connect()
        except (OSError, http.client.HTTPException, ValueError) as error:
            reason = Remark("verify.no-server", address=str(self.address), cause=_cause(error))
            raise InputError(reason, hint=Remark("verify.start")) from None
        connection.sock.settimeout(ANSWER_SECONDS)
        return connection

    def _not_ollama(self) -> InputError:
        return InputError(Remark("verify.not-ollama", address=str(self.address)))


def _error_message(reply: dict[str, Any]) -> str:
    error = reply.get("error", "")
    return str(error.get("message", "") if isinstance(error, dict) else error)


def _cause(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error).strip() or type(error).__name__
