"""The claims and airings in the page's order, each with the places of its matches in a list."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from vcd.storage.schemas import Row

_PAIR = ("query", "video", "query_programme", "video_programme")
_TOUCHING = 0.5  # seconds by which a match may reach into the airing beside it


class _OnAir(NamedTuple):
    start: float
    end: float
    place: int


def linked_claims(claims: list[Row], matches: list[Row]) -> list[Row]:
    """Most seconds first. A claim's matches come in the video's order."""
    places = defaultdict(list)
    for place, match in sorted(enumerate(matches), key=lambda each: each[1]["video_start"]):
        places[tuple(map(match.get, _PAIR))].append(place)
    return [
        claim | {"matches": places[tuple(map(claim.get, _PAIR))]}
        for claim in sorted(claims, key=lambda claim: -claim["seconds"])
    ]


def linked_airings(
    airings: list[Row], matches: list[Row], channels: Mapping[str, str]
) -> list[Row]:
    """In time order. An airing's matches may lie in several files; its own query's come first."""
    timelines = defaultdict(list)
    for place, match in enumerate(matches):
        if match.get("aired_at"):
            start = match["aired_at"].timestamp()
            on_air = _OnAir(start, start + match["video_end"] - match["video_start"], place)
            timelines[channels.get(match["video"]), match.get("video_programme")].append(on_air)
    longest = max((m.end - m.start for each in timelines.values() for m in each), default=0.0)
    for timeline in timelines.values():
        timeline.sort()

    def places_of(airing: Row) -> list[int]:
        if not airing["aired_at"]:
            return []
        timeline = timelines[airing["channel"], airing["video_programme"]]
        start = airing["aired_at"].timestamp()
        end = start + airing["seconds"]
        first, last = (bisect_left(timeline, (time,)) for time in (start - longest, end))
        near = timeline[first:last]
        places = [m.place for m in near if min(end, m.end) - max(start, m.start) > _TOUCHING]
        return sorted(places, key=lambda place: matches[place]["query"] != airing["query"])

    return [
        airing | {"matches": places_of(airing)}
        for airing in sorted(airings, key=lambda airing: airing["aired_at"] or airing["booked_at"])
    ]
