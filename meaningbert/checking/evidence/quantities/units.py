"""The units and currencies that a quantity may have, with their exact sizes."""

import re
from fractions import Fraction
from typing import NamedTuple


class Unit(NamedTuple):
    """A value in base units is `factor` times the number, plus `offset`."""

    dimension: str
    factor: Fraction = Fraction(1)
    offset: Fraction = Fraction(0)


# A line has a dimension and a size; symbols, whose case counts; and words, whose case does not.
# A name on several lines has several readings, such as the US and the imperial pint. `*` takes the
# metric prefixes, and each word has a plural in "s".
_TABLE = """
mass 1 | *g | *gram *gramme gm
mass 1/1000000 | | mcg ug
mass 1000 | | kg kilo
mass 1/1000 | | mg
mass 1000000 | | tonne ton metric_ton
mass 907184.74 | | ton
mass 1016046.9088 | | ton
mass 453.59237 | | lb pound
mass 28.349523125 | | oz ounce
mass 6350.29318 | | stone
length 1 | *m | *metre *meter
length 1000 | | km
length 1/1000000 | | micron
length 0.0254 | | inch inches
length 0.3048 | | ft foot feet
length 0.9144 | | yd yard
length 1609.344 | mi | mile
area 1 | m2 m² | square_metre square_meter sq_m
area 1/10000 | cm2 cm² | square_centimetre square_centimeter
area 1000000 | km2 km² | square_kilometre square_kilometer sq_km
area 0.09290304 | ft² | square_foot square_feet sq_ft
area 2589988.110336 | | square_mile sq_mi
area 10000 | ha | hectare
area 4046.8564224 | | acre
volume 1 | *l *L | *litre *liter
volume 1/1000 | cm³ | ml cc
volume 1000 | m3 m³ | cubic_metre cubic_meter
volume 0.005 | | tsp teaspoon teaspoonful
volume 0.015 | | tbsp tablespoon tablespoonful
volume 0.2365882365 | | cup
volume 0.25 | | cup
volume 0.473176473 | | pint
volume 0.56826125 | | pint
volume 3.785411784 | | gallon
volume 4.54609 | | gallon
volume 0.0295735295625 | | fl_oz fluid_ounce ounce oz
volume 0.0284130625 | | fl_oz fluid_ounce
time 1 | s | sec *second
time 1/1000 | ms |
time 60 | | min minute
time 3600 | h | hr hour
time 86400 | | day calendar_day
time 604800 | | wk week
time 1209600 | | fortnight
months 1 | | mo month
months 12 | | yr year annum
months 120 | | decade
months 1200 | | century centuries
nights 1 | | night
working_days 1 | | working_day business_day
speed 1000/3600 | | kph kmh
speed 0.44704 | | mph
temperature 1 | °C ºC ℃ C | celsius centigrade degree_celsius degrees_celsius degrees_c
temperature 5/9 | °F ºF ℉ F | fahrenheit degree_fahrenheit degrees_fahrenheit degrees_f
ratio 1/100 | % | percent per_cent
points 1 | | percentage_point
amount 1 | *mol | *mole
concentration 1 | mM | millimolar
concentration 1/1000 | µM uM | micromolar
concentration 1/1000000 | nM | nanomolar
dose 1 | IU | unit international_unit
energy 1 | *J | *joule
energy 3600 | *Wh | *watt_hour
energy 4184 | | kcal calorie kilocalorie
power 1 | *W | *watt
voltage 1 | *V | *volt
current 1 | *A | *amp *ampere
charge 1 | *Ah |
frequency 1 | *Hz | *hertz
pressure 1 | *Pa | *pascal
pressure 100000 | | bar
pressure 6894.757293168 | | psi
pressure 133.322387415 | | mmhg mm_hg
torque 1 | Nm | newton_metre newton_meter
loudness 1 | dB | decibel
data 8 | kB KB MB GB TB | *byte
data 1 | kb Kb Mb Gb Tb | *bit
bandwidth 1 | *bps Kbps |
USD 1 | $ US$ | usd dollar
USD 1/100 | ¢ | cent
EUR 1 | € | eur euro
EUR 1/100 | | cent
GBP 1 | £ | gbp pound
GBP 1/100 | p | pence
JPY 1 | ¥ | jpy yen
INR 1 | ₹ | inr rupee
CHF 1 | | chf franc
CAD 1 | CAD |
AUD 1 | AUD |
"""
_POWERS = {"nano": -9, "micro": -6, "milli": -3, "centi": -2, "deci": -1, "": 0, "kilo": 3}
_POWERS |= {"mega": 6, "giga": 9, "tera": 12}
_SYMBOL_POWERS = {"n": -9, "µ": -6, "μ": -6, "u": -6, "m": -3, "c": -2, "d": -1, "": 0, "k": 3}
_SYMBOL_POWERS |= {"M": 6, "G": 9, "T": 12}
# Nobody means megagrams by "Mg", or megalitres by "Ml".
_SMALL_ONLY = ("mass", "length", "volume", "amount")


def units_named(name: str) -> tuple[Unit, ...]:
    """Every reading of a name, or none if it is no unit."""
    word = re.sub(r"\.? |-", "_", name.lower())
    found = _SYMBOLS.get(re.sub(r"(?<=[°º]) ", "", name)) or _WORDS.get(word)
    return tuple(found or _WORDS.get(word.removesuffix("s") if len(word) > 2 else "", ()))


def _read_table() -> tuple[dict[str, list[Unit]], dict[str, list[Unit]]]:
    tables: tuple[dict[str, list[Unit]], dict[str, list[Unit]]] = {}, {}
    for line in _TABLE.strip().splitlines():
        (dimension, size), *columns = (column.split() for column in line.split("|"))
        offset = Fraction(-160, 9) if size == "5/9" else Fraction(0)
        for table, names, powers in zip(tables, columns, (_SYMBOL_POWERS, _POWERS), strict=True):
            for name in names:
                spellings = {name: 0}
                if name[0] == "*":
                    most = 3 if dimension in _SMALL_ONLY else 12
                    spellings = {p + name[1:]: n for p, n in powers.items() if n <= most}
                elif dimension in ("data", "bandwidth"):
                    spellings = {name: _SYMBOL_POWERS[name[0].replace("K", "k")]}
                for spelling, power in spellings.items():
                    unit = Unit(dimension, Fraction(size) * Fraction(10) ** power, offset)
                    table.setdefault(spelling, []).append(unit)
    return tables


_SYMBOLS, _WORDS = _read_table()
