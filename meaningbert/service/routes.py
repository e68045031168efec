"""The routes, on FastAPI."""

import asyncio
import contextlib
import json
import logging
from collections.abc import AsyncIterator, Iterator, Sequence
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import HTMLResponse

from ..basics.options import spelled
from ..basics.version import __version__
from ..checking.checker import Checker
from ..checking.policy import Policy
from ..scoring.notices import notices_of
from ..scoring.scorer import RowReader, Scorer
from ..text.inputs import Pair, Row, check_rows
from . import bodies
from .gate import Access, Gate, Limits
from .lane import Lane, characters

WARNING_HEADER = "MeaningBERT-Warning"
# A row is never split between turns, so requests with a longer one take turns among themselves.
_LONG_ROW_CHARACTERS = 4000
_SWAGGER_BOX = '<div id="swagger-ui">'
_WITHOUT_SWAGGER = (
    "This page loads Swagger UI from cdn.jsdelivr.net. With no internet, read "
    '<a href="openapi.json">openapi.json</a>, which has the same facts.'
)
_log = logging.getLogger(__name__)


def build_app(scorer: Scorer, checker: Checker | None, limits: Limits, access: Access) -> FastAPI:
    """Work that grows with a request runs on a thread, so that the event loop always answers."""
    lanes = Lane(scorer.runtime), Lane(scorer.runtime)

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
        docs_url=None,
        redoc_url=None,
        exception_handlers={RequestValidationError: _refuse_body},
    )
    app.add_middleware(Gate, limits=limits, access=access)
    refusals = _refusals(limits, access)

    def rows_of(sources: Any, rewrites: Any, names: Pair) -> list[Row]:
        if (pairs := _count_pairs(sources, rewrites, limits.max_pairs)) > limits.max_pairs:
            limit = f"the limit of {limits.max_pairs:,}"
            raise HTTPException(413, f"Got {pairs:,} pairs, over {limit}. Send them in parts.")
        return check_rows(sources, rewrites, names)

    async def run(judge: RowReader, rows: list[Row], request: Request) -> Any:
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

    @app.get("/docs", include_in_schema=False)
    async def docs() -> Response:
        page = get_swagger_ui_html(
            openapi_url="openapi.json", title=app.title, swagger_favicon_url="data:,"
        )
        text = bytes(page.body).decode()
        return HTMLResponse(text.replace(_SWAGGER_BOX, _SWAGGER_BOX + _WITHOUT_SWAGGER))

    @app.get("/health", response_model=bodies.Health)
    async def health() -> Response:
        """The port opens only once the model is ready."""
        return _json({"status": "ready", "hashcode": scorer.signature})

    @app.post("/score", response_model=bodies.Scores, responses=refusals)
    async def score(body: bodies.ScoreRequest, request: Request) -> Response:
        """What `meaningbert score` prints as JSON."""
        names = "references", "predictions"
        with _as_422():
            rows = await asyncio.to_thread(rows_of, body.references, body.predictions, names)
        result = await run(scorer, rows, request)
        return await asyncio.to_thread(
            lambda: _json(result.to_dict(), notices=notices_of(result, rows))
        )

    @app.post("/check", response_model=bodies.Verdicts, responses=refusals)
    async def check(body: bodies.CheckRequest, request: Request) -> Response:
        """What `meaningbert check` prints as JSON. A row that fails is still a 200."""
        names = "sources", "rewrites"
        with _as_422():
            rows = await asyncio.to_thread(rows_of, body.sources, body.rewrites, names)
            judge = await asyncio.to_thread(checker_for, body)
        result = await run(judge, rows, request)
        return await asyncio.to_thread(lambda: _json(result.to_dict()))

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
                    f"?source=NAME, and one of: {', '.join(list(variables)[:50])}."
                )
            names = f"the variable {options.source!r}", "the output"
            rows = await asyncio.to_thread(
                rows_of, [variables[options.source]], [body.output], names
            )
            judge = checker_for(options)
        result = await run(judge, rows, request)
        reason = result.reasons[0] or "The rewrite keeps the meaning."
        return _json({"pass": bool(result), "score": 1 - result.risks[0], "reason": reason})

    return app


def _count_pairs(sources: Any, rewrites: Any, most: int) -> int:
    """Before any text is checked. Of more than `most` rows, none is looked at."""
    sources, rewrites = (own if isinstance(own, list) else [] for own in (sources, rewrites))
    if (rows := max(len(sources), len(rewrites))) > most:
        return rows
    return sum(len(own) if isinstance(own, list) else 1 for own in sources)


def _refusals(limits: Limits, access: Access) -> dict[int | str, dict[str, Any]]:
    meanings = {
        408: f"The body stalled for {limits.max_stall:g} seconds.",
        413: f"Over {limits.max_pairs:,} pairs, or over {limits.max_bytes:,} bytes.",
        422: "A bad row, which is named and counted from 0, or a bad field.",
        503: f"{limits.max_queue:,} requests are already in hand. Try again.",
    }
    if access.key:
        meanings[401] = "The header `Authorization: Bearer KEY` is missing or wrong."
    elif not access.anyone:
        meanings[403] = "The `Host` header names another machine."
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
        if fault["type"] == "value_error":
            return str(fault["ctx"]["error"])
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
