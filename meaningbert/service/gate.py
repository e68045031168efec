"""Turns a request away before its body is read: for its key, its size, or a full queue."""

import base64
import contextlib
import hmac
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send


@dataclass(frozen=True)
class Limits:
    """`max_queue` counts the requests that are in hand, and the others apply to each request."""

    max_pairs: int
    max_bytes: int
    max_queue: int


class Gate:
    """Only POST is guarded, so that health probes and the OpenAPI page always answer."""

    def __init__(self, app: ASGIApp, limits: Limits, key: str | None) -> None:
        self._app, self._limits, self._key, self._in_hand = app, limits, key, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST":
            return await self._app(scope, receive, send)
        if refusal := self._refusal(Headers(scope=scope)):
            return await refusal(scope, receive, send)
        self._in_hand += 1
        try:
            await self._app(scope, receive, send)
        finally:
            self._in_hand -= 1

    def _refusal(self, headers: Headers) -> JSONResponse | None:
        if self._key and not hmac.compare_digest(_key_in(headers), self._key.encode()):
            detail = "This service needs its key. Send the header `Authorization: Bearer KEY`."
            return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})
        if int(headers.get("content-length", 0)) > self._limits.max_bytes:
            detail = f"The body is over the limit of {self._limits.max_bytes:,} bytes. Split it."
            return JSONResponse({"detail": detail}, 413)
        if self._in_hand >= self._limits.max_queue:
            detail = f"The queue is at its limit of {self._limits.max_queue:,}. Try again soon."
            return JSONResponse({"detail": detail}, 503, {"Retry-After": "1"})
        return None


def _key_in(headers: Headers) -> bytes:
    scheme, _, value = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":  # promptfoo's webhook can only put a password in its URL
        with contextlib.suppress(ValueError):
            return base64.b64decode(value).partition(b":")[2]
    return value.strip().encode("latin-1") if scheme.lower() == "bearer" else b""
