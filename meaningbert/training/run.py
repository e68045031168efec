"""A training run, from files to a finished checkpoint folder."""

import dataclasses
import hashlib
import json
import logging
import os
import shutil
import warnings
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import torch

from ..auditing.contrasts import contrasts
from ..auditing.report import Audit
from ..auditing.run import audit_sets
from ..basics.extras import require
from ..basics.options import option
from ..basics.wording import counted
from ..files.atomic import check_new_folder, exclusive, replacing
from ..files.labelled import Labelling
from ..files.pairs import unused_name
from ..files.table import PathLike
from ..models.checkpoints import Checkpoint
from ..models.pretrained import load_tokenizer, quiet_transformers
from ..models.tokens import Tokenizer
from ..scoring.meaning import MeaningBERTScorer
from .card import write_trained_card
from .examples import dev_examples, is_usable, training_examples
from .model import build_model, inherited_settings, save_model, starting_point
from .outcome import Outcome
from .settings import Settings
from .splits import Sets, split_by_source

WORK_FOLDER = "unfinished"
# Format 1 kept only sources apart between splits, and used float32 on a CPU.
RESUME_FORMAT = 2
_log = logging.getLogger(__name__)


def train(
    files: PathLike | Sequence[PathLike],
    output: PathLike,
    *,
    reference_column: str | None = None,
    prediction_column: str | None = None,
    rating_column: str | None = None,
    scale: tuple[float, float] | None = None,
    keep: Collection[str] | None = None,
    reverse: Collection[str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    quotes: str | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Train a checkpoint into the folder `output`, and return its audit.

    `options` are those of `meaningbert train`, listed in docs/training.md. After an interruption,
    the same call resumes.
    """
    options |= {n: os.fspath(options[n]) for n in ("backbone", "start_from") if n in options}
    return train_files(files, output, Labelling.among(locals()), options).to_dict()


def train_files(
    files: PathLike | Sequence[PathLike],
    output: PathLike,
    labelling: Labelling,
    given: dict[str, Any],
) -> Outcome:
    """Settings that are not `given` come from the checkpoint that the run goes on from, if any."""
    settings = Settings(**given)
    for module in ("peft", "accelerate", "scipy"):
        require(module, "train")
    folder, work = Path(output), Path(output, WORK_FOLDER)
    if not work.is_dir():
        check_new_folder(folder)
    paths = [files] if isinstance(files, str | os.PathLike) else files
    earlier = _earlier_run(work)
    sets = _read(paths, labelling)
    if start := starting_point(settings):
        own = inherited_settings(start)
        own = {name: earlier["settings"][name] for name in own} if earlier else own
        if "backbone" in given and given["backbone"] != own.get("backbone"):
            own.pop("backbone_revision", None)
        settings = Settings(**own | given)
    if legacy := earlier.get("format") == 1:
        _log.info("This run began on an earlier release, whose splits may share a rewrite.")
        if settings.cpu or not torch.cuda.is_available():
            settings = dataclasses.replace(settings, dtype="float32")
    splits = split_by_source(sets, settings.seed, both_sides=not legacy)
    train_set = training_examples(splits["train"], settings)
    dev_set = dev_examples(splits["dev"], settings)
    backbone = Checkpoint(settings.backbone, revision=settings.backbone_revision or None).locate()
    require("transformers", "train").set_seed(settings.seed)
    model, tokenizer = build_model(backbone, settings), load_tokenizer(backbone.folder)
    pair_tokenizer = Tokenizer(tokenizer, model.config, settings.max_length, 0)
    run = {
        "settings": _recorded(settings),
        "backbone": backbone.identity(),
        "data": hashlib.sha256(json.dumps([train_set, dev_set]).encode()).hexdigest(),
    }
    from .fitting import fit

    work.mkdir(parents=True, exist_ok=True)
    with exclusive(work / "run.json"):
        _start_or_resume(work, run, earlier)
        _log.info(f"Training on {len(train_set)} pairs, choosing on {len(dev_set)}.")
        with quiet_transformers():
            fit(model, pair_tokenizer, train_set, dev_set, settings, work)
        staged = work / folder.resolve().name
        save_model(model, tokenizer, backbone, staged)
        split = "test" if splits["test"] else "dev"
        del model
        audits = {"after": _audit(staged, splits[split], settings)}
        if start:
            audits["before"] = _audit(settings.start_from or start.folder, splits[split], settings)
        tested = contrasts(splits[split], audits, 1000, settings.seed) if start else []
        outcome = Outcome(split, audits["after"], audits.get("before"), tested)
        (staged / "audit.json").write_text(json.dumps(outcome.to_dict(), indent=2), "utf-8")
        write_trained_card(staged, backbone, start, settings, splits, outcome)
        # The config moves last: without it, nothing loads a half-moved folder.
        for path in sorted(staged.iterdir(), key=lambda path: path.name == "config.json"):
            shutil.copymode(work / "run.json", path)  # safetensors writes for its owner alone
            path.replace(folder / path.name)
    shutil.rmtree(work)
    return outcome


def _audit(checkpoint: PathLike, sets: Sets, settings: Settings) -> Audit:
    """The scorer ends here: it maps its weights, which Windows would then refuse to move."""
    scorer = MeaningBERTScorer(checkpoint, device="cpu" if settings.cpu else None)
    report = audit_sets(sets, scorer, {}, seed=settings.seed)
    # A checkpoint gets shared, so none of its data goes with it.
    return dataclasses.replace(
        report, files=[dataclasses.replace(f, worst=[]) for f in report.files]
    )


def _read(paths: Sequence[PathLike], labelling: Labelling) -> Sets:
    sets: Sets = {}
    for path in paths:
        pairs, notes = labelling.read(path)
        for note in notes:
            _log.info(note)
        usable = [pair for pair in pairs if is_usable(pair)]
        if not usable:
            raise ValueError(
                f"{os.fspath(path)} has no pair to train on. Name its ratings with "
                f"{option('rating_column')}, or its classes with {option('keep')} and "
                f"{option('reverse')}."
            )
        if len(usable) < len(pairs):
            first = next(pair for pair in pairs if not is_usable(pair))
            warnings.warn(
                f"Left out {counted(len(pairs) - len(usable), 'pair')} with an empty text, no "
                f"weight or a label that neither keeps nor reverses, such as {first.where}.",
                stacklevel=3,
            )
        sets[unused_name(Path(path).name, list(sets))] = usable
    if len({(p.rating, p.keeps, p.bounds) for pairs in sets.values() for p in pairs}) < 2:
        raise ValueError(
            "Every pair has the same label, which can only teach constant predictions. "
            "Pass files with varied labels."
        )
    return sets


def _earlier_run(work: Path) -> dict[str, Any]:
    if not any(work.glob("checkpoint-*")):
        return {}
    earlier = json.loads((work / "run.json").read_text(encoding="utf-8"))
    if earlier["format"] > RESUME_FORMAT:
        raise ValueError(f"{work} was written by a later MeaningBERT. Upgrade to resume it.")
    # Settings added since then keep their defaults.
    return earlier | {"settings": _recorded(Settings(**earlier["settings"]))}


def _recorded(settings: Settings) -> dict[str, Any]:
    """A run may go on at another precision, as it does on another machine."""
    same = dataclasses.replace(settings, dtype="auto", lora_targets=",".join(settings.targets))
    return dataclasses.asdict(same)


def _start_or_resume(work: Path, run: dict[str, Any], earlier: dict[str, Any]) -> None:
    record = work / "run.json"
    if not earlier:
        with replacing(record) as path:
            path.write_text(json.dumps({"format": RESUME_FORMAT, **run}, indent=2), "utf-8")
    elif changed := [key for key in run if earlier[key] != run[key]]:
        raise ValueError(
            f"{work.parent} holds an unfinished run with other {changed[0]} (see {record}). "
            "Repeat that command to resume it, or choose a new folder."
        )
