"""Turns a request away before it is parsed: for its host, key, size or pace, or a full queue."""

import asyncio
import base64
import contextlib
import hmac
import ipaddress
import re
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# So that a body which only drips times out as well.
_LEAST_BYTES_A_SECOND = 10_000


@dataclass(frozen=True)
class Limits:
    """`max_queue` counts the requests that are in hand, and the others apply to each request."""

    max_pairs: int
    max_bytes: int
    max_queue: int
    max_stall: float = 10


@dataclass(frozen=True)
class Access:
    """With no `key`, a request must be addressed to this machine, unless `anyone` may call."""

    key: str | None = None
    anyone: bool = False
    own_name: str = "localhost"
    how_to_open: str = "a key"  # in the words of whatever starts the service

    def admits_host(self, header: str) -> bool:
        """A web page can point its own name at 127.0.0.1, but cannot change this header."""
        name = re.sub(r":\d*$", "", header.lower()).strip("[]")
        is_local = name in ("localhost", self.own_name.lower()) or _is_loopback(name)
        return bool(self.key) or self.anyone or is_local


def _is_loopback(address: str) -> bool:
    try:
        return ipaddress.ip_address(address).is_loopback
    except ValueError:
        return False


class Gate:
    """Only POST needs the key and a place, so that health probes and the OpenAPI page answer."""

    def __init__(self, app: ASGIApp, limits: Limits, access: Access) -> None:
        self._app, self._limits, self._access = app, limits, access
        self._in_hand = self._bytes_arriving = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        try:
            self._check_host((request := Request(scope, receive)).headers)
            body = await self._admitted_body(request) if request.method == "POST" else None
        except HTTPException as refusal:
            answer = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
            return await answer(scope, receive, send)
        except ClientDisconnect:
            return None
        if body is None:
            return await self._app(scope, receive, send)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        self._in_hand += 1
        try:
            await self._app(scope, receive_again, send)
        finally:
            self._in_hand -= 1

    def _check_host(self, headers: Headers) -> None:
        if not self._access.admits_host(headers.get("host", "localhost")):
            raise HTTPException(
                403,
                "With no key, this service answers only at localhost or a loopback address. For "
                f"another name, start it with {self._access.how_to_open}.",
            )

    async def _admitted_body(self, request: Request) -> bytes:
        key = self._access.key
        if key and not hmac.compare_digest(_key_in(request.headers), key.encode()):
            detail = "This service needs its key. Send the header `Authorization: Bearer KEY`."
            raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})
        self._check_room(int(request.headers.get("content-length", 0)))
        try:
            return await self._read(request)
        except TimeoutError:
            detail = f"The body stalled for {self._limits.max_stall:g} seconds. Send it again."
            raise HTTPException(408, detail, {"Connection": "close"}) from None

    async def _read(self, request: Request) -> bytes:
        """A body takes no place in the queue until it is whole: only its bytes count."""
        body, stall, now = bytearray(), self._limits.max_stall, asyncio.get_running_loop().time
        try:
            async with asyncio.timeout_at(deadline := now() + stall) as timeout:
                async for part in request.stream():
                    body += part
                    self._bytes_arriving += len(part)
                    self._check_room(len(body))
                    deadline = min(now() + stall, deadline + len(part) / _LEAST_BYTES_A_SECOND)
                    timeout.reschedule(deadline)
            return bytes(body)
        finally:
            self._bytes_arriving -= len(body)

    def _check_room(self, size: int) -> None:
        most_bytes, most = self._limits.max_bytes, self._limits.max_queue
        if size > most_bytes:
            detail = f"The body is over the limit of {most_bytes:,} bytes. Split it."
            raise HTTPException(413, detail)
        if self._in_hand >= most or self._bytes_arriving > most * most_bytes:
            detail = f"The queue is at its limit of {most:,}. Try again soon."
            raise HTTPException(503, detail, {"Retry-After": "1"})


def _key_in(headers: Headers) -> bytes:
    scheme, _, value = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":  # promptfoo's webhook can only put a password in its URL
        with contextlib.suppress(ValueError):
            return base64.b64decode(value).partition(b":")[2]
    return value.strip().encode("latin-1") if scheme.lower() == "bearer" else b""
