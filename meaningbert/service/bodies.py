"""What the routes take and answer, for the OpenAPI page.

Texts skip pydantic's checks, so that a bad row gets the message that Python callers get.
"""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, SkipValidation, model_validator

Sources = Annotated[
    SkipValidation[list[str | list[str]]],
    Field(description="The source texts. A row may have a list of them, and its best one counts."),
]
Rewrites = Annotated[SkipValidation[list[str]], Field(description="One rewrite for each row.")]
Signature = Annotated[str, Field(description="The signature of the model and its settings.")]
# pydantic describes every fault that it finds, which takes seconds for a million of them.
Terms = Annotated[list[str], Field(max_length=10_000, fail_fast=True)]
_MOST_FIELDS = 100
_SOURCE, _REWRITE = "Take two tablets a day.", "Take three tablets a day."


class _FewFields(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _count_fields(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and len(fields) > _MOST_FIELDS:
            raise ValueError(f"Got {len(fields):,} fields. Put the rows in two lists; see /docs.")
        return fields


class ScoreRequest(_FewFields):
    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={"examples": [{"references": [_SOURCE], "predictions": [_REWRITE]}]},
    )

    references: Sources
    predictions: Rewrites


class CheckOptions(_FewFields):
    allow: Terms = Field([], description="Kinds of finding that do not fail a row.")
    deny: Terms = Field([], description="`framing`, which otherwise passes.")
    protect: Terms = Field([], description="Terms that must stay as they are.")
    max_risk: float | None = Field(None, description="From 0 to 1. Lower is stricter.")


class CheckRequest(CheckOptions):
    model_config = ConfigDict(
        extra="forbid",
        strict=True,
        json_schema_extra={"examples": [{"sources": [_SOURCE], "rewrites": [_REWRITE]}]},
    )

    sources: Sources
    rewrites: Rewrites


class WebhookOptions(CheckOptions):
    model_config = ConfigDict(extra="forbid")

    source: str = Field("source", description="The test's variable that holds the source text.")


class WebhookContext(BaseModel):
    vars: dict[str, Any]


class WebhookRequest(BaseModel):
    output: Annotated[SkipValidation[str], Field(description="The rewrite.")]
    context: WebhookContext


class Scores(BaseModel):
    scores: list[float] = Field(description="From 0 to 100, in the order of the rows.")
    meaningbert: float | None = Field(description="Their mean.")
    truncated: list[int] = Field(description="The rows, from 0, whose text was cut.")
    hashcode: Signature


class Words(BaseModel):
    start: int
    end: int
    text: str


class Finding(BaseModel):
    kind: str
    message: str
    source: Words | None
    rewrite: Words | None
    allowed: bool
    risk: float
    accepted: bool
    context: list[str] = Field(description="The source's and the rewrite's sentence.")
    id: str = Field(description="The same while the change and its place are.")
    place: dict[str, str | int | None] = Field(description="Its line and heading in the rewrite.")


class UnreadPart(BaseModel):
    kind: str
    state: str = Field(description="equal, differs, moved or not compared.")
    side: str
    place: str
    text: str


class Verdicts(BaseModel):
    format: int
    passed: list[bool]
    failures: int
    findings: list[list[Finding]]
    reference: list[int] = Field(description="Which of a row's sources its findings are about.")
    scores: list[float] = Field(description="Aligned scores, from 0 to 100.")
    hashcode: Signature
    risks: list[float] = Field(description="From 0 to 1.")
    unread: list[list[UnreadPart]] = Field(description="What no model read, such as pictures.")
    feedback: list[str] = Field(description="The faults, as text for a language model.")


class WebhookVerdict(BaseModel):
    passed: bool = Field(alias="pass")
    score: float = Field(description="1 minus the row's risk.")
    reason: str


class Health(BaseModel):
    status: str
    hashcode: Signature


class Refusal(BaseModel):
    detail: str = Field(description="The cause and the fix.")
