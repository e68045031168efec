"""The routes, on FastAPI."""

import asyncio
import contextlib
import json
import logging
from collections.abc import AsyncIterator, Iterator, Sequence
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from ..basics.options import spelled
from ..basics.version import __version__
from ..checking.checker import Checker
from ..checking.policy import Policy
from ..scoring.notices import notices_of
from ..scoring.scorer import Scorer
from ..text.inputs import Row, check_rows
from . import bodies
from .gate import Gate, Limits
from .lane import Lane, characters

WARNING_HEADER = "MeaningBERT-Warning"
# A row is never split between turns, so requests with a longer one take turns among themselves.
_LONG_ROW_CHARACTERS = 4000
_log = logging.getLogger(__name__)


def build_app(scorer: Scorer, checker: Checker | None, limits: Limits, key: str | None) -> FastAPI:
    lanes = Lane(), Lane()

    @contextlib.asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        for lane in lanes:
            lane.close()

    app = FastAPI(
        title="MeaningBERT",
        summary="Tells whether a rewrite kept the meaning of its source.",
        description=f"Warnings about empty, cut or foreign text are in `{WARNING_HEADER}` headers.",
        version=__version__,
        lifespan=lifespan,
        redoc_url=None,
        exception_handlers={RequestValidationError: _refuse_body},
    )
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=limits.max_bytes)
    app.add_middleware(Gate, limits=limits, key=key)
    refusals = _refusals(limits, key)

    async def run(judge: Scorer, rows: list[Row], request: Request) -> Any:
        if (pairs := sum(len(row.references) for row in rows)) > limits.max_pairs:
            limit = f"the limit of {limits.max_pairs:,}"
            raise HTTPException(413, f"Got {pairs:,} pairs, over {limit}. Send them in parts.")
        lane = lanes[any(characters(row) > _LONG_ROW_CHARACTERS for row in rows)]
        answer = asyncio.wrap_future(lane.submit(judge, rows))
        hung_up = asyncio.ensure_future(request.receive())
        hung_up.add_done_callback(lambda _: answer.cancel())
        await asyncio.wait([answer])
        hung_up.cancel()
        if answer.cancelled():
            raise HTTPException(499, "The client closed the connection.")
        with _as_422():
            return answer.result()

    def checker_for(options: bodies.CheckOptions) -> Checker:
        if checker is None:
            raise HTTPException(404, "This service was started to score only. Use /score.")
        policy = Policy.of(options.allow, options.deny, options.protect, options.max_risk)
        return checker.under(policy)

    @app.get("/health", response_model=bodies.Health)
    async def health() -> Response:
        """The port opens only once the model is ready."""
        return _json({"status": "ready", "hashcode": scorer.signature})

    @app.post("/score", response_model=bodies.Scores, responses=refusals)
    async def score(body: bodies.ScoreRequest, request: Request) -> Response:
        """What `meaningbert score` prints as JSON."""
        with _as_422():
            rows = check_rows(body.references, body.predictions)
        result = await run(scorer, rows, request)
        return _json(result.to_dict(), notices=notices_of(result, rows))

    @app.post("/check", response_model=bodies.Verdicts, responses=refusals)
    async def check(body: bodies.CheckRequest, request: Request) -> Response:
        """What `meaningbert check` prints as JSON. A row that fails is still a 200."""
        with _as_422():
            rows = check_rows(body.sources, body.rewrites, ("sources", "rewrites"))
            judge = checker_for(body)
        return _json((await run(judge, rows, request)).to_dict())

    @app.post("/promptfoo", response_model=bodies.WebhookVerdict, responses=refusals)
    async def promptfoo(
        body: bodies.WebhookRequest,
        options: Annotated[bodies.WebhookOptions, Query()],
        request: Request,
    ) -> Response:
        """Checks one output, for promptfoo's `webhook` assertion."""
        with _as_422(logged=True):  # promptfoo shows only the status
            if options.source not in (variables := body.context.vars):
                raise ValueError(
                    f"The test has no variable {options.source!r}. End the webhook's URL with "
                    f"?source=NAME, and one of: {', '.join(variables)}."
                )
            names = f"the variable {options.source!r}", "the output"
            rows = check_rows([variables[options.source]], [body.output], names)
            judge = checker_for(options)
        result = await run(judge, rows, request)
        reason = result.reasons[0] or "The rewrite keeps the meaning."
        return _json({"pass": bool(result), "score": 1 - result.risks[0], "reason": reason})

    return app


def _refusals(limits: Limits, key: str | None) -> dict[int | str, dict[str, Any]]:
    meanings = {
        **({401: "The header `Authorization: Bearer KEY` is missing or wrong."} if key else {}),
        413: f"Over {limits.max_pairs:,} pairs, or over {limits.max_bytes:,} bytes.",
        422: "A bad row, which is named and counted from 0, or a bad field.",
        503: f"{limits.max_queue:,} requests are already in hand. Try again.",
    }
    return {code: {"model": bodies.Refusal, "description": text} for code, text in meanings.items()}


@contextlib.contextmanager
def _as_422(logged: bool = False) -> Iterator[None]:
    try:
        with spelled(lambda name, value: name if value is None else f"{name}={json.dumps(value)}"):
            yield
    except (ValueError, TypeError) as error:
        if logged:
            _log.info(error)
        raise HTTPException(422, str(error).encode(errors="backslashreplace").decode()) from None


async def _refuse_body(request: Request, error: Any) -> Response:
    """One sentence for each fault. FastAPI's own answer would send the texts back."""

    def sentence(fault: dict[str, Any]) -> str:
        field = ".".join(map(str, fault["loc"][1:]))
        if fault["type"] == "json_invalid" or not field:
            return "Send one JSON object, with the header `Content-Type: application/json`."
        if fault["type"] == "extra_forbidden":
            return f"Unknown field {field!r}. The model and its settings are fixed; see /docs."
        return f"{field}: {fault['msg']}."

    return _json({"detail": " ".join(map(sentence, error.errors()[:5]))}, 422)


def _json(content: dict[str, Any], status: int = 200, notices: Sequence[str] = ()) -> Response:
    response = Response(json.dumps(content), status, media_type="application/json")
    for notice in notices:
        response.headers.append(WARNING_HEADER, notice)
    return response
