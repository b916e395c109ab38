"""Parquet files."""

from collections.abc import Iterator
from itertools import chain
from typing import IO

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
        rows = chain.from_iterable(batch.to_pylist(maps_as_pydicts="lossy") for batch in batches)
        for number, fields in enumerate(rows, 1):
            yield Record(number, fields)
    except (pyarrow.ArrowException, ValueError, OverflowError) as error:
        raise ReadError(f"not a readable Parquet file: {error}") from None
