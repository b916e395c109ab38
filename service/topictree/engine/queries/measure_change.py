"""Splits the change in a measure's overall mean among topics, by their shares and their means."""

import numpy as np

from topictree import v1
from topictree.engine.queries import counting
from topictree.engine.queries.counting import Row
from topictree.engine.queries.measures import Measured, Numbers, Sums
from topictree.engine.state.state import State
from topictree_core.results import ROOT_ID

_LARGE_PART = 0.1  # Of those of the top level together, whatever their signs.


def measure_change(state: State, measured: Measured, level: int) -> v1.MeasureChange:
    """From the earlier columns together to the last. Both must have values."""
    overall = _before_and_now(measured.totals)
    rows = counting.rows_of_level(state, level) if level else _telling_rows(state, measured)
    sums = _before_and_now(measured.of_rows(rows))
    from_share, from_mean = _parts(sums, overall)
    old_mean, new_mean = overall[:, 1] / overall[:, 0]
    pooled = overall.sum(axis=0)
    error = measured.errors(pooled) * np.sqrt(pooled[0] * (1 / overall[:, 0]).sum())
    change = v1.MeasureChange(
        before=measured.summary(slice(-1)),
        change=new_mean - old_mean,
        score=(new_mean - old_mean) / error if error > 0 else 0,
        from_share=from_share.sum(),
        from_mean=from_mean.sum(),
    )
    fields, labels = measured.figures(sums, overall).fields(), counting.row_labels(state, rows)
    for at in np.argsort(-np.copysign(1, change.change) * (from_share + from_mean), kind="stable"):
        if sums[at, :, 0].any():
            change.parts.add(
                **rows[at]._asdict(),
                label=labels[at][0],
                named=labels[at][1],
                before=fields[2 * at],
                measure=fields[2 * at + 1],
                from_share=from_share[at],
                from_mean=from_mean[at],
            )
    return change


def _before_and_now(sums: Sums) -> Sums:
    return np.stack([sums[..., :-1, :].sum(axis=-2), sums[..., -1, :]], axis=-2)


def _parts(sums: Sums, overall: Sums) -> tuple[Numbers, Numbers]:
    """For each row: from its share, and from its mean."""
    counts = sums[..., 0]
    old_share, new_share = (counts / overall[:, 0]).T
    old_mean, new_mean = (sums[..., 1] / np.maximum(counts, 1)).T
    usual = np.where(old_share > 0, old_mean, new_mean)
    distance = usual - overall[0, 1] / overall[0, 0]
    return (new_share - old_share) * distance, new_share * (new_mean - usual)


def _telling_rows(state: State, measured: Measured) -> list[Row]:
    """Each document is in one. A branch is opened if a topic in it has a large part."""
    topics = list(state.topics().values())
    sums = _before_and_now(measured.of_rows([Row(it.topic_id) for it in topics]))
    sizes = np.abs(np.add(*_parts(sums, _before_and_now(measured.totals))))
    large = _LARGE_PART * sizes[[it.level == 1 for it in topics]].sum()
    opened = {ROOT_ID}
    for topic, size in zip(reversed(topics), sizes[::-1], strict=True):
        if topic.level and (size > large or topic.topic_id in opened):
            opened.add(topic.parent_id)
    shown = (it.topic_id for it in topics if it.parent_id in opened and it.topic_id not in opened)
    return [*map(Row, shown), *(Row(it, unsorted=True) for it in sorted(opened))]
