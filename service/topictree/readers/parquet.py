"""Parquet files."""

from collections.abc import Iterator
from itertools import chain
from typing import IO, Any

from topictree.readers.results import ReadError, Record, missing_extra

_BATCH_ROWS = 512
_BUFFER_BYTES = 1 << 20


def read_records(file: IO[bytes]) -> Iterator[Record]:
    try:
        import pyarrow.parquet  # type: ignore[import-untyped]
    except ImportError:
        raise missing_extra("reading Parquet", "parquet") from None
    try:
        table = pyarrow.parquet.ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False)
        batches = table.iter_batches(_BATCH_ROWS, use_threads=False)
        rows = chain.from_iterable(map(_rows, batches))
        for number, fields in enumerate(rows, 1):
            yield Record(number, fields)
    except (pyarrow.ArrowException, ValueError, OverflowError) as error:
        raise ReadError(f"not a readable Parquet file: {error}") from None


def _rows(batch: Any) -> Any:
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
