"""What a file format is: it reads a Source into a Table, and writes an Output."""

import functools
import json
import os
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from .columns import KNOWN, find_column, normal
from .compression import inner_name
from .kinds import FOR_DOCUMENTS, MARKUP_SUFFIXES
from .text import TextFile

PathLike = str | os.PathLike[str]
Record = tuple[int, dict[str, Any]]
AnyReading = TypeVar("AnyReading", bound="Reading")

FORMAT_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What the user says about a file. The rest is worked out from the file."""

    reference_column: str | None = None
    prediction_column: str | None = None
    id_column: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    quotes: str | None = None
    ignore_extra_ids: bool = False

    @classmethod
    def among(cls: type[AnyReading], options: Mapping[str, Any]) -> AnyReading:
        return cls(**{f.name: options[f.name] for f in fields(cls) if f.name in options})

    @property
    def named_columns(self) -> frozenset[str]:
        named = (self.reference_column, self.prediction_column, self.id_column)
        return frozenset(normal(column) for column in named if column)

    @property
    def known_columns(self) -> frozenset[str]:
        return KNOWN | self.named_columns


@dataclass(eq=False)
class Source:
    """`notes` tell the user how the file was read, and `advice` where else to look for columns."""

    path: Path
    name: str
    reading: Reading
    notes: list[str] = field(default_factory=list)
    advice: str = ""
    doubts: dict[str, str] = field(default_factory=dict)

    @property
    def suffix(self) -> str:
        return inner_name(self.path).suffix.lower()

    def doubt(self, kind: str, message: str) -> None:
        """Warn, once for each kind, that the file may mean something else."""
        if kind not in self.doubts:
            self.doubts[kind] = message
            warnings.warn(message, stacklevel=2)

    @functools.cached_property
    def text(self) -> TextFile:
        text = TextFile(self.path, self.name, self.reading.encoding)
        self.notes += text.notes
        return text


@dataclass(eq=False)
class Table:
    """Its rows can be read again and again."""

    source: Source
    columns: list[str]
    records: Callable[[], Iterable[Record]]
    unit: str = "line"
    arrow_schema: Any = None
    plain: bool = False
    header_row: int | None = None  # in a grid of cells; 0 if it has no header

    @property
    def name(self) -> str:
        return self.source.name

    def using(self, **settings: Any) -> "Table":
        """The same rows, with other columns chosen."""
        reading = replace(self.source.reading, **settings)
        return replace(self, source=replace(self.source, reading=reading))

    def where(self, number: int) -> str:
        return f"{self.name}, {self.unit} {number}"

    def find(self, wanted: str | None, usual: Collection[str], setting: str) -> str:
        try:
            return find_column(self.columns, wanted, usual, setting, self.name)
        except ValueError as error:
            advice = self.source.advice
            advice = FOR_DOCUMENTS if self.source.suffix in MARKUP_SUFFIXES else advice
            raise ValueError(f"{error} {advice}".strip()) from None


@dataclass(frozen=True)
class Output:
    """`arrow_schema` gives the types of columns that came from a Parquet file.

    A workbook shows the `notices` on a sheet of their own.
    """

    columns: list[str]
    rows: Callable[[], Iterable[dict[str, Any]]]
    signature: str = ""
    arrow_schema: Any = None
    notices: Sequence[str] = ()

    def grid(self) -> Iterable[list[Any]]:
        yield list(self.columns)
        yield from ([row.get(column) for column in self.columns] for row in self.rows())


class Format(ABC):
    """A file is known by its `magic` first bytes, else its suffix, else how its text opens."""

    suffixes: ClassVar[tuple[str, ...]]
    magic: ClassVar[tuple[bytes, ...]] = ()
    openings: ClassVar[tuple[str, ...]] = ()
    most_characters: ClassVar[int | None] = None  # in a cell

    @abstractmethod
    def read(self, source: Source) -> Table: ...

    @abstractmethod
    def write(self, path: Path, suffix: str, output: Output) -> None: ...

    def check_row(self, number: int, values: Iterable[Any]) -> None:  # noqa: B027
        """Refuse a row that this format cannot write. It is asked before anything is scored."""


def as_text(value: Any) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value)
