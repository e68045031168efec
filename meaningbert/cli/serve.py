"""meaningbert serve"""

import argparse
import contextlib
import gc
import ipaddress
import os
import signal
import socket
from collections.abc import Iterator
from typing import Any

from ..basics.extras import require
from ..basics.options import check_count
from .options import add_command, add_model_flags, flag, model_options, show_notes

_KEY_VARIABLE = "MEANINGBERT_API_KEY"
_LIMITS = {
    "max_pairs": (10_000, "the most pairs in one request"),
    "max_bytes": (10_000_000, "the most bytes in one request"),
    "max_queue": (256, "the most requests in hand at once"),
    "max_stall": (10, "the most seconds that a client may stall in mid-request"),
}


def register(commands: Any) -> None:
    parser = add_command(commands, "serve", run, "Score and check over HTTP, in shared batches.")
    parser.epilog = f"If {_KEY_VARIABLE} is set, clients must send it as a bearer token."
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="default: 127.0.0.1, which only this machine reaches")
    add(
        "--allow-anyone", action="store_true", help="with no key, serve other machines all the same"
    )
    add("--port", type=int, default=8000, help="default: 8000; 0 takes any free port")
    for name, (default, text) in _LIMITS.items():
        add(flag(name), type=int, default=default, metavar="N", help=f"{text}; default: {default}")
    add("--score-only", action="store_true", help="load no NLI model, and serve no check")
    add("--nli-model", help="the model that finds the words, the direction and contradiction")
    add_model_flags(parser, without=("metric", "labels"), default="open-large-2")


def run(args: argparse.Namespace) -> None:
    uvicorn, _ = require("uvicorn", "serve"), require("fastapi", "serve")
    for name in _LIMITS:
        check_count(name, getattr(args, name))
    if (key := os.environ.get(_KEY_VARIABLE)) is not None and not (key := key.strip()):
        raise ValueError(f"{_KEY_VARIABLE} is empty. Give it a key, or unset it to need none.")
    if key and args.allow_anyone:
        raise ValueError(f"{_KEY_VARIABLE} is set. Unset it, or leave out --allow-anyone.")
    with _bound(args, loopback_only=not key and not args.allow_anyone) as port:
        app, signature = _load(args, key)
        # By default, parsing a body of a million small lists spends seconds collecting garbage.
        gc.set_threshold(100_000)
        port.listen()
        host, number = port.getsockname()[:2]
        url = f"http://{f'[{host}]' if ':' in host else host}:{number}"
        # uvicorn finishes its requests and then repeats the signal, which would end in an error.
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
        for stop in (signal.SIGTERM, signal.SIGINT):
            signal.signal(stop, lambda *_: setattr(server, "should_exit", True))
        show_notes([f"Signature: {signature}", f"Ready at {url}, and described at {url}/docs"])
        server.run([port])


def _load(args: argparse.Namespace, key: str | None) -> tuple[Any, str]:
    from ..checking.checker import DEFAULT_MODEL, load_checker, nli_for
    from ..models.processor import release_workers
    from ..scoring.registry import resolve_scorer
    from ..service.gate import Access, Limits
    from ..service.lane import stoppable
    from ..service.routes import build_app

    scorer = resolve_scorer(**{"model": DEFAULT_MODEL, **model_options(args)}, progress=False)
    own: Any = stoppable(scorer)
    checker = (
        None if args.score_only else load_checker(own, stoppable(nli_for(own, args.nli_model)))
    )
    release_workers()
    limits = Limits(**{name: getattr(args, name) for name in _LIMITS})
    access = Access(
        key, args.allow_anyone, args.host, f"{_KEY_VARIABLE} set, or with --allow-anyone"
    )
    return build_app(own, checker, limits, access), scorer.signature


@contextlib.contextmanager
def _bound(args: argparse.Namespace, loopback_only: bool) -> Iterator[socket.socket]:
    """Taken before the model loads, so that a busy port is known at once."""
    with contextlib.ExitStack() as opened:
        try:
            family, kind, protocol, _, address = socket.getaddrinfo(
                args.host, None, type=socket.SOCK_STREAM
            )[0]
            if loopback_only and not ipaddress.ip_address(address[0]).is_loopback:
                raise ValueError(
                    f"Anyone who reaches {args.host} could use the service. Set a key in "
                    f"{_KEY_VARIABLE}, or add --allow-anyone if that is meant."
                )
            port = opened.enter_context(socket.socket(family, kind, protocol))
            if os.name == "posix":
                port.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            # Drops a client that stops reading its answer, which would hold up a shutdown.
            if timeout := getattr(socket, "TCP_USER_TIMEOUT", None):
                port.setsockopt(socket.IPPROTO_TCP, timeout, min(1000 * args.max_stall, 2**31 - 1))
            port.bind((address[0], args.port, *address[2:]))
        except (OSError, OverflowError) as error:
            raise ValueError(
                f"Cannot listen on {args.host}:{args.port}: {error}. Choose another --port or "
                "--host."
            ) from None
        yield port
