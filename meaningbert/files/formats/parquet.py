"""Parquet. pyarrow is imported late, since it is slow to import."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..compression import unpacked
from ..table import FORMAT_VERSION, Format, Output, Record, Source, Table, as_text


class Parquet(Format):
    suffixes = (".parquet",)
    magic = (b"PAR1",)

    def read(self, source: Source) -> Table:
        import pyarrow
        from pyarrow import parquet

        def records() -> Iterator[Record]:
            # Buffered reads keep memory flat even when the file is one large row group.
            with unpacked(source.path, source.name) as stream:
                file = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
                batches = file.iter_batches(2048, use_threads=False)
                yield from enumerate((row for batch in batches for row in batch.to_pylist()), 1)

        try:
            with unpacked(source.path, source.name) as stream:
                schema = parquet.read_schema(stream)
        except pyarrow.ArrowException:
            raise ValueError(
                f"{source.name} is not a whole Parquet file. Export it again."
            ) from None
        return Table(source, schema.names, records, unit="row", arrow_schema=schema)

    def write(self, path: Path, suffix: str, output: Output) -> None:
        import pyarrow
        from pyarrow import parquet

        columns, rows = output.columns, output.rows
        fields, kinds = {field.name: field for field in output.arrow_schema or ()}, {}
        seen: dict[str, set[Any]] = {column: set() for column in columns if column not in fields}
        for row in rows():
            for column, found in seen.items():
                if (value := row.get(column)) is not None:
                    found.add(_arrow_type(pyarrow, value))
        mixed = set()
        for column, found in seen.items():
            found = {pyarrow.float64()} if found == {pyarrow.int64(), pyarrow.float64()} else found
            if len(found) != 1 or None in found:  # mixed or nested values are kept as JSON text
                mixed.add(column)
            kinds[column] = pyarrow.string() if column in mixed else found.pop()
        # The input's own holds class names, and says which column is pandas' index.
        metadata = (getattr(output.arrow_schema, "metadata", None) or {}) | {
            b"meaningbert_format": str(FORMAT_VERSION),
            b"meaningbert_signature": output.signature,
        }
        layout = pyarrow.schema([fields.get(c) or (c, kinds[c]) for c in columns], metadata)
        remaining = (
            row | {c: as_text(row[c]) for c in mixed if row.get(c) is not None} for row in rows()
        )
        with parquet.ParquetWriter(path, layout) as writer:
            while batch := list(itertools.islice(remaining, 8192)):
                writer.write_table(pyarrow.Table.from_pylist(batch, layout))


def _arrow_type(pyarrow: Any, value: Any) -> Any:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return pyarrow.list_(pyarrow.string())
    if type(value) is int:
        return pyarrow.int64() if abs(value) < 2**53 else None
    return {str: pyarrow.string(), float: pyarrow.float64(), bool: pyarrow.bool_()}.get(type(value))
