"""Runs the models once over the marked rows, and keeps what they say on disk.

    python recipes/states.py large DATA STATES [SET ...]

It goes on where it stopped. Several processes may each take their own sets. Every head is
fitted with an open checkpoint's scores, which keeps all of them fit for commercial use. `base`
takes those of `large`, so run that first.
"""

import argparse
import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from marked_rows import CHOOSING, FITTED, Marked, framing_sentences

from meaningbert.checking.evidence.head import FRAMING_PREMISE
from meaningbert.files.atomic import replacing
from meaningbert.models.word_states import read_words
from meaningbert.scoring.meaning import MeaningBERTScorer
from meaningbert.scoring.nli import NLIScorer
from meaningbert.text.words import split_words

_CHUNK_ROWS = 48


class Backbone(NamedTuple):
    """The states after `depths` layers are read for words, and after `role_depths` for framing."""

    model: str
    revision: str
    depths: list[int]
    role_depths: list[int]


BACKBONES = {
    "large": Backbone(
        "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli",
        "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7",
        [17, 20, 24],
        [8, 12, 16],
    ),
    "base": Backbone(
        "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
        "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
        [8, 10, 12],
        [4, 6, 8],
    ),
    "small": Backbone(
        "cross-encoder/nli-deberta-v3-xsmall",
        "a150876415327c80daeff35ca6f68f5ed8cf5c24",
        [8, 10, 12],
        [4, 6, 8],
    ),
}
SCORERS = {"large": "open-large-2", "small": "open-small"}


def chunks(rows: list[Any], folder: Path) -> Iterator[tuple[list[Any], Path]]:
    for start in range(0, len(rows), _CHUNK_ROWS):
        chunk = rows[start : start + _CHUNK_ROWS]
        texts = [(row.texts, row.before) if isinstance(row, Marked) else row[0] for row in chunk]
        yield chunk, folder / f"{hashlib.sha256(repr(texts).encode()).hexdigest()[:16]}.npz"


def questions(rows: list[Marked]) -> list[tuple[str, str]]:
    """Each row's source as the hypothesis, then its rewrite."""
    return [
        (f"{row.before[1 - side]} {row.texts[1 - side]}".strip(), row.texts[side])
        for row in rows
        for side in (0, 1)
    ]


def save(path: Path, **arrays: Any) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, **arrays)


def main(name: str, data: Path, states: Path, sets: list[str], dtype: str) -> None:
    backbone = BACKBONES[name]
    nli = NLIScorer(backbone.model, model_revision=backbone.revision, dtype=dtype, progress=False)
    scorer = (
        MeaningBERTScorer(SCORERS[name], dtype=dtype, progress=False) if name in SCORERS else None
    )
    (folder := states / name).mkdir(parents=True, exist_ok=True)

    def read(pairs: list[tuple[str, str]], split: Any, depths: list[int]) -> dict[str, Any]:
        found = read_words(nli.encoder, nli.runtime, pairs, split, depths, lambda x: x.half())
        inferences = nli.percentages(np.array([own.logits for own in found]))
        return {"inferences": inferences, "words": np.concatenate([own.words for own in found])}

    for part in sets or [*FITTED, *CHOOSING, "framing"]:
        own = framing_sentences() if part == "framing" else (FITTED | CHOOSING)[part].rows(data)
        for rows, path in ((rows, path) for rows, path in chunks(own, folder) if not path.exists()):
            if part == "framing":
                pairs = [(FRAMING_PREMISE, text) for text, _ in rows]
                save(path, **read(pairs, lambda text: [(0, len(text))], backbone.role_depths))
            elif scorer:
                with scorer.encoder.sharing_with(nli.encoder, scorer.runtime):
                    scores = scorer.score(*zip(*(row.texts for row in rows), strict=True))
                    save(path, scores=scores, **read(questions(rows), split_words, backbone.depths))
            else:
                save(path, **read(questions(rows), split_words, backbone.depths))
        print(part, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=BACKBONES)
    parser.add_argument("data", type=Path)
    parser.add_argument("states", type=Path)
    parser.add_argument("sets", nargs="*")
    parser.add_argument("--dtype", default="float32")
    main(**vars(parser.parse_args()))
