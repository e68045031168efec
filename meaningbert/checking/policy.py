"""What fails a row."""

import numbers
from collections.abc import Iterable
from dataclasses import dataclass

from ..basics.options import check_choice, option
from .rules import KINDS


@dataclass(frozen=True)
class Policy:
    """With no `max_risk`, the head's own setting holds."""

    allow: tuple[str, ...] = ()
    deny: tuple[str, ...] = ()
    protect: tuple[str, ...] = ()
    max_risk: float | None = None

    @classmethod
    def of(
        cls,
        allow: Iterable[str] = (),
        deny: Iterable[str] = (),
        protect: Iterable[str] = (),
        max_risk: float | None = None,
    ) -> "Policy":
        allow, deny = _kinds("allow", allow), _kinds("deny", deny)
        for kind in sorted({*allow} & {*deny}):
            raise ValueError(
                f"{kind} is in both {option('allow')} and {option('deny')}. Choose one."
            )
        terms = [protect] if isinstance(protect, str) else list(protect)
        if not all(isinstance(term, str) and term.strip() for term in terms):
            raise ValueError(
                f"Cannot use {option('protect', terms)}. Give terms that are not empty."
            )
        is_share = isinstance(max_risk, numbers.Real) and 0 <= float(max_risk) <= 1
        if max_risk is not None and (isinstance(max_risk, bool) or not is_share):
            raise ValueError(
                f"Cannot use {option('max_risk', max_risk)}. Give a number from 0 to 1."
            )
        return cls(allow, deny, tuple(sorted(set(terms))), max_risk)

    def allows(self, kind: str) -> bool:
        return kind in self.allow or (kind == "framing" and kind not in self.deny)


def _kinds(name: str, kinds: Iterable[str]) -> tuple[str, ...]:
    names = ",".join([kinds] if isinstance(kinds, str) else kinds).split(",")
    return tuple(sorted({check_choice(name, kind.strip(), KINDS) for kind in names if kind}))
