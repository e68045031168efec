import pytest
from hypothesis import given
from hypothesis import strategies as st

from meaningbert.explanation.quantities.changes import compare_quantities
from meaningbert.text.language import foreign_language
from meaningbert.text.negation import affirmed

SAME = """
14:30 = 2:30pm = 2.30 p.m. = half past two in the afternoon
00:00 = midnight = 12 am
9 am = 09:00 = nine o'clock = nine
0.5 g = 500 mg = half a gram = 500,000 mcg = 500mg
10 mcg = 10 µg = ten micrograms
twice = two times = 2 times
twice daily = two times a day = every 12 hours = 2 times per day
daily = once a day = every day = every 24 hours
every other week = fortnightly = every two weeks
24.8 % = about 1 in 4 = roughly a quarter = around 25 percent
19 of the 200 = 9.5%
75% = three quarters = 3/4 = three out of four people
54% = over half = more than half
2,000 = two thousand = 2000
1.5 million = 1,500,000 = one and a half million = one point five million
$3.50 = 3.50 dollars = USD 3.5 = 350 cents
£2m = 2 million pounds = £2,000,000
3 March 2024 = March 3, 2024 = 2024-03-03 = the third of March 2024 = 3rd Mar. 2024
04/05/2021 = 4 May 2021
90 minutes = 1.5 hours = an hour and a half = 1½ hours = 1 hour and 30 minutes
1-2 tablets = one or two tablets
30 minutes = half an hour
2 weeks = 14 days = a fortnight
12 months = a year = one year
5 miles = 8 km
38 °C = 100.4 °F = 38 degrees Celsius
-4 °C = minus four degrees Celsius
80 km/h = 80 kilometres per hour = 50 mph
4 to 6 hours = 4-6 hours = between four and six hours
at least 18 = 18 or over = no less than eighteen = a minimum of 18
up to 8 kg = no more than 8 kilograms = 8 kg or less
24 = two dozen
20 m² = 20 square metres
5 mg/kg = 5 milligrams per kilogram
"""
DIFFERENT = """
10 mcg / 10 mg
10\xa0mcg / 10\u202fmg
10 units / 10 ml
14:30 / 2:30 am
0.5 g / 510 mg
twice a day / twice a week
every 8 hours / four times a day
$40 / €40
£81 a week / £81 a month
3 March / 3 May
Monday / Tuesday
in 1932 / in 1923
14 days / 14 working days
1 in 100 / 1 in 1,000
about 1 in 4 / 40%
5% / 5 percentage points
at least 3 / at most 3
over 18 / 18 or over
4 to 6 hours / 4 to 8 hours
-40 / 40
38 °C / 38 °F
38.5 °C / 39 °C
5 mg/kg / 5 mg
3.5 million / 3.5 billion
one tablet / two tablets
2 teaspoons / 2 tablespoons
64 MB / 64 GB
6 months / a year
the 3rd floor / the 5th floor
half / a third
"""


@pytest.mark.parametrize("line", SAME.strip().split("\n"))
def test_spellings_of_one_quantity(line):
    first, *others = (f"It was {spelling} then." for spelling in line.split(" = "))
    for other in others:
        for changes in (compare_quantities(first, other), compare_quantities(other, first)):
            assert changes[:4] == ([], [], [], []), other
        assert compare_quantities(other, "It was.").respelled == "It was."


@pytest.mark.parametrize("line", DIFFERENT.strip().split("\n"))
def test_different_quantities(line):
    texts = [f"It was {spelling} then." for spelling in line.split(" / ")]
    assert (
        len(compare_quantities(*texts).replaced)
        == len(compare_quantities(*texts[::-1]).replaced)
        == 1
    )


def test_equal_quantities_are_respelled_for_the_models():
    changes = compare_quantities("Add 0.5 g at 14:30.", "At 2:30pm, add 500 mg and 3 eggs.")
    assert changes.respelled == "At 14:30, add 0.5 g and 3 eggs." and len(changes.new) == 1


def test_a_lists_numbering_is_no_quantity():
    assert not compare_quantities("Add 5 eggs, then stir.", "1. Add eggs.\n2) Stir.").replaced


def test_a_negation_may_turn_a_bound_round():
    changes = compare_quantities("Carry at most 8 kg.", "Do not carry more than 8 kg.")
    assert not changes.replaced and len(changes.doubted) == 1


PIECES = "1|0|2.5|3,000|one|half|a|in|of|to|and|mg|°C|%|/|:|-|"
PIECES += "per|day|May|am|$|times|every|ſ|²|٣|dozen|point|İ"


@given(st.lists(st.sampled_from([*PIECES.split("|"), *" " * 14]), max_size=25).map("".join))
def test_any_text_has_its_own_quantities(text):
    assert compare_quantities(text, text) == ([], [], [], [], text)


@given(st.integers(1, 9999), st.integers(1, 9999))
def test_a_conversion_is_equal_only_if_it_is_right(grams, other):
    changes = compare_quantities(f"Use {grams} g.", f"Use {other / 1000} kg.")
    assert bool(changes.replaced) == (grams != other)
    assert not compare_quantities(f"Use {grams} g.", f"Use {grams / 1000} kg.").replaced


def test_negations_come_off_whole():
    text = "Can't you? She cannot, he won’t, they don't, and it is not so."
    assert affirmed(text) == "Can you? She can, he will, they do, and it is so."


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Die Brücke wurde wegen Rissen gesperrt.", "de"),
        ("Le pont a été fermé à cause de fissures.", "fr"),
        ("Tome una pastilla cada mañana con agua.", "es"),
        ("Мост был закрыт, потому что в нём нашли трещины.", "ru"),
        ("桥因裂缝而关闭了。", "zh"),
        ("Take 10 mcg daily.", None),
        ("Levothyroxine sodium 50 micrograms orally once daily.", None),
        ("François Hollande met Angela Merkel in Saint-Étienne.", None),
    ],
)
def test_languages(text, code):
    assert foreign_language(text) == code
