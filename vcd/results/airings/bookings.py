"""Setting a channel's bookings beside its airings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np
lazy from scipy.sparse import coo_array
lazy from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from vcd.results.airings.log import Aired, Airing
from vcd.results.airings.timeline import Timeline


class Advert(NamedTuple):
    """A query that a booking names."""

    path: str
    content_id: str | None  # None unless it was searched for
    seconds: float | None


class Booking(NamedTuple):
    channel: str
    advert: str
    times: list[datetime]  # two, in the hour that comes twice when summer time ends
    queries: list[Advert]


def reconciled(
    channel: str,
    timeline: Timeline,
    airings: Sequence[Aired],
    bookings: Sequence[Booking],
    tolerance: float,
) -> Iterator[Airing]:
    kept = _assignment(airings, bookings, tolerance)
    yield from (row for _, row in kept.values())
    booked = {number for number, _ in kept.values()}
    for number, each in enumerate(airings):
        if number not in booked and not each.is_fragment:
            yield next(iter(each.readings.values()))
    for number, booking in enumerate(bookings):
        if number not in kept:
            yield _not_aired(channel, timeline, booking, tolerance)


def _assignment(
    airings: Sequence[Aired], bookings: Sequence[Booking], tolerance: float
) -> dict[int, tuple[int, Airing]]:
    """For as many bookings as possible, an airing's number and row; the nearest in time."""
    by_query: dict[str | None, list[tuple[float, int]]] = defaultdict(list)
    for number, each in enumerate(airings):
        for content_id, row in each.readings.items():
            assert row.aired_at
            by_query[content_id].append((row.aired_at.timestamp(), number))
    sorted_times = {query: np.array(sorted(own)) for query, own in by_query.items()}

    fits: dict[tuple[int, int], tuple[float, Airing]] = {}
    for position, booking in enumerate(bookings):
        for query in (each for each in booking.queries if each.content_id in by_query):
            times = sorted_times[query.content_id]
            for time in reversed(booking.times):
                due = time.timestamp()
                first, beyond = times[:, 0].searchsorted(
                    [due - tolerance - 0.5, due + tolerance + 0.5]
                )
                for at, number in times[first:beyond].tolist():
                    each = airings[int(number)]
                    row = each.readings[str(query.content_id)]
                    # Squared, so that a break that runs late keeps its order.
                    cost = 1 + ((at - due) / (tolerance + 0.5)) ** 2 + each.is_fragment
                    fits[position, int(number)] = (
                        cost,
                        row._replace(query=query.path, booked_at=time),
                    )
    if not fits:
        return {}
    # Each booking has a dear column of its own, which stands for no airing.
    costs = {place: cost for place, (cost, _) in fits.items()}
    costs |= {(n, len(airings) + n): 1000.0 for n in range(len(bookings))}
    matrix = coo_array((list(costs.values()), tuple(zip(*costs, strict=True))))
    chosen = zip(
        *(side.tolist() for side in min_weight_full_bipartite_matching(matrix.tocsr())), strict=True
    )
    return {place[0]: (place[1], fits[place][1]) for place in chosen if place in fits}


def _not_aired(channel: str, timeline: Timeline, booking: Booking, tolerance: float) -> Airing:
    query = max(booking.queries, key=lambda each: bool(each.content_id), default=None)
    path, seconds = (query.path, query.seconds) if query else (booking.advert, None)
    row = Airing(channel, path, "missed", None, seconds, booking.times[0])
    if not (query and query.content_id and seconds):
        why = "its query could not be searched for" if query else "no query has this name"
        return row._replace(status="unclear", reason=why)
    times = [time.timestamp() for time in booking.times]
    if max(timeline.unsearched((time, time + seconds)) for time in times) >= seconds / 2:
        reason = None if timeline.segments else "there is no recording of this channel"
        return row._replace(status="not recorded", reason=reason)
    if (
        lost := timeline.unsearched((times[0] - tolerance, times[0] + seconds + tolerance))
    ) >= seconds:
        return row._replace(reason=f"{lost:.0f} s within the tolerance were not recorded")
    return row
