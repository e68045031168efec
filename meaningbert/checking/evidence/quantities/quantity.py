"""One quantity in a text."""

from dataclasses import dataclass
from fractions import Fraction

from ....text.sentences import Span
from .units import Unit

PLAIN, RATIO, DATE, CLOCK, WEEKDAY, SERIES = map(
    Unit, ("", "ratio", "date", "clock", "weekday", "series")
)
# How often something happens: in seconds, in months or in nights.
PERIOD = "every "

Values = tuple[Fraction | int | None, ...]


@dataclass(frozen=True, eq=False)
class Quantity:
    """`values` is one number, or a date's year, month and day, with None for one left out.

    `units` are the readings of its unit. `others` are further values that it may mean, as "9:00"
    may mean 21:00. `numbers` are those that were written, such as 2 and 4 in "2 of 4". A `weak`
    one, such as "one" or "a day", often is no quantity at all. `start` and `end` leave out the
    words of a bound, and `span` takes them in.
    """

    start: int
    end: int
    values: Values
    units: tuple[Unit, ...] = (PLAIN,)
    others: tuple[Values, ...] = ()
    numbers: Values = ()
    weak: bool = False
    ambiguous: bool = False
    is_count: bool = False
    is_change: bool = False
    rough: str = ""
    bound: str = ""
    text: str = ""
    span: Span = (0, 0)

    @property
    def dimension(self) -> str:
        return self.units[0].dimension

    @property
    def number(self) -> Fraction:
        return Fraction(self.values[0] or 0)
