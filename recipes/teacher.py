"""Labels varied rewrites with `open-small`'s teacher: `open-large` and its backbone's entailment.

    python recipes/teacher.py DATA LABELS [KIND ...]

It goes on where it stopped. Several processes may each take their own kinds.
"""

import argparse
import itertools
import json
from collections.abc import Iterator
from pathlib import Path

from sets import Row
from states import BACKBONES
from unlabelled import KINDS

from meaningbert.files.atomic import replacing
from meaningbert.models import processor
from meaningbert.scoring.meaning import MeaningBERTScorer
from meaningbert.scoring.nli import NLIScorer
from meaningbert.text.inputs import Pair

_CHUNK_PAIRS = 48
ENTAILMENT_SHARE = 0.25


def rows(labels: Path, kind: str) -> Iterator[Row]:
    for path in sorted(labels.glob(f"{kind}.[0-9]*.json")):
        for source, candidate, score, *entailment in json.loads(path.read_text("utf-8")):
            rating = score + ENTAILMENT_SHARE * (sum(entailment) / 2 - score)
            yield {"source": source, "candidate": candidate, "rating": rating, "split": "train"}


def pairs_of(kind: str, data: Path, labels: Path) -> list[Pair]:
    """Kept on disk, since a model writes some of them."""
    path, own = labels / f"{kind}.pairs.json", KINDS[kind]
    if not path.exists():
        usable = (
            (source, rewrite)
            for source, rewrite in own.read(data)
            if source != rewrite
            and rewrite.strip(". ")
            and f"{source} {rewrite}".count(" ") < own.words
        )
        with replacing(path) as draft:
            draft.write_text(json.dumps([*itertools.islice(usable, own.pairs)]), "utf-8")
    return [(source, rewrite) for source, rewrite in json.loads(path.read_text("utf-8"))]


def main(data: Path, labels: Path, kinds: list[str]) -> None:
    labels.mkdir(parents=True, exist_ok=True)
    dtype, backbone = "mixed" if processor.has_bfloat16() else "float32", BACKBONES["large"]
    scorer = MeaningBERTScorer("open-large", dtype=dtype, progress=False)
    nli = NLIScorer(backbone.model, model_revision=backbone.revision, dtype=dtype, progress=False)
    for kind in kinds or KINDS:
        pairs = pairs_of(kind, data, labels)
        for start in range(0, len(pairs), _CHUNK_PAIRS):
            if (path := labels / f"{kind}.{start:05}.json").exists():
                continue
            sources, rewrites = zip(*pairs[start : start + _CHUNK_PAIRS], strict=True)
            with scorer.encoder.sharing_with(nli.encoder, scorer.runtime):
                scores = scorer.score(sources, rewrites)
                entailed = nli.score(sources + rewrites, rewrites + sources)
            with replacing(path) as draft:
                found = zip(
                    sources, rewrites, scores, entailed, entailed[len(scores) :], strict=False
                )
                draft.write_text(json.dumps([*found]), "utf-8")
        print(kind, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("kinds", nargs="*")
    main(**vars(parser.parse_args()))
