import re

import pint
import pytest
from hypothesis import given
from hypothesis import strategies as st

from meaningbert.checking.evidence.quantities.changes import compare_quantities
from meaningbert.checking.evidence.quantities.units import units_named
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
5 to 10 mg = 5 mg to 10 mg = 5-10 mg = between 5 and 10 milligrams = 0.005 g to 0.01 g
20 to 30 minutes = between 20 minutes and half an hour
$2 to $3 million = $2 million to $3 million = $2-3 million
1½ cups = 1 1/2 cups = one and a half cups = one-and-a-half cups
twenty-first = 21st
the twenty-first of May = 21 May
2012–13 = 2012 to 2013
10k = 10,000 = ten thousand
$5B = $5 billion = $5bn = five billion dollars
5M = 5 million
a quarter of a million = 250,000
1,00,000 = 100,000 = one lakh
nine; it closed at five = nine to five
13 amps = 13 A
2 decades = 20 years
1 Gbps = 1000 Mbps
40 Nm = 40 newton metres
1 pint = 568 ml
1 pint = 473 ml
1 gallon = 4.5 litres
1 gallon = 3.8 litres
a rise of 2 °C = a rise of 3.6 °F
0,5 g = 500 mg
two 500 mg tablets = 1 g, as two tablets
the 1980s = the 80s
-120 = negative 120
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
0,125 mg / 125 mg
1,000 mg / 1.000 mg
2 500 mg / 2,500 mg
0042 / 42
4.20 / 4.2
5 mM / 5 mm
500 Kb / 500 kB
twice a night / twice a day
3 nights / 3 days
2 of 4 / 500 of 1000
03/04 / 04/03
03/04/2027 / 04/03/2027
120/80 / 80/120
nearly 100 / 110
12 months / 48 weeks
at 12 at night / at noon
a rise of 2 °C / a rise of 35.6 °F
50 µl / 50 ml
5 µmol / 5 mmol
70 kgs / 70 lbs
180C / 180F
two trillion / three trillion
1 kg / 3 lb
two 500 mg tablets / two 1 g tablets
"""


@pytest.mark.parametrize("line", SAME.strip().split("\n"))
def test_spellings_of_one_quantity(line):
    first, *others = (f"It was {spelling} then." for spelling in line.split(" = "))
    for other in others:
        for changes in (compare_quantities(first, other), compare_quantities(other, first)):
            assert changes.replaced == changes.lost == changes.new == [], other


@pytest.mark.parametrize("line", DIFFERENT.strip().split("\n"))
def test_different_quantities(line):
    texts = [f"It was {spelling} then." for spelling in line.split(" / ")]
    assert (
        len(compare_quantities(*texts).replaced)
        == len(compare_quantities(*texts[::-1]).replaced)
        == 1
    )


def spelled_alike(source, rewrite):
    pairs = compare_quantities(source, rewrite).equal
    return sorted((source[slice(*a)], rewrite[slice(*b)]) for a, b in pairs)


def test_only_what_is_exactly_and_unambiguously_equal_is_respelled_for_the_models():
    found = spelled_alike("Add 0.5 g at 14:30.", "At 2:30pm, add 500 mg and 3 eggs.")
    assert found == [("0.5 g", "500 mg"), ("14:30", "2:30pm")]
    doubts = "24.8% / about 25%", "9:00 / 9 pm", "04/05/2021 / 4 May 2021", "3 times / 3"
    for doubt in (*doubts, "19 of 200 / 9.5%", "1.000 mg / 1 mg", "1 month / 30 days"):
        changes = compare_quantities(*doubt.split(" / "))
        assert changes.equal == changes.replaced == [], doubt


@pytest.mark.parametrize(
    "name",
    re.findall(
        r"\S+",
        "kg mg µg ng ounce pound stone tonne km cm mm inch foot yard mile hectare acre ml µl dl "
        "pint gallon minute hour day week ms mph kJ kWh kW mV mA GHz kPa bar psi mmHg mmol GB kB",
    ),
)
def test_sizes_agree_with_pint(name):
    bases = {"mass": "g", "length": "m", "area": "m**2", "volume": "l", "time": "s", "data": "bit"}
    bases |= {"speed": "m/s", "energy": "J", "power": "W", "voltage": "V", "current": "A"}
    bases |= {"frequency": "Hz", "pressure": "Pa", "amount": "mol"}
    unit = units_named(name)[0]
    expected = pint.Quantity(1, name).to(bases[unit.dimension]).magnitude
    assert float(unit.factor) == pytest.approx(expected, rel=1e-5)


def test_a_negation_may_turn_a_bound_round():
    assert not compare_quantities("Carry at most 8 kg.", "Do not carry more than 8 kg.").replaced


PIECES = "1|0|2.5|3,000|one|half|a|in|of|to|and|mg|°C|%|/|:|-|"
PIECES += "per|day|May|am|$|times|every|ſ|²|٣|dozen|point|İ|"
PIECES += "FRİDAY|firſt|th|k|twenty|first|lakh|1/2|minus|,|noon|0s"


@given(st.lists(st.sampled_from([*PIECES.split("|"), *" " * 14]), max_size=25).map("".join))
def test_any_text_has_its_own_quantities(text):
    changes = compare_quantities(text, text)
    assert changes.replaced == changes.lost == changes.new == []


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
        ("Salmonella enterica causes gastroenteritis.", None),
        ("Administer amoxicillin clavulanate via nasogastric tube.", None),
        ("Side effects: nausea, diarrhoea, anorexia, insomnia, vertigo, tinnitus.", None),
        ("Contact José García de la Vega in São Paulo.", None),
        ("De winkel is op maandag open, of op dinsdag.", "nl"),
        ("No he visto la carta que me has enviado.", "es"),
        ("Levothyroxine sodium 50 micrograms orally once daily.", None),
        ("François Hollande met Angela Merkel in Saint-Étienne.", None),
    ],
)
def test_languages(text, code):
    assert foreign_language(text) == code
