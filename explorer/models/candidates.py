"""Find each activation's possible parents, and from them the candidates and their entries."""

import numpy as np

from explorer.data import limits
from explorer.errors import InputError
from explorer.models.delays import NEXT_STEP, Delays
from explorer.models.reduced import RATE, STEP, Reduced
from explorer.models.timeline import Timeline
from explorer.numerics.jit import kernel
from explorer.numerics.threads import each_span

_BLOCK = 64


def check_entries(entries: int) -> None:
    limit = limits.ENTRIES
    if entries > limit.allowed:
        raise InputError(
            f"These cascades hold {entries:,} {limit.what}, and the limit{limit.where} is "
            f"{limit.allowed:,}. Use fewer cascades, or end the observation earlier."
        )


def first_parents(timeline: Timeline, delays: Delays) -> np.ndarray:
    """Event e's possible parents are the events `first_parents[e]:tie_start[e]`."""
    begins = timeline.start[timeline.cascade]
    if delays.shape != NEXT_STEP:
        return begins
    previous = timeline.tie_start - 1
    gap = timeline.elapsed - timeline.elapsed[previous]
    follows = (previous >= begins) & (gap < 1.5 * delays.step)
    return np.where(follows, timeline.tie_start[previous], timeline.tie_start)


def find_candidates(
    timeline: Timeline, delays: Delays, extra: np.ndarray
) -> tuple[Reduced, np.ndarray]:
    """The reduced data, less what depends on the delay scale, and each entry's delay.

    `extra` lists (source, target) rows that must be candidates even if they are in no event.
    """
    nodes = len(timeline.node_start) - 1
    first = first_parents(timeline, delays)
    parents = timeline.tie_start - first
    check_entries(int(parents.sum()))
    events = timeline.by_node[timeline.elapsed[timeline.by_node] > 0]
    count = np.ones(len(events), np.int32)
    if delays.shape == NEXT_STEP:
        events, count = _merge_identical(timeline, first, events)
    event_start = np.searchsorted(timeline.node[events], np.arange(nodes + 1))
    target_entries = np.concatenate([[0], np.cumsum(parents[events])])[event_start]
    extra = extra[np.argsort(extra[:, 1])].astype(np.int64)
    extra_start = np.searchsorted(extra[:, 1], np.arange(nodes + 1))
    extra_source = extra[:, 0].copy()

    pairs = np.empty(nodes, np.int64)
    event = np.empty(target_entries[-1], np.int32)
    delay = np.empty(target_entries[-1], np.float32)
    given = (timeline, first, events, event_start, target_entries, extra_start, extra_source)
    parts = each_span(lambda a, b: _list_entries(*given, a, b, pairs, event, delay), target_entries)
    at_risk = _time_at_risk(timeline, delays.step)
    data = Reduced(
        form=STEP if delays.step else RATE,
        pair_start=np.concatenate([[0], np.cumsum(pairs)]),
        source=np.concatenate([source for source, _ in parts]),
        exposure=np.empty(0),
        entry_start=np.concatenate([*(start for _, start in parts), target_entries[-1:]]),
        event=event,
        mass=np.empty(0),
        mass_slope=np.empty(0, np.float32),
        event_start=event_start,
        count=count,
        misses=np.empty(0, np.int32),
        at_risk=at_risk / delays.step if delays.step else at_risk,
    )
    return data, delay


def _time_at_risk(timeline: Timeline, step: float) -> np.ndarray:
    """The time in which each node could have become active and did not."""
    spared = timeline.watched[timeline.cascade] - np.maximum(timeline.elapsed - step, 0.0)
    nodes = len(timeline.node_start) - 1
    return np.maximum(timeline.watched.sum() - np.bincount(timeline.node, spared, nodes), 0.0)


def _merge_identical(
    timeline: Timeline, first: np.ndarray, events: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """One of each set of events with the same node and parents, by node, and the set's size."""
    # A set of parents is known by the sum of its members' random 64-bit tags. Among a million
    # events of one node, two different sets agree with a chance of 3e-8.
    tags = np.random.default_rng(0).integers(2**64, size=len(timeline.node_start), dtype=np.uint64)
    running = np.concatenate([np.zeros(1, np.uint64), np.cumsum(tags[timeline.node])])
    tag = running[timeline.tie_start[events]] - running[first[events]]
    order = np.argsort(tag)
    narrow = timeline.node[events].astype(np.min_scalar_type(len(tags)))
    order = order[np.argsort(narrow[order], kind="stable")]
    tag, narrow = tag[order], narrow[order]
    opens = np.ones(len(events), bool)
    opens[1:] = (tag[1:] != tag[:-1]) | (narrow[1:] != narrow[:-1])
    starts = np.flatnonzero(opens)
    return events[order[starts]], np.diff(starts, append=len(events)).astype(np.int32)


@kernel
def _list_entries(
    timeline: Timeline,
    first_parent: np.ndarray,
    events: np.ndarray,
    event_start: np.ndarray,
    target_entries: np.ndarray,
    extra_start: np.ndarray,
    extra_source: np.ndarray,
    first: int,
    last: int,
    pairs: np.ndarray,
    event: np.ndarray,
    delay: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Sort the entries of some targets by source; return the candidates' sources and starts."""
    most = target_entries[last] - target_entries[first] + extra_start[last] - extra_start[first]
    source, entry_start = np.empty(most, np.int32), np.empty(most, np.int64)
    cursor = np.zeros(len(pairs), np.int64)  # a source's count plus one, and then its next entry
    busy = np.zeros(len(pairs) // _BLOCK + 1, np.bool_)  # spares a scan of all sources
    found = 0
    for target in range(first, last):
        for k in range(extra_start[target], extra_start[target + 1]):
            cursor[extra_source[k]], busy[extra_source[k] // _BLOCK] = 1, True
        for k in range(event_start[target], event_start[target + 1]):
            for parent in range(first_parent[events[k]], timeline.tie_start[events[k]]):
                node = timeline.node[parent]
                cursor[node], busy[node // _BLOCK] = max(cursor[node], 1) + 1, True
        before, entry = found, target_entries[target]
        for block in range(len(busy)):
            if busy[block]:
                busy[block] = False
                for node in range(block * _BLOCK, min((block + 1) * _BLOCK, len(cursor))):
                    if cursor[node]:
                        source[found], entry_start[found] = node, entry
                        cursor[node], entry = entry, entry + cursor[node] - 1
                        found += 1
        pairs[target] = found - before
        for k in range(event_start[target], event_start[target + 1]):
            for parent in range(first_parent[events[k]], timeline.tie_start[events[k]]):
                node = timeline.node[parent]
                event[cursor[node]] = k
                delay[cursor[node]] = timeline.elapsed[events[k]] - timeline.elapsed[parent]
                cursor[node] += 1
        for pair in range(before, found):
            cursor[source[pair]] = 0
    return source[:found], entry_start[:found]
