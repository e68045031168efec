"""The rules of `check`, with no model: sentences are matched by their words alone."""

import difflib
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from meaningbert.checking.evidence import Case
from meaningbert.checking.gathering import compare
from meaningbert.checking.grouping import Grouping
from meaningbert.checking.highlights import pieces
from meaningbert.checking.markers import changed_markers
from meaningbert.checking.rules import RULES
from meaningbert.checking.sentences import match_copies, read_sentences
from meaningbert.text.alignment import align_pairs


class Words:
    room = 250

    def count(self, texts):
        return [len(text.split()) for text in texts]


def likeness(pairs):
    scores = [100 * difflib.SequenceMatcher(None, *pair).ratio() for pair in pairs]
    return np.array(scores), np.zeros(len(pairs), dtype=bool)


def findings(source, rewrite, protect=()):
    match_copies(sides := (read_sentences(source), read_sentences(rewrite)))
    grouping = Grouping(sides)
    groups = grouping.groups(align_pairs([grouping.layout], likeness, Words(), 2)[0])
    for group in groups:
        compare(group, protect)
    case = Case((source, rewrite), sides, groups=groups)
    return [finding for rule in RULES for finding in rule.find(case)]


def said(*arguments):
    return list(map(str, findings(*arguments)))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("https://a.example/account", "https://a.example/accounts"),
        ("help.example.com", "help.example.org"),
        ("billing-eu@example.com", "billing@example.com"),
        ("{first_name}", "{name}"),
        ("{{ city }}", "{{ town }}"),
        ("%s", "%d"),
        ("<username>", "<user>"),
        ("/etc/acme/a.yml", "/etc/acme/a.yaml"),
        ("--dry-run", "--dry-runs"),
        ("max_size", "max_sizes"),
        ("v2.10", "v2.1"),
        ("1.2.3", "1.2.30"),
        ("555-010-0199", "555-010-0198"),
        ("4000123456781234", "4000123456781235"),
        ("#A-48213", "#A-48231"),
        ("SAVE20X", "SAVE20"),
        ("004821", "4821"),
    ],
)
def test_a_changed_literal_gives_both_spellings(old, new):
    assert said(f"Please use {old} today.", f"Today, use {new}.") == [
        f"literal: “{old}” became “{new}”"
    ]
    assert said(f"Please use {old} today.", f"Today, use {old}.") == []


@pytest.mark.parametrize(
    ("source", "rewrite", "expected"),
    [
        ("Install Python 3.10.", "Install Python 3.1.", ["literal: “3.10” became “3.1”"]),
        ("Run `git -d x`.", "Run `git -D x`.", ["literal: “git -d x” became “git -D x”"]),
        ("Run `ls` here.", "Run ls here.", []),
        ("See the [rules](a/b).", "See the rules.", ["literal: “a/b” was lost"]),
        ("Hello, it has come.", "Hello {name}, it has come.", ["literal: “{name}” is new"]),
        ("Call 555-010-0199.", "Call (555) 010 0199.", []),
        ("It cost 1234567 dollars.", "It cost $1,234,567.", []),
        ("COVID-19 spread in 2020.", "Covid spread in 2020.", []),
        ("Add 5 eggs, then stir.", "1. Add 5 eggs.\n2. Stir.", []),
        ("Add 0.5 g.", "Add **500** mg.", []),
        ("Pay 2*3*4 coins.", "Pay 234 coins.", ["quantity: 2 became 234"]),
        ("> 5 mg is safe.", "< 5 mg is safe.", ["quantity: > 5 mg became < 5 mg"]),
        ("Ask Johanna Berg.", "Joanna Berg knows.", ["changed: “Johanna” became “Joanna”"]),
        ("He is from Germany.", "He is German.", []),
        (
            "It is shut.",
            "It is shut shut shut.",
            ["repeated: Said again and again: “shut shut shut”"],
        ),
        ("Row the boat. Row the boat.", "Row the boat. Row the boat.", []),
        ("Report faults.", "Call us if it leaks. Call us if it smokes. Call us if it hums.", []),
        (
            "You have high blood pressure, a risk.",
            "You have high blood pressure. High blood pressure is a risk.",
            [],
        ),
        (
            "It is the rule that all of the site visitors must wear hard hats.",
            "Site visitors must wear hard hats.",
            [],
        ),
        ("Pay $5. It is due.", "<s>Pay $6. It is due.", ["quantity: $5 became $6"]),
        ("<table><tr><th>A<th>B<tr><td>1<td>23</table>", "|A|B|\n|-|-|\n|1|23|", []),
        ("#\xa0Fees\n\n1.\xa0Pay $5.", "Fees\n\nPay $6.", ["quantity: $5 became $6"]),
        ('It is 5.<sup><a href="#fn1">1</a></sup>', "It is 5.[^2]", []),
        ("- Nuts\n- Figs", "- Figs\n- Nuts", []),
        ("1. Wash.\n2. Dry.", "1. Dry.\n2. Wash.", ["order: “Dry.” now comes before “Wash.”"]),
        (
            "Wash it, then dry it.",
            "1. Dry it\n2. Wash it",
            ["order: “Dry it” now comes before “Wash it”"],
        ),
        ("Dry it after you wash it.", "1. Wash it\n2. Dry it", []),
        ("1. Wash.\n2. Dry.", "1. Sort.\n2. Wash.\n3. Dry.", []),
        (
            "# Safe\n- Rice\n- Milk\n# Banned\n- Nuts",
            "# Banned\n- Nuts\n- Milk\n# Safe\n- Rice",
            ["changed: “Milk” moved from “Safe” to “Banned”"],
        ),
        ("# A\n- Milk\n# B\n- Milk", "# B\n- Milk\n# A\n- Milk", []),
        (
            "| Plan | Fee |\n|-|-|\n| Basic | $10 |\n| Pro | $25 |",
            "<table><tr><th>Plan</th><th>Fee</th></tr><tr><td>Pro</td><td>$26</td></tr><tr><td>Basic</td><td>$10</td></tr></table>",
            ["quantity: $25 became $26"],
        ),
    ],
)
def test_what_the_rules_say(source, rewrite, expected):
    assert said(source, rewrite) == expected


def test_protected_terms():
    pair = "Acme Cloud keeps your files.", "Acme cloud stores your files."
    assert said(*pair) == [] and said(*pair, ["files"]) == []
    assert [finding.source_text for finding in findings(*pair, ["Acme Cloud"])] == ["Acme Cloud"]


def test_markers_of_one_strength_are_no_change():
    assert changed_markers("It may rain, so you have to go.", "It might rain. You must go.") == []
    assert changed_markers("It usually works in May.", "It works.") == [(3, 10)]


NUMBERS = [
    "#",
    "##.#",
    "0.###",
    "#,###",
    "0,###",
    "######",
    "############",
    "#/#",
    "##/##",
    "##:##",
]
NUMBERS += ["#.#.#", "####-##-##", "###-###-####", "## of ##", "#-##", "##th", "# ###", "##0s"]
FRAMES = [
    "Take {} mg daily.",
    "It costs ${} now.",
    "Meet on {} May.",
    "Call {}.",
    "Use v{} or A{}.",
]
FRAMES += ["At least {}% did.", "Heat it to {} °C.", "- Wait {} days", "It was {}k, not 7."]


@given(st.sampled_from(NUMBERS), st.sampled_from(FRAMES), st.randoms(use_true_random=False))
def test_changing_any_digit_of_a_number_is_a_sure_finding(shape, frame, rng):
    source = frame.replace("{}", re.sub("#", lambda _: str(rng.randrange(10)), shape))
    for digit in re.finditer(r"\d", source):
        other = rng.choice([new for new in "0123456789" if new != digit[0]])
        rewrite = source[: digit.start()] + other + source[digit.end() :]
        assert any(finding.risk == 1 for finding in findings(source, rewrite)), rewrite


PIECES = (
    "# |- |1. |> |**|`|[|](u)|<b>|</p>|<li>|\\*|&amp;|\n|\n\n|\r\n| |  |🎉|:|.|cat|Dog|5|---|```"
)


@given(st.lists(st.sampled_from([*PIECES.split("|"), "|"]), max_size=40).map("".join))
def test_offsets_point_into_the_text_as_given(text):
    for sentence in read_sentences(text):
        for word in re.finditer("cat|Dog", sentence.passage.text):
            assert text[slice(*sentence.passage[slice(*word.span())].span)] == word[0]
    if text.strip():
        assert not findings(text, text)


@given(st.lists(st.tuples(st.integers(0, 19), st.integers(1, 9)), max_size=6))
def test_the_narrowest_mark_shows(spans):
    marks = [((start, start + size), str(size)) for start, size in spans]
    found = "".join((kind or "0") * len(piece) for piece, kind in pieces("x" * 20, marks, (0, 20)))
    on = ([size for start, size in spans if start <= n < start + size] for n in range(20))
    assert found == "".join(str(min(sizes, default=0)) for sizes in on)
