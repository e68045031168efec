"""Writes a trained checkpoint's model card."""

import dataclasses

from ..auditing.markdown import audit_markdown
from ..auditing.report import Audit
from ..reports.tables import markdown_table
from .settings import Settings
from .splits import SPLITS, Sets

_CARD = """\
---
pipeline_tag: text-classification
tags: [meaningbert]
---

# A meaning preservation scorer

It scores from 0 to 100 how well a rewrite keeps the meaning of its source. Load this folder with
`MeaningBERTScorer(FOLDER)`, or name it as the model of any command.

To use plain transformers, first run `meaningbert merge FOLDER OUTPUT` if the folder holds
`adapter.safetensors`. Pass {order}, cut to {max_length} tokens. The score is 100 times the logit,
clipped to 0-100.

## Training

{settings}

{data}

## Audit on the {split} split

{audit}
"""


def model_card(settings: Settings, splits: dict[str, Sets], report: Audit, audited: str) -> str:
    options = dataclasses.asdict(settings) | {"learning_rate": settings.peak_learning_rate}
    names = dict.fromkeys(name for sets in splits.values() for name in sets)
    counts = [[name, *(len(splits[split].get(name, ())) for split in SPLITS)] for name in names]
    canonical = "the text with fewer characters first (in a tie, the one that sorts first)"
    return _CARD.format(
        order=canonical if settings.canonical_order else "the source, then the rewrite",
        max_length=settings.max_length,
        settings=markdown_table(["Setting", "Value"], list(options.items())),
        data=markdown_table(["File", *SPLITS], counts),
        split=audited,
        audit=audit_markdown(report),
    )
