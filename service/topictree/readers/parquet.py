"""Parquet files."""

import io
from collections.abc import Iterator
from itertools import chain
from typing import IO, Any

from topictree.readers import limits
from topictree.readers.results import ReadError, Record, missing_extra

_BATCH_ROWS = 16
"""Few, since the file may hold one long text for all of them."""
_BUFFER_BYTES = 1 << 20


def read_records(file: IO[bytes]) -> Iterator[Record]:
    try:
        import pyarrow.parquet  # type: ignore[import-untyped]
    except ImportError:
        raise missing_extra("reading Parquet", "parquet") from None
    try:
        table = pyarrow.parquet.ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False)
        _check_size(table.metadata, file.seek(0, io.SEEK_END))
        batches = table.iter_batches(_BATCH_ROWS, use_threads=False)
        rows = chain.from_iterable(map(_rows, batches))
        for number, fields in enumerate(rows, 1):
            yield Record(number, fields)
    except (pyarrow.ArrowException, ValueError, OverflowError) as error:
        raise ReadError(f"not a readable Parquet file: {error}") from None


def _check_size(metadata: Any, file_bytes: int) -> None:
    """A row may be as large as its group, and a list of equal values is stored as its length."""
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        unpacked = sum(
            column.total_uncompressed_size + 8 * (column.num_values - group.num_rows)
            for column in map(group.column, range(group.num_columns))
        )
        if limits.expands_too_far(file_bytes, unpacked):
            raise ReadError(
                f"a group of its rows unpacks to more than {limits.MAX_EXPANSION} times the size "
                "of the file; save it with smaller row groups, or without compression"
            )


def _rows(batch: Any) -> Any:
    if limits.is_too_long(batch.get_total_buffer_size()) and limits.is_too_long(batch.nbytes):
        if len(batch) == 1:
            return [limits.TOO_LONG]
        return chain.from_iterable(_rows(batch.slice(row, 1)) for row in range(len(batch)))
    try:
        return batch.to_pylist(maps_as_pydicts="lossy")
    except ValueError:  # Python's times end at microseconds, and only pandas has finer ones.
        import pyarrow

        schema = pyarrow.schema(map(_in_microseconds, batch.schema))
        return batch.cast(schema, safe=False).to_pylist(maps_as_pydicts="lossy")


def _in_microseconds(field: Any) -> Any:
    import pyarrow

    match kind := field.type:
        case pyarrow.TimestampType(unit="ns"):
            kind = pyarrow.timestamp("us", kind.tz)
        case pyarrow.DurationType(unit="ns"):
            kind = pyarrow.duration("us")
        case pyarrow.Time64Type():
            kind = pyarrow.time64("us")
        case pyarrow.StructType():
            kind = pyarrow.struct(map(_in_microseconds, kind))
        case pyarrow.MapType():
            kind = pyarrow.map_(kind.key_field, _in_microseconds(kind.item_field))
        case pyarrow.ListType() | pyarrow.LargeListType() | pyarrow.FixedSizeListType():
            kind = pyarrow.large_list(_in_microseconds(kind.value_field))
    return field.with_type(kind)
