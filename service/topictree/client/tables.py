"""The rows of a data frame or the values of a column, whichever library made it."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any


def rows_of(table: Any, wanted: Collection[str]) -> Iterable[Any]:
    """Anything that is no table comes back as it is. Only the `wanted` columns need have values."""
    if isinstance(table, list | tuple | Iterator):
        return table
    if hasattr(table, "itertuples"):  # pandas lets two columns share a name; Narwhals does not.
        names = list(table.columns)
        return (dict(zip(names, row, strict=True)) for row in table.itertuples(index=False))

    import narwhals.stable.v2 as nw  # Slow to import, and most callers pass lists.

    frame = nw.from_native(table, pass_through=True, allow_series=True)
    if isinstance(frame, nw.Series):
        return (row["one"] for row in _rows(frame.alias("one").to_frame(), ["one"]))
    if isinstance(frame, nw.DataFrame | nw.LazyFrame):
        return _rows(frame, wanted)
    # Narwhals wraps Arrow's tables and their columns, but not the chunks that they are made of.
    return table.to_pylist() if hasattr(table, "to_pylist") else table  # type: ignore[no-any-return]


def _rows(frame: Any, wanted: Collection[str]) -> Iterator[dict[str, Any]]:
    import narwhals.stable.v2 as nw

    schema = frame.collect_schema()
    columns = [
        # Python's times end at microseconds, and Arrow would sooner fail than drop the rest.
        nw.col(name).dt.truncate("1us") if kind == nw.Datetime else nw.col(name)
        for name, kind in schema.items()
        if name in wanted
    ]
    frame = frame.select(columns) if columns else frame
    frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
    blank = dict.fromkeys(schema)
    return (blank | row for row in frame.iter_rows(named=True))
