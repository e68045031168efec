"""Recognises units and currencies. pint knows their sizes."""

import functools
import re
from typing import Any, NamedTuple

from ...basics.extras import require

CURRENCIES = {
    **dict.fromkeys(("$", "us$", "usd", "dollar"), "USD"),
    **dict.fromkeys(("€", "eur", "euro"), "EUR"),
    **dict.fromkeys(("£", "gbp"), "GBP"),
    **dict.fromkeys(("¥", "jpy", "yen"), "JPY"),
    **dict.fromkeys(("₹", "inr", "rupee"), "INR"),
    **dict.fromkeys(("chf", "franc"), "CHF"),
    **{"cad": "CAD", "aud": "AUD", "cent": "cent", "pence": "pence", "p": "pence"},
}
# Names that pint lacks, or takes for something else.
_ALIASES = {
    r"[°º] ?c|(?:degrees? )?(?:celsius|centigrade)|degrees? c": "degC",
    r"[°º] ?f|(?:degrees? )?fahrenheit|degrees? f": "degF",
    r"%|per ?cent": "percent",
    r"mcg|ug|[µμ]g": "microgram",
    r"iu|(?:international )?units?": "dose_unit",
    r"percentage points?": "percentage_point",
    r"(?:kilo)?calories?|kcal": "kilocalorie",
    r"kilos?": "kilogram",
    r"mo|mos": "month",
    r"wks?": "week",
    r"nights?": "day",
    r"(?:working|business) days?": "working_day",
    r"calendar days?": "day",
    r"teaspoonfuls?": "teaspoon",
    r"kb": "kB",
    r"sq\.? ?m|m2": "m**2",
    r"sq\.? ?ft": "ft**2",
}
# pint reads many everyday words as units, such as "a", "in", "cars" and "points".
_NAMES = re.compile(
    r"(?:nano|micro|milli|centi|deci|kilo|mega|giga|tera)?"
    r"(?:gram|(?:met|lit)(?:re|er)|second|byte|bit|watt|volt|amp|ampere|joule|hertz|mole|pascal)s?"
    r"|(?:minute|hour|day|week|fortnight|month|year|decade|mile|yard|pound|ounce|stone|tonne|ton"
    r"|pint|gallon|cup|teaspoon|tablespoon|acre|hectare|knot|bar|decibel)s?|f(?:oo|ee)t|inch(?:es)?"
    r"|century|centuries|(?:sec|min|hr|yr|lb|kg)s?|[nmk]?g|[mcd]?l|[nmck]?m|oz|ft|yd|mi|ha|cc|tsp"
    r"|tbsp|[mk]ph|m?mol|psi|rpm|ms|h|s|ppm"
)
_SYMBOLS = re.compile(
    r"[kMGT]i?B|[kMG]bps|[mkMG]?Wh?|[mk]?V|m?Ah?|[kMG]?Hz|[kM]?Pa|k?J|dB|mmHg|k?N|Nm"
)


class Unit(NamedTuple):
    """A value in base units is `factor` times the number, plus `offset`."""

    dimension: str
    factor: float = 1.0
    offset: float = 0.0


@functools.lru_cache(4096)
def unit_named(name: str) -> Unit | None:
    if currency := CURRENCIES.get(name.lower()) or CURRENCIES.get(name.lower().removesuffix("s")):
        return {"cent": Unit("USD EUR", 0.01), "pence": Unit("GBP", 0.01)}.get(
            currency, Unit(currency)
        )
    if not (expression := _expression(name)):
        return None
    zero, one = (_registry().Quantity(n, expression).to_base_units() for n in (0.0, 1.0))
    dimension = "ratio" if expression == "percent" else str(one.dimensionality)
    return Unit(dimension, one.magnitude - zero.magnitude, zero.magnitude)


def _expression(name: str) -> str | None:
    lower = name.lower()
    if alias := next((to for names, to in _ALIASES.items() if re.fullmatch(names, lower)), None):
        return alias
    if power := re.fullmatch(r"(square|cubic) (\w+)|(\w+)([²³])", name):
        base = _expression(power[2] or power[3])
        return base and f"{base}**{2 if (power[1] or power[4]) in ('square', '²') else 3}"
    for spelling, pattern in ((name, _SYMBOLS), (lower, _NAMES)):
        if pattern.fullmatch(spelling) and spelling in _registry():
            return "count_decibel" if spelling in ("dB", "decibel", "decibels") else spelling
    return None


@functools.cache
def _registry() -> Any:
    registry = require("pint", "check").UnitRegistry()
    for name in ("dose_unit", "working_day", "percentage_point", "count_decibel"):
        registry.define(f"{name} = [{name}]")
    return registry
