"""Gives the lines that a partner does not have the parts of the blocks that they replace."""

import re
from collections.abc import Iterator

import numpy as np

from ..document import Block
from .layout import Filling, Fillings, Guesser, Row

# Beyond so many combinations, little of the partner is left to go by.
_MOST_PAIRS = 40_000
# The share of a paragraph's words that a block must have, and that it must to go on in one.
_TO_TAKE, _TO_GO_ON = 0.4, 0.6


def in_place_of(
    rows: list[Row], missing: list[Block], guesser: Guesser, fillings: Fillings
) -> list[Block]:
    """Blocks for the guessed `rows`. They are those of `missing` that are like them, in order."""
    leaves = [(leaf, block) for block in missing for leaf in block.leaves()]
    items = [(number, cell) for number, row in enumerate(rows) for cell in row]
    if not leaves or len(leaves) * len(items) > _MOST_PAIRS:
        return guesser.blocks(rows, fillings)
    theirs = [_words(leaf.passage.printed()) for leaf, _ in leaves]
    shares = np.zeros((len(items), len(leaves)))
    bonus = np.zeros_like(shares)
    for item, (number, cell) in enumerate(items):
        own = _words(" ".join(line.text for line in cell))
        shares[item] = [len(own & other) / max(1, len(own)) for other in theirs]
        # A changed cell may share no word with what it was, and is known by its place.
        is_cell = len(rows[number]) > 1
        bonus[item] = [(_TO_TAKE + 0.1) * (is_cell and b.kind == "row") for _, b in leaves]
        bonus[item] -= [is_cell and block.kind != "row" and len(own) < 4 for _, block in leaves]
    may_go_on = [n > 0 and items[n - 1][0] != items[n][0] for n in range(len(items))]
    chosen = dict(_best_order(shares + bonus - _TO_TAKE, shares - _TO_GO_ON, may_go_on))
    blocks: list[Block] = []
    unplaced: list[Row] = []
    places = iter(range(len(items)))
    for row in rows:
        targets = [chosen.get(next(places)) for _ in row]
        owners = {leaves[target][1] for target in targets if target is not None}
        if None in targets or (len(owners) > 1 and any(own.kind == "row" for own in owners)):
            unplaced.append(row)
            continue
        blocks += guesser.blocks(unplaced, fillings)
        unplaced = []
        for cell, (leaf, block) in zip(row, (leaves[n or 0] for n in targets), strict=True):
            fillings[leaf] = Filling.of([*fillings.get(leaf, Filling()).lines, *cell])
            blocks += [block] * (block not in blocks[-8:])
    return blocks + guesser.blocks(unplaced, fillings)


def _best_order(
    taking: np.ndarray, going_on: np.ndarray, may_go_on: list[bool]
) -> Iterator[tuple[int, int]]:
    """The best choice of a leaf for each item, in which the leaves never go back."""
    # A state is the last leaf taken, counted from 1.
    best, steps = np.zeros(taking.shape[1] + 1), []
    best[1:] = -np.inf
    for take, go_on, may in zip(taking, going_on, may_go_on, strict=True):
        highest = np.maximum.accumulate(best)
        origin = np.maximum.accumulate(
            np.where(best > np.r_[-np.inf, highest[:-1]], np.arange(len(best)), 0)
        )
        options = [
            best,
            np.r_[-np.inf, highest[:-1] + take],
            best + np.r_[-np.inf, go_on if may else -1 - abs(go_on)],
        ]
        steps.append((np.argmax(options, 0), origin))
        best = np.max(options, 0)
    state = int(best.argmax())
    for item, (choices, origin) in reversed(list(enumerate(steps))):
        if choice := choices[state]:
            yield item, state - 1
        state = int(origin[state - 1]) if choice == 1 else state


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
