"""Writes the model card of a trained or a merged checkpoint."""

import dataclasses
import json
import re
from pathlib import Path

from ..models.checkpoints import ModelFiles
from ..reports.tables import markdown_table
from .outcome import Outcome
from .settings import Settings
from .splits import SPLITS, Sets

_OPENING = """\
---
license: {licence}
{base_model}language: en
library_name: transformers
inference: false
tags: [meaningbert]
---

# A meaning preservation scorer

It scores from 0 to 100 how well a rewrite keeps the meaning of its source. Load this folder with
`MeaningBERTScorer(FOLDER)`, or name it as the model of any command.

{terms}

## In plain transformers

{merge_first}This gives the package's score for a pair of up to {max_length} tokens,
and cuts a longer one.
A plain `pipeline` does not order, cut or scale as this code does, and so gives other scores.

```python
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

folder = "."  # this model's folder or Hub id
tokenizer = AutoTokenizer.from_pretrained(folder)
model = AutoModelForSequenceClassification.from_pretrained(folder).float().eval()


def score(source, rewrite):
    if not source.strip() or not rewrite.strip():
        return 0.0
    first, second = {order}
    inputs = tokenizer(first, second, truncation=True, max_length={max_length}, return_tensors="pt")
    with torch.no_grad():
        return (100 * model(**inputs).logits).clamp(0, 100).item()


print(score("The bridge is closed.", "The bridge is shut."))
```
"""
_TRAINING = "\n## Training\n"
_CANONICAL = "sorted([source, rewrite], key=lambda text: (len(text), text))"


def write_trained_card(
    folder: Path,
    backbone: ModelFiles,
    start: ModelFiles | None,
    settings: Settings,
    splits: dict[str, Sets],
    outcome: Outcome,
) -> None:
    options = dataclasses.asdict(settings) | {"learning_rate": settings.peak_learning_rate}
    names = dict.fromkeys(name for sets in splits.values() for name in sets)
    counts = [[name, *(len(splits[split].get(name, ())) for split in SPLITS)] for name in names]
    parts = [
        markdown_table(["Setting", "Value"], list(options.items())),
        markdown_table(["File", *SPLITS], counts),
        f"## Audit on the {outcome.split} split",
        outcome.to_markdown(),
    ]
    base = backbone.commit and str(backbone.checkpoint.location)
    _write(folder, base, start, _TRAINING + "".join(f"\n{part}\n" for part in parts))


def write_merged_card(folder: Path, adapter: ModelFiles) -> None:
    origin = json.loads(_read(adapter.folder / "config.json"))["meaningbert_adapter"]
    _, *training = _read(adapter.folder / "README.md").partition(_TRAINING)
    _write(folder, origin.get("revision") and origin["backbone"], adapter, "".join(training))


def _write(folder: Path, base: str | None, parent: ModelFiles | None, rest: str) -> None:
    """`base` is a Hub id. The weights hold those of `parent`, whose terms therefore go on."""
    config, licence = json.loads(_read(folder / "config.json")), "unknown"
    terms = "Its terms depend on its backbone and its data. State them before you share it."
    if parent:
        stated = re.search(r"^license: (.+)", _read(parent.folder / "README.md"), re.MULTILINE)
        named = parent.checkpoint.terms.lower().replace(" ", "-")
        licence = named or (stated[1] if stated else licence)
        if _copy_terms(parent.folder / "TERMS.md", folder / "TERMS.md"):
            terms = "It holds the weights of an adapter whose [terms](TERMS.md) apply to it too."
    is_canonical = config["meaningbert_pair_order"] == "canonical"
    opening = _OPENING.format(
        licence=licence,
        base_model=f"base_model: {base}\n" if base else "",
        terms=terms,
        merge_first="First run `meaningbert merge FOLDER OUTPUT`, and use that output.\n"
        * ("meaningbert_adapter" in config),
        max_length=config["meaningbert_max_length"],
        order=_CANONICAL if is_canonical else "source, rewrite",
    )
    (folder / "README.md").write_text(opening + rest, "utf-8")


def _copy_terms(source: Path, target: Path) -> bool:
    """As one file: terms that are linked to would be out of reach, so they are appended."""
    text = _read(source)
    for link in set(re.findall(r"\]\((\.\./[\w-]+/TERMS\.md)\)", text)):
        text = re.sub(rf"\[([^]]*)\]\({re.escape(link)}\)", r"\1 (below)", text)
        text += "\n" + _read(source.parent / link)
    return bool(text and target.write_text(text, "utf-8"))


def _read(path: Path) -> str:
    return path.read_text("utf-8") if path.is_file() else ""
