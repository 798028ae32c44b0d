"""What airs when. Times are in ticks of five frames, from the start of the first file."""

import random
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

TICKS = 5  # a second
ZONE = ZoneInfo("Europe/Berlin")
_START = datetime(2026, 3, 29, tzinfo=ZONE).astimezone(UTC)  # summer time begins two hours on
_DROPOUT = 40 * TICKS
#: How an advert may go out, and the status that the log must give it.
STATUSES = {
    "whole": "whole",
    "cut": "cut short",
    "mute": "silent",
    "other price": "altered",
    "no price": "altered",
    "other voice": "altered",
}


class Advert(NamedTuple):
    pictures: int  # which its variants share
    seconds: int
    price: int
    voice: int

    @property
    def name(self) -> str:
        return f"spot{self.pictures:02}-{self.price}-{self.voice}"


class Slot(NamedTuple):
    start: int
    advert: Advert
    form: str  # of `STATUSES`; or the status of a booking that does not air

    @property
    def ticks(self) -> int:
        return TICKS * self.advert.seconds * (3 if self.form == "cut" else 5) // 5


class Day(NamedTuple):
    adverts: list[Advert]
    slots: list[Slot]
    files: int
    file_ticks: int
    dropouts: list[tuple[int, int]]


def instant(ticks: float) -> datetime:
    return _START + timedelta(seconds=ticks / TICKS)


def plan(rng: random.Random, files: int, file_seconds: int, airings: int, count: int) -> Day:
    """Each file has two breaks, and every second one lies across the change of files."""
    adverts: list[Advert] = []
    while len(adverts) < count:
        advert = Advert(len(adverts), rng.choice([10, 10, 15, 20, 30]), 19, 0)
        variant = rng.choice([advert._replace(price=29), advert._replace(voice=1), *[None] * 6])
        adverts += [advert, variant] if variant else [advert]
    adverts = adverts[:count]
    order = rng.sample(adverts * -(-airings // count), airings)
    forms = rng.choices(list(STATUSES), [25, 1, 1, 1, 1, 1], k=airings)

    slots: list[Slot] = []
    dropouts, file_ticks, breaks = [], file_seconds * TICKS, 2 * files - 1
    for number in range(breaks):
        own = [Slot(0, order[n], forms[n]) for n in range(number, airings, breaks)]
        at = (number + 1) * file_ticks // 2 - sum(slot.ticks for slot in own[: len(own) // 2])
        if number % 2:
            ticks = own[len(own) // 2].ticks
            at -= rng.choice([1, 2, TICKS, 4 * TICKS, ticks - 2 * TICKS, ticks - 2, ticks - 1])
        elif number % 8 == 0:
            dropouts.append((at - _DROPOUT - 3 * TICKS, at - 3 * TICKS))
            lost = rng.choice([each for each in adverts if _is_absent(each, own, slots)])
            slots.append(Slot(dropouts[-1][0] + TICKS, lost, "not recorded"))
        for slot in own:
            slots.append(slot._replace(start=at))
            at += slot.ticks
        if number % 8 == 4:
            missed = rng.choice([each for each in adverts if _is_absent(each, own, slots)])
            slots.append(Slot(at, missed, "missed"))
    return Day(adverts, slots, files, file_ticks, dropouts)


def _is_absent(advert: Advert, own: list[Slot], earlier: list[Slot]) -> bool:
    return all(slot.advert.pictures != advert.pictures for slot in [*own, *earlier[-len(own) :]])
