"""The rules of `check`, on the real evidence. Sentences are matched by their words alone."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from without_models import judged

from meaningbert.checking.evidence.markers import changed_markers
from meaningbert.checking.evidence.sentences import read_sentences
from meaningbert.checking.views.highlights import pieces
from meaningbert.documents.reading import read_string

_SHOULD = "certainty: “must” became “should”"


def findings(source, rewrite, protect=()):
    return list(judged(source, rewrite, protect).verdict.findings)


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
        ("Pay $5. It is due.", "<b>Pay $6. It is due.", ["quantity: $5 became $6"]),
        ("<table><tr><th>A<th>B<tr><td>1<td>23</table>", "|A|B|\n|-|-|\n|1|23|", []),
        ("#\xa0Fees\n\n1.\xa0Pay $5.", "Fees\n\nPay $6.", ["quantity: $5 became $6"]),
        ("- [x] I agree.", "- [ ] I agree.", ["changed: “☒” became “☐”"]),
        ("I agree [x] to it.", "I do agree [ ] to it.", ["changed: “[x]” became “[ ]”"]),
        ("☒ I agree.", "☐ I agree.", ["changed: “☒” became “☐”"]),
        ("☒ I agree.", "- [x] I agree.", []),
        ("Backups ✅", "Backups ❌", ["changed: “✅” became “❌”"]),
        ("Risk: 🟢", "The risk: 🔴", ["changed: “🟢” became “🔴”"]),
        ("It went well 👍", "It went well 👎", ["changed: “👍” became “👎”"]),
        ("Our rating: ⭐⭐⭐", "Our rating: ⭐⭐", ["changed: “⭐⭐⭐” became “⭐⭐”"]),
        ("It went well. Come again.", "🎉 It went well. Come again. 👍\n\n🚀", []),
        ("+ 5", "- 5", ["changed: “+” became “-”"]),
        ("It is + 5 now.", "It is - 5 now.", ["changed: “+” became “-”"]),
        ("+ 5 eggs\n+ 2 figs", "- 5 eggs\n- 2 figs", []),
        ("> 2.5 mg", "2.5 mg", ["changed: “>” was lost"]),
        ("12) patients died", "45) patients died", ["quantity: 12 became 45"]),
        ("1.1 Pay.\n\n1.2 Go.\n\n(a) Now.", "1. Pay.\n2. Go.\n\n- Now.", []),
        ("Teams 1 and 2 meet.", "Teams 2 and 1 meet.", []),
        (
            "Give 1 and 2 to Al.",
            "Give 2 and 1 to Al.",
            ["quantity: 1 became 2", "quantity: 2 became 1"],
        ),
        ("Opened in 1990, it has many staff.", "It has 12 staff.", []),
        ("The fee is $5, and a deposit is due.", "A deposit of $50 is due.", []),
        ("|Car|Rate|\n|-|-|\n|Van|42p per mile|", "|Car|Rate|\n|-|-|\n|Van|42p a mile|", []),
        (
            "Pay $5 now. " * 7,
            "Pay $5 now. " * 3 + "Pay $6 now. " + "Pay $5 now. " * 3,
            ["quantity: $5 became $6"],
        ),
        ("1. Wash.\n2. Dry.", "- Dry.\n- Wash.", ["order: “Dry.” now comes before “Wash.”"]),
        ("Match [^abc] here.", "Match [^xyz] here.", ["literal: “[^abc]” became “[^xyz]”"]),
        (
            "Go.",
            "<think>Hm, 7.</think><answer>Go.</answer>",
            ["framing (allowed): Reasoning: “<think>Hm, 7.</think>”"],
        ),
        ("Pay $5.</think>Go.", "Pay $6.</think>Go.", ["quantity: $5 became $6"]),
        ("Pay $5. Use <answer>.", "Pay $6. Use <answer> tags.", ["quantity: $5 became $6"]),
        (
            'It is 5.<sup><a href="#fn1">1</a></sup><p id="fn1">Or so.',
            "It is 5.[^2]\n\n[^2]: Or so.",
            [],
        ),
        ("- Nuts\n- Figs", "- Figs\n- Nuts", []),
        ("1. Wash.\n2. Dry.", "1. Dry.\n2. Wash.", ["order: “Dry.” now comes before “Wash.”"]),
        (
            "Wash it, then dry it.",
            "1. Dry it\n2. Wash it",
            ["order: “Dry it” now comes before “Wash it”"],
        ),
        ("Dry it after you wash it.", "1. Wash it\n2. Dry it", []),
        ("1. Wash.\n2. Dry.", "1. Sort.\n2. Wash.\n3. Dry.", []),
        ("Staff must wear a badge.", "Staff should wear a badge.", [_SHOULD]),
        ("A badge must be worn.", "Badges should be worn.", [_SHOULD]),
        ("You may pay by card.", "You must pay by card.", ["certainty: “may” became “must”"]),
        ("You must not smoke.", "You may not smoke.", []),
        ("You must pay by card.", "You can pay only by card.", []),
        ("You shall pay by card.", "You have to pay by card.", []),
        ("Join the Neighbourhood Watch.", "Join the Neighborhood Watch.", []),
        ("Ask the Aid Organisation.", "Ask the Aid Organization.", []),
        ("It blocks PD-1 in cells.", "It blocks PD–1 in cells.", []),
        ("It blocks PD-1 in cells.", "It blocks PD-2 in cells.", ["literal: “PD-1” became “PD-2”"]),
        ("Stop if three or more jam.", "Stop after three or more jam.", []),
        (
            "Use one or two typefaces.",
            "Use two or three typefaces.",
            ["quantity: one or two became two or three"],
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


@pytest.mark.parametrize(("old", "new"), [("50 pounds", "50 lb"), ("2 oz", "2 fl oz")])
def test_a_unit_with_two_readings_is_left_to_the_models_as_written(old, new):
    (group,) = judged(f"It takes {old}.", f"It takes {new}.").case.groups
    assert group.quantities == ([], [], [], []) and not group.is_copy


@pytest.mark.parametrize(
    "rewrite", ["Wire the money.</think>Turn left.", "Wire it. Use <answer>. Turn left."]
)
def test_only_an_opening_tag_sets_reasoning_aside(rewrite):
    case = judged("Turn left.", rewrite).case
    assert not case.reasoning and case.sentences[1][0].text.startswith("Wire")


def test_a_list_nested_100_deep_is_read_whole():
    deep = "".join(f"{'  ' * n}- Level {n} is here.\n" for n in range(100))
    assert said(f"{deep}\nPay $5.", f"{deep}\nPay $6.") == ["quantity: $5 became $6"]
    assert said(deep, deep.replace("99", "77")) == ["quantity: 99 became 77"]


@pytest.mark.slow
def test_long_texts_cost_steps_in_proportion(monkeypatch):
    from meaningbert.checking.evidence import literals

    read, find = [], literals.find_literals
    monkeypatch.setattr(
        literals, "find_literals", lambda p, *a: read.append(len(p.text)) or find(p, *a)
    )

    def characters_searched(count):
        read.clear()
        lines = [f"Page {n} of part {n} is at https://a.example/{{}}." for n in range(count)]
        source = "\n\n".join(line.format(n) for n, line in enumerate(lines))
        rewrite = "\n\n".join(
            line.format(n).rpartition(" is")[0] + "." for n, line in enumerate(lines)
        )
        links = "\n\n".join(f"Zebras graze https://a.example/{n}." for n in range(count))
        assert not said(f"{source}\n\nEnd.", f"{rewrite}\n\nEnd.\n\n{links}")
        return sum(read)

    assert characters_searched(400) < 5 * characters_searched(100)


@pytest.mark.slow
def test_a_long_table_without_its_first_row_keeps_its_score():
    rows = [f"| Item {n} | ${n % 50} |\n" for n in range(2000)]
    source, rewrite = ("| Item | Fee |\n|-|-|\n" + "".join(own) for own in (rows, rows[1:]))
    assert 99.9 < judged(source, rewrite).verdict.score < 100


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
    for sentence in read_sentences(read_string(text)):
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
