"""Training pairs made by rule."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from meaningbert.files.labelled import Labelling
from meaningbert.training.constructed.harmful import HARMFUL
from meaningbert.training.constructed.harmless import HARMLESS
from meaningbert.training.constructed.pairs import construct
from meaningbert.training.examples import training_examples
from meaningbert.training.settings import Settings

FAITHFUL = [
    ("Baggage may not exceed 8 kg.", "Your bag must not weigh more than 8 kg."),
    ("The gate closes at 14:30 on 3 May.", "We shut the gate at 14:30 on 3 May."),
    ("Refunds need a receipt.", "The seller pays the buyer back only if there is a receipt."),
    ("Drying takes 2 hours.", "If the air is warm, the paint is dry in 2 hours."),
]


def outcomes(edit, text):
    return {edit(text, random.Random(seed)) for seed in range(60)}


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        (
            "number",
            "It opened in 1932.",
            {f"It opened in {1932 + n}." for n in (-20, -10, -3, -1, 1, 2, 10)},
        ),
        ("unit", "Add 5 mg.", {"Add 5 mcg.", "Add 5 g.", "Add 5 kg."}),
        ("date", "Come at 9 am.", {"Come at 9 pm."}),
        ("bound", "Use at least one.", {"Use at most one."}),
        ("obligation", "You must wait.", {"You may wait."}),
        ("negation", "Do not mix them.", {"Mix them."}),
        ("roles", "The seller pays the buyer.", {"The buyer pays the seller."}),
        ("roles", "The seller and the buyer sign.", {None}),
        ("condition", "Go in unless it is red.", {"Go in."}),
        ("condition", "Bake for an hour, or until it is brown.", {None}),
    ],
)
def test_harmful_edits(kind, text, expected):
    assert outcomes(HARMFUL[kind], text) == expected


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("date", "Come at 14:30.", {"Come at 2:30 pm."}),
        ("date", "Come at 12 am.", {"Come at 00:00."}),
        ("date", "It fell on 2 August 2019.", {"It fell on August 2, 2019."}),
        ("number", "Bring 3 forms.", {"Bring three forms."}),
        ("conversion", "Add 0.5 g.", {"Add 500 mg."}),
        ("conversion", "Wait 1 to 2 hours.", {None}),
        ("bound", "Add more than 3.", {"Add over 3."}),
        ("negation", "It does not fit.", {"It doesn't fit."}),
    ],
)
def test_harmless_edits(kind, text, expected):
    assert outcomes(HARMLESS[kind], text) == expected


@given(st.integers(0, 1000))
def test_constructed_pairs_are_seeded_and_bounded(seed):
    made = construct(FAITHFUL, 60, random.Random(seed))
    assert made == construct(FAITHFUL, 60, random.Random(seed)) and len(made) > 20
    for pair in made:
        assert pair.low >= 88 if pair.kind.startswith("harmless") else pair.high <= 55
        assert (pair.source, pair.rewrite) not in FAITHFUL


def test_only_faithful_pairs_are_edited_also_in_paragraphs(tmp_path):
    rows = [f"{a}\t{b}\t95" for a, b in FAITHFUL] + ["The fee is 7 euros.\tIt is 9 euros.\t20"]
    (path := tmp_path / "own.tsv").write_text("\n".join(["source\tcandidate\trating", *rows]))
    sets, options = {"own": Labelling().read(path)[0]}, {"controls": 0, "canonical_order": True}
    made = training_examples(sets, Settings(constructed=30, **options))[5:]
    assert len(training_examples(sets, Settings(**options))) == 5
    assert not any("euros" in e.first + e.second for e in made)
    paragraphs = [e for e in made if e.first.count(". ") > 0]
    assert any(e.low > 0.8 for e in paragraphs) and any(e.high < 0.6 for e in paragraphs)
