"""Made-up channels, whose matches are worked out from what they air."""

import random
from itertools import combinations, groupby

import pytest

from vcd.match import Box, Match
from vcd.results.recurring import Link, find_repeats

A, B, C = ("A", 0, 12), ("B", 0, 20), ("C", 0, 6)


def links_of(*files, error=0.0, seed=0):
    """A file is a list of (advert, first second, last second), or of seconds of programme."""
    rng, lengths, shown = random.Random(seed), [], {}
    for number, parts in enumerate(files):
        seconds = []
        for part in parts:
            is_advert = isinstance(part, tuple)
            seconds += [(part[0], t) for t in range(*part[1:])] if is_advert else [None] * part
        lengths.append(len(seconds))
        for time, picture in enumerate(seconds):
            if picture:
                shown.setdefault(picture, []).append((number, time))
    lines = sorted(
        (a, b, theirs - ours, ours)
        for places in shown.values()
        for (a, ours), (b, theirs) in combinations(places, 2)
    )
    links = []
    for (a, b, offset, _), run in groupby(enumerate(lines), lambda p: (*p[1][:3], p[1][3] - p[0])):
        times = [line[3] for _, line in run]
        start, end = (time + rng.uniform(-error, error) for time in (times[0], times[-1] + 1))
        match = Match(start, end, start + offset, end + offset, rng.uniform(0.8, 1))
        links.append(Link(f"{a:03}", f"{b:03}", lengths[a], lengths[b], match))
    return links


def repeats(links):
    """Each as its seconds, and the file, start and end of each occurrence."""
    found = []
    for _, rows in groupby(find_repeats(links), lambda row: row[:2]):
        rows = list(rows)
        # The second part of one that lies across two files is no further occurrence.
        later_parts = sum(row.video_start < 0.5 and row.video_end < row.seconds - 1 for row in rows)
        count = len(rows) - later_parts
        assert {(row.occurrences, row.seconds) for row in rows} == {(count, rows[0].seconds)}
        places = [(int(row.key), round(row.video_start), round(row.video_end)) for row in rows]
        found.append((round(rows[0].seconds), places))
    return found


CASES = {
    "back to back twice, and apart": (
        [[5, A, B, 5], [9, A, B, 5], [5, B, 5, A, 5]],
        [(12, [(0, 5, 17), (1, 9, 21), (2, 30, 42)]), (20, [(0, 17, 37), (1, 21, 41), (2, 5, 25)])],
    ),
    "never apart": ([[5, A, B, 5], [9, A, B, 5]], [(32, [(0, 5, 37), (1, 9, 41)])]),
    "a chain of overlaps": (
        [[5, A, 5], [5, A, B, 5], [5, B, C, 5], [5, C, 5]],
        [
            (12, [(0, 5, 17), (1, 5, 17)]),
            (20, [(1, 17, 37), (2, 5, 25)]),
            (6, [(2, 25, 31), (3, 5, 11)]),
        ],
    ),
    "cut short by the next advert": (
        [[5, A, 5, A, 5], [5, ("A", 0, 7), C, 5], [5, C, 5]],
        [(12, [(0, 5, 17), (0, 22, 34), (1, 5, 12)]), (6, [(1, 12, 18), (2, 5, 11)])],
    ),
    "straddling two files": (
        [[5, A, 5], [5, ("A", 0, 7)], [("A", 7, 12), 5]],
        [(12, [(0, 5, 17), (1, 5, 12), (2, 0, 5)])],
    ),
    "clips and their compilation": (
        [[A], [B], [5, A, B, 5]],
        [(12, [(0, 0, 12), (2, 5, 17)]), (20, [(1, 0, 20), (2, 17, 37)])],
    ),
    "a loop": ([[C] * 4], [(6, [(0, 0, 6), (0, 6, 12), (0, 12, 18), (0, 18, 24)])]),
    "recordings that overlap": ([[50, C], [C, 50]], []),
}


@pytest.mark.parametrize("case", CASES)
def test_repeats_are_told_apart_though_ends_are_some_frames_off(case):
    files, expected = CASES[case]
    for seed in range(10):
        assert repeats(links_of(*files, error=0.15, seed=seed)) == expected


@pytest.mark.parametrize("seed", range(10))
def test_a_channel_gives_each_advert_once_from_some_of_its_pairs(seed):
    rng = random.Random(seed)
    adverts = [(name, 0, rng.randint(5, 30)) for name in "ABCDEFGH"]
    files, aired = [[] for _ in range(12)], {advert: [] for advert in adverts}
    for number, parts in enumerate(files):
        time = 0
        for part in (each for _ in range(3) for each in (40, *rng.sample(adverts, 3))):
            seconds = part[2] if part in aired else part
            aired.get(part, []).append((number, time, time + seconds))
            parts.append(part)
            time += seconds
        parts.append(40)
    links = links_of(*files, error=0.15, seed=seed)
    links = rng.sample(links, 2 * len(links) // 3)
    assert sorted(repeats(links)) == sorted((advert[2], own) for advert, own in aired.items())
    assert list(find_repeats(links)) == list(find_repeats(links[::-1]))


def test_occurrences_join_through_one_another():
    links = links_of(*[[5, A, 5]] * 4)
    neighbours = [link for link in links if int(link.video_key) - int(link.query_key) == 1]
    assert repeats(neighbours) == [(12, [(number, 5, 17) for number in range(4)])]


def test_a_few_accidents_do_not_split_a_frequent_advert():
    files = [[5, A, 5]] * 20 + [[5, ("A", 0, 7), 5]] * 2 + [[5, ("A", 4, 12), 5]]
    ((seconds, places),) = repeats(links_of(*files))
    assert (seconds, len(places)) == (12, 23)


def test_an_end_is_where_most_matches_put_it():
    first, *others = links_of(*[[5, A, 5]] * 4)
    rows = find_repeats([first._replace(match=first.match.part(4.7, 17.3)), *others])
    assert {(row.video_start, row.video_end, row.seconds) for row in rows} == {(5, 17, 12)}


@pytest.mark.parametrize(
    "edit", [{"still": True}, {"backwards": True}, {"video_box": Box(0, 0, 0.3, 0.3)}]
)
def test_stills_and_edited_copies_are_no_repeats(edit):
    assert repeats([Link("0", "1", 60, 60, Match(5, 17, 9, 21, 0.5))])
    assert repeats([Link("0", "1", 60, 60, Match(5, 17, 9, 21, 0.5, **edit))]) == []
