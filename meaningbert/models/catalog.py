"""The named checkpoints."""

import os
from dataclasses import replace

from ..basics.options import option
from .checkpoints import Checkpoint

DEFAULT = "large"
_AUTHORS = Checkpoint(
    "davebulaval/MeaningBERT",
    terms="MIT",
    advice="'open-large-2' and 'open-small' do not need this repository, but their scores differ.",
)
# A name keeps its scores, so a shipped adapter's files never change. New weights get a new name.
CHECKPOINTS = {
    str(checkpoint.name): checkpoint
    for checkpoint in (
        replace(
            _AUTHORS,
            name="large",
            subfolder="large",
            head="clamped",
            max_length=256,
            megabytes=1740,
            summary="the authors' current model, and the default",
        ),
        replace(
            _AUTHORS,
            name="base",
            subfolder="base",
            max_length=256,
            published=False,
            summary="the authors' smaller model",
        ),
        replace(
            _AUTHORS,
            name="v1",
            head="linear",
            max_length=512,
            megabytes=438,
            summary="the authors' first model, which is blind to negation",
        ),
        Checkpoint(
            name="bundled",
            sha256="2de8884fc042",
            terms="CC BY-NC-SA 4.0",
            megabytes=378,
            summary="this project's middle-sized adapter, for research",
        ),
        Checkpoint(
            name="open-large",
            sha256="581903aba126",
            terms="CC BY-SA 4.0",
            megabytes=879,
            summary="the adapter that open-large-2 continues, for any use",
        ),
        Checkpoint(
            name="open-small",
            sha256="2df7c181fb15",
            terms="CC BY-SA 4.0",
            megabytes=292,
            summary="this project's fastest adapter, for any use",
        ),
        Checkpoint(
            name="bundled-large",
            sha256="edea0f6c53ad",
            terms="CC BY-NC-SA 4.0",
            megabytes=879,
            summary="this project's earlier large adapter, for research",
        ),
        Checkpoint(
            name="open-large-2",
            sha256="0aeb5b4146c8",
            terms="CC BY-SA 4.0",
            megabytes=879,
            summary="this project's most accurate adapter for any use",
        ),
    )
}
PUBLISHED = [name for name, checkpoint in CHECKPOINTS.items() if checkpoint.published]


def named(name: str) -> Checkpoint:
    if name not in CHECKPOINTS:
        raise ValueError(
            f"Unknown checkpoint {name!r}. The names are {', '.join(CHECKPOINTS)}. For your own "
            f"model, pass an existing folder or a Hub id (OWNER/NAME) as {option('checkpoint')}."
        )
    if not CHECKPOINTS[name].published:
        others = ", ".join(PUBLISHED)
        raise ValueError(f"The checkpoint {name!r} is not published yet. Use one of: {others}.")
    return CHECKPOINTS[name]


def resolve(
    model: str | os.PathLike[str], subfolder: str | None = None, revision: str | None = None
) -> Checkpoint:
    """The named checkpoint that a request stands for, or else the user's own."""
    own = Checkpoint(model, subfolder, revision)
    if not isinstance(model, str) or (own.folder and model not in CHECKPOINTS):
        return own
    if "/" not in model and os.sep not in model:
        if subfolder and subfolder != named(model).subfolder:
            raise ValueError(
                f"{option('subfolder', subfolder)} cannot go with the name {model!r}. Pass a name "
                "alone, or a Hub id or folder with the subfolder."
            )
        return replace(named(model), revision=revision)
    wanted = (model.lower(), (subfolder or "").strip("/") or None)
    for name, known in CHECKPOINTS.items():
        if (str(known.location).lower(), known.subfolder) == wanted:
            return replace(named(name), revision=revision)
    return own
