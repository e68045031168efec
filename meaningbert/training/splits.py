"""Divides labelled pairs into train, dev and test, so that no text is in two of them."""

import random
import warnings
from collections.abc import Mapping

from ..basics.wording import counted
from ..files.labelled import LabelledPair, source_key

SPLITS = ("train", "dev", "test")
_HELD_OUT_SHARE = 0.1

Sets = dict[str, list[LabelledPair]]


def split_by_source(
    files: Mapping[str, list[LabelledPair]], seed: int, both_sides: bool = True
) -> dict[str, Sets]:
    """For each split, each file's pairs. A `split` column is obeyed, and checked.

    Without `both_sides` only sources are kept apart, which unfinished runs of format 1 need.
    """
    pairs = [(name, pair) for name, rows in files.items() for pair in rows]
    family = _families(pairs, both_sides)
    stated: dict[int, LabelledPair] = {}
    for number, (_, pair) in zip(family, pairs, strict=True):
        if pair.split is None:
            continue
        if pair.split not in SPLITS:
            raise ValueError(f"{pair.where}: unknown split {pair.split!r}. Use train, dev or test.")
        first = stated.setdefault(number, pair)
        if first.split != pair.split:
            raise ValueError(
                f"The source {pair.source[:60]!r} is shared between splits: {first.split} "
                f"({first.where}) and {pair.split} ({pair.where}). Keep each source in one split, "
                "or remove the split column."
            )
    split_of = {number: str(pair.split) for number, pair in stated.items()}
    rng = random.Random(seed)
    free = sorted(set(family) - set(stated))
    rng.shuffle(free)
    held = round(len(free) * _HELD_OUT_SHARE)
    for place, number in enumerate(free):
        split_of[number] = "dev" if place < held else "test" if place < 2 * held else "train"
    if "dev" not in split_of.values():
        training = sorted(number for number, split in split_of.items() if split == "train")
        if len(training) < 2:
            raise ValueError(
                "Training needs at least two sources that are not in the test split, and that "
                "share no text. Add pairs, or say which go where in a split column."
            )
        chosen = rng.sample(training, max(1, round(len(training) * _HELD_OUT_SHARE)))
        split_of |= dict.fromkeys(chosen, "dev")
    if "train" not in split_of.values():
        raise ValueError("No pair is in the train split. Mark some, or remove the split column.")
    splits: dict[str, Sets] = {split: {} for split in SPLITS}
    for number, (name, pair) in zip(family, pairs, strict=True):
        splits[split_of[number]].setdefault(name, []).append(pair)
    return _without_leaks(splits) if both_sides else splits


def _without_leaks(splits: dict[str, Sets]) -> dict[str, Sets]:
    """A split column may put one text in two splits. The later split keeps it."""
    held: set[str] = set()
    clean: dict[str, Sets] = {}
    leaking = []
    for split in reversed(SPLITS):
        clean[split], own = {}, set()
        for name, pairs in splits[split].items():
            for pair in pairs:
                if held.isdisjoint(keys := [source_key(text) for text in pair[:2]]):
                    clean[split].setdefault(name, []).append(pair)
                    own.update(keys)
                else:
                    leaking.append(pair)
        held |= own
    if leaking:
        shared = (
            f"Held-out pairs share a text with {counted(len(leaking), 'other pair')}, such as "
            f"{leaking[0].where}"
        )
        if not (clean["train"] and clean["dev"]):
            raise ValueError(f"{shared}, and too few others remain. Remove the split column.")
        warnings.warn(f"{shared}. Only the held-out pairs are kept.", stacklevel=4)
    return {split: clean[split] for split in SPLITS}


def _families(pairs: list[tuple[str, LabelledPair]], both_sides: bool) -> list[int]:
    """Number the pairs so that a shared text, or a shared group in one file, shares a number."""
    from scipy.sparse import coo_array, csgraph

    nodes: dict[object, int] = {}
    sources = [nodes.setdefault(source_key(pair.source), len(nodes)) for _, pair in pairs]
    groups = [
        nodes.setdefault((name, pair.group), len(nodes)) if pair.group else source
        for source, (name, pair) in zip(sources, pairs, strict=True)
    ]
    # Rows that state their split are not joined by their rewrites, but checked afterwards.
    rewrites = [
        nodes.setdefault(source_key(pair.candidate), len(nodes))
        if both_sides and pair.split is None
        else source
        for source, (_, pair) in zip(sources, pairs, strict=True)
    ]
    ends = sources * 2, groups + rewrites
    links = coo_array(([1] * len(ends[0]), ends), shape=(len(nodes), len(nodes)))
    return csgraph.connected_components(links, directed=False)[1][sources].tolist()
