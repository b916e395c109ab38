"""A list of byte strings as two fields of a section: their sizes, and their bytes end to end."""

from collections.abc import Iterator, Sequence

import numpy as np

from topictree_core.sections import Fields


def joined(name: str, strings: Sequence[bytes]) -> dict[str, object]:
    sizes = np.array(list(map(len, strings)), np.uint32)
    return {f"{name}_sizes": sizes, f"{name}s": b"".join(strings)}


def pieces(fields: Fields, name: str) -> Iterator[bytes]:
    sizes, whole = fields.array(f"{name}_sizes", np.uint32), fields.get(f"{name}s", b"")
    if sizes.sum(dtype=np.uint64) != len(whole):
        raise ValueError(f"malformed section {fields.name}: bad sizes")
    start = 0
    for size in sizes.tolist():
        yield whole[start : start + size]
        start += size
