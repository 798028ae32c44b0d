import random

import pyarrow as pa

from tests.made_up_scan import match
from vcd.results.claims import PIECE_COLUMNS, claims
from vcd.storage import schemas


def piece(in_query, in_video, verdict=None, evidence="picture", video="upload"):
    return match("work", video, in_query, in_video, verdict=verdict, evidence=evidence)


def claims_of(*rows):
    table = pa.Table.from_pylist(list(rows), schemas.MATCHES).select(PIECE_COLUMNS)
    return pa.concat_tables(claims(table)).to_pylist()


def test_every_second_counts_once_however_the_matches_overlap():
    rng, rows = random.Random(0), []
    for _ in range(200):
        start, at, seconds = rng.randrange(90), rng.randrange(90), rng.randrange(1, 9)
        rows.append(piece((start, start + seconds), (at, at + seconds), video=rng.choice("abcdef")))
    found = claims_of(*rows)
    assert [each["video"] for each in found] == list("abcdef")
    for each in found:
        own = [row for row in rows if row["video"] == each["video"]]
        of_query, of_video = (
            len({n for row in own for n in range(row[f"{side}_start"], row[f"{side}_end"])})
            for side in ("query", "video")
        )
        assert (each["seconds"], each["pieces"]) == (of_video, len(own))
        assert (each["query_share"], each["video_share"]) == (of_query / 100, of_video / 100)


def test_a_rejected_match_leaves_its_claim_and_an_unjudged_one_keeps_it_open():
    good, bad = piece((0, 10), (0, 10), "confirmed"), piece((20, 50), (20, 50), "not a copy")
    heard = piece((60, 65), (60, 65), evidence="sound")
    facts = "seconds", "evidence", "verdict"
    for rows, expected in [
        ([good, bad], (10, "picture", "confirmed")),
        ([good, bad, heard], (15, "both", None)),
        ([bad], (30, "picture", "not a copy")),
    ]:
        assert tuple(map(claims_of(*rows)[0].get, facts)) == expected
