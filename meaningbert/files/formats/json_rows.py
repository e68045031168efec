"""JSON and JSON Lines."""

import contextlib
import itertools
import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..columns import matching
from ..table import Format, Output, Record, Source, Table
from ..text import BadRowError, open_for_writing

_DEEPEST = 100


class Json(Format):
    suffixes = (".json", ".jsonl", ".ndjson")
    openings = ("{", "[")

    def read(self, source: Source) -> Table:
        text, first = source.text, source.text.first_line
        lines = source.suffix in self.suffixes[1:] and not first.startswith("[")

        def read_lines() -> Iterator[Record]:
            for number, line in enumerate(text, 1):
                if line.strip():
                    yield (
                        number,
                        _as_record(_parse(line, text.name, number), text.name, "line", number),
                    )

        with contextlib.suppress(ValueError, RecursionError):
            several = len(list(itertools.islice(filter(str.strip, text), 2))) > 1
            lines = lines or (several and isinstance(json.loads(first), dict))
        table = Table(source, [], read_lines)
        if not lines:
            items = enumerate(_json_rows(_parse("".join(text), text.name, 1), source), 1)
            records = [
                (number, _as_record(item, text.name, "item", number)) for number, item in items
            ]
            table.records, table.unit = lambda: records, "item"
        columns: dict[str, Any] = {}
        try:
            for _, values in table.records():
                columns.update(values)
        except BadRowError:
            if not columns:  # a later fault is raised when reading reaches it
                raise
        if not columns:
            raise ValueError(f"{text.name} has no rows. Give it one object for each pair.")
        table.columns = list(columns)
        return table

    def write(self, path: Path, suffix: str, output: Output) -> None:
        as_array = suffix == ".json"
        with open_for_writing(path) as file:
            file.write("[" * as_array)
            for number, row in enumerate(output.rows()):
                line = json.dumps(_finite(row), ensure_ascii=False, default=str)
                # Escaped, because many programs split lines at these too.
                line = re.sub("[\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", line)
                file.write(f"{',' * (number > 0)}\n{line}" if as_array else f"{line}\n")
            file.write("\n]\n" * as_array)


def _finite(value: Any) -> Any:
    """JSON has no NaN and no infinity."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _parse(text: str, name: str, first_line: int) -> Any:
    def without_repeats(items: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(items)) < len(items):
            key = Counter(key for key, _ in items).most_common(1)[0][0]
            raise BadRowError(f"{name}, line {first_line} has the key {key!r} twice. Remove one.")
        return found

    try:
        level = [
            document := json.loads(text.rstrip(), strict=False, object_pairs_hook=without_repeats)
        ]
        for _ in range(_DEEPEST):
            nested = (item for item in level if isinstance(item, list | dict))
            level = [
                x for item in nested for x in (item.values() if isinstance(item, dict) else item)
            ]
            if not level:
                return document
        raise RecursionError
    except RecursionError:
        raise BadRowError(
            f"{name}, line {first_line}: the JSON is nested over the limit of {_DEEPEST} levels. "
            "Flatten it."
        ) from None
    except json.JSONDecodeError as error:
        raise BadRowError(
            f"{name}, line {first_line + error.lineno - 1}: not valid JSON ({error.msg}, near "
            f"{error.doc[max(0, error.pos - 20) : error.pos + 20]!r}). Correct that line."
        ) from None


def _json_rows(document: Any, source: Source) -> list[Any]:
    """Rows in a list or by id, columns in lists or by id, a wrapper around rows, or one row."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    name, known = source.name, source.reading.known_columns
    if {"columns", "data"} <= set(document) <= {"columns", "data", "index"}:  # pandas' "split"
        rows = [dict(zip(map(str, document["columns"]), r, strict=True)) for r in document["data"]]
        return _with_ids(document["index"], rows) if "index" in document else rows
    names_columns = bool(matching(list(document), known))
    if document and all(isinstance(value, dict) for value in document.values()):
        inner = list(dict.fromkeys(key for value in document.values() for key in value))
        if not names_columns and not all(key.isdigit() for key in inner):
            return _with_ids(document, document.values())
        return _with_ids(inner, ({c: v.get(key) for c, v in document.items()} for key in inner))
    if not names_columns and all(isinstance(value, str) for value in document.values()):
        return _with_ids(document, ({"text": text} for text in document.values()))
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    wrapped = [rows for rows in lists.values() if rows and isinstance(rows[0], dict)]
    if len(wrapped) == 1:
        return wrapped[0]
    if len(lists) < len(document):
        return [document]
    if len({len(column) for column in lists.values()}) > 1:
        counts = ", ".join(f"{len(column)} in {key!r}" for key, column in lists.items())
        raise ValueError(f"{name} has lists of unequal length: {counts}. Make them equal.")
    return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]


def _with_ids(keys: Iterable[Any], rows: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    keyed = zip(keys, rows, strict=True)
    return [{"index" if "id" in row else "id": key} | row for key, row in keyed]


def _as_record(item: Any, name: str, unit: str, number: int) -> dict[str, Any]:
    if isinstance(item, list):
        return {f"column {place}": value for place, value in enumerate(item, 1)}
    if not isinstance(item, dict | str):
        raise BadRowError(
            f"{name}, {unit} {number}: got {str(item)[:40]}. Write each row as a JSON object."
        )
    return item if isinstance(item, dict) else {"text": item}
