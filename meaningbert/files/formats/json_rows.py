"""JSON and JSON Lines."""

import contextlib
import itertools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..table import Format, Output, Record, Source, Table
from ..text import BadRowError, open_for_writing


class Json(Format):
    suffixes = (".json", ".jsonl", ".ndjson")
    openings = ("{", "[")

    def read(self, source: Source) -> Table:
        text, first = source.text, source.text.first_line
        lines = source.path.suffix.lower() in self.suffixes[1:] and not first.startswith("[")

        def read_lines() -> Iterator[Record]:
            for number, line in enumerate(text, 1):
                if line.strip():
                    yield (
                        number,
                        _as_record(_parse(line, text.name, number), text.name, "line", number),
                    )

        with contextlib.suppress(ValueError):
            several = len(list(itertools.islice(filter(str.strip, text), 2))) > 1
            lines = lines or (several and isinstance(json.loads(first), dict))
        table = Table(source, [], read_lines)
        if not lines:
            items = enumerate(_json_rows(_parse("".join(text), text.name, 1), text.name), 1)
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
                line = json.dumps(row, ensure_ascii=False, default=str)
                # Escaped, because many programs split lines at these too.
                line = re.sub("[\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", line)
                file.write(f"{',' * (number > 0)}\n{line}" if as_array else f"{line}\n")
            file.write("\n]\n" * as_array)


def _parse(text: str, name: str, first_line: int) -> Any:
    try:
        return json.loads(text.rstrip(), strict=False)
    except json.JSONDecodeError as error:
        raise BadRowError(
            f"{name}, line {first_line + error.lineno - 1}: not valid JSON ({error.msg}, near "
            f"{error.doc[max(0, error.pos - 20) : error.pos + 20]!r}). Correct that line."
        ) from None


def _json_rows(document: Any, name: str) -> list[Any]:
    """A list of rows, an object that wraps one, an object of columns, or a single row."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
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


def _as_record(item: Any, name: str, unit: str, number: int) -> dict[str, Any]:
    if not isinstance(item, dict | str):
        raise BadRowError(
            f"{name}, {unit} {number}: got {str(item)[:40]}. Write each row as a JSON object."
        )
    return item if isinstance(item, dict) else {"text": item}
