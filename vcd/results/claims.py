"""One claim for each query and video, out of all their matches."""

from collections.abc import Iterator
from itertools import batched, groupby
from operator import itemgetter

import pyarrow as pa

from vcd.match import SIDES, TIMES
from vcd.results.occurrences import rounded
from vcd.results.verdicts import REJECTED, overall_verdict
from vcd.spans import length
from vcd.storage import schemas
from vcd.storage.schemas import Row

_PAIR = [f"{side}{name}" for name in ("", "_programme", "_id") for side in SIDES]
PIECE_COLUMNS = [
    *(*_PAIR, *TIMES, "query_seconds", "video_seconds"),
    *("score", "evidence", "verdict", "first_seen"),
]
_ROWS_AT_A_TIME = 20_000


def claims(matches: pa.Table) -> Iterator[pa.Table]:
    ordered = matches.sort_by([(name, "ascending") for name in _PAIR])
    rows = (row for batch in ordered.to_batches(_ROWS_AT_A_TIME) for row in batch.to_pylist())
    made = (claim(list(pieces)) for _, pieces in groupby(rows, itemgetter(*_PAIR)))
    for batch in batched(made, _ROWS_AT_A_TIME, strict=False):
        yield pa.Table.from_pylist(list(batch), schemas.CLAIMS)


def claim(matches: list[Row]) -> Row:
    """Rejected matches count only if there are no others, and then the claim is rejected."""
    pieces = [row for row in matches if row["verdict"] != REJECTED] or matches
    copied = {s: length((row[f"{s}_start"], row[f"{s}_end"]) for row in pieces) for s in SIDES}
    whole = {side: max(row[f"{side}_seconds"] for row in pieces) for side in SIDES}
    kinds = {row["evidence"] for row in pieces}
    return {
        **{name: pieces[0][name] for name in _PAIR},
        "seconds": rounded(copied["video"]),
        "pieces": len(pieces),
        **{f"{side}_share": rounded(min(copied[side] / whole[side], 1.0)) for side in SIDES},
        "evidence": kinds.pop() if len(kinds) == 1 else "both",
        "score": max(row["score"] for row in pieces),
        "verdict": overall_verdict(row["verdict"] for row in pieces),
        "first_seen": min(row["first_seen"] for row in pieces),
    }
