"""Everything that can change a score, as named fields. Callers get it as text."""

import functools
import re
from collections.abc import Collection
from dataclasses import dataclass
from importlib import metadata

from ..basics.version import __version__


@dataclass(frozen=True)
class Signature:
    fields: dict[str, object]

    @classmethod
    def of(cls, metric: str, **fields: object) -> "Signature":
        return cls({"metric": metric, **fields, **_libraries(), "version": __version__})

    @classmethod
    def parse(cls, text: str) -> "Signature":
        """For stored files, which hold the text."""
        return cls(dict(re.findall(r"(\w+):(.*?)(?=\|\w+:|\Z)", text, re.DOTALL)))

    def extended(self, **fields: object) -> "Signature":
        return Signature(self.fields | fields)

    def only(self, *names: str) -> "Signature":
        return Signature({name: value for name, value in self.fields.items() if name in names})

    def __str__(self) -> str:
        return "|".join(f"{name}:{value}" for name, value in self.fields.items())


def with_inputs(signature: str, nrefs: Collection[int], against: str = "references") -> str:
    """End a scorer's signature with how many texts each row was scored against, and which."""
    counts = "-".join(map(str, sorted({min(nrefs, default=0), max(nrefs, default=0)})))
    return f"{signature.partition('|nrefs:')[0]}|nrefs:{counts}|against:{against}"


@functools.cache
def _libraries() -> dict[str, str]:
    names = ("transformers", "tokenizers", "torch")
    return {name: metadata.version(name).split("+")[0] for name in names}
