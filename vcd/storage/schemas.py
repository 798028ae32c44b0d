"""The columns of the tables that users query."""

from typing import Any

import pyarrow as pa

from vcd.match import Box
from vcd.media.timing import Dropout
from vcd.storage.records import INSTANT, schema_of

Row = dict[str, Any]

MATCHES = pa.schema(
    [
        ("query", pa.string()),
        ("video", pa.string()),
        ("query_start", pa.float64()),
        ("query_end", pa.float64()),
        ("video_start", pa.float64()),
        ("video_end", pa.float64()),
        ("score", pa.float64()),
        ("rank", pa.int32()),
        ("method", pa.string()),
        ("first_seen", INSTANT),
        ("speed", pa.float64()),
        ("mirrored", pa.bool_()),
        ("rotation", pa.float64()),
        ("still", pa.bool_()),
        *((f"{side}_{edge}", pa.float64()) for side in ("query", "video") for edge in Box._fields),
        ("query_seconds", pa.float64()),
        ("video_seconds", pa.float64()),
        ("query_id", pa.string()),
        ("video_id", pa.string()),
        ("query_covered", pa.float64()),
        ("best", pa.bool_()),
        ("tied_with", pa.string()),
        ("aired_at", INSTANT),
        ("verdict", pa.string()),
        ("query_programme", pa.int32()),
        ("video_programme", pa.int32()),
        ("backwards", pa.bool_()),
        ("evidence", pa.string()),
        ("sound", pa.string()),
        ("pitch", pa.float64()),
    ]
)

HISTORY = MATCHES.append(pa.field("gone_since", INSTANT))

FILES = pa.schema(
    [
        ("path", pa.string()),
        ("role", pa.string()),
        ("status", pa.string()),
        ("reason", pa.string()),
        ("seconds", pa.float64()),
        ("bytes", pa.int64()),
        ("width", pa.int32()),
        ("height", pa.int32()),
        ("codec", pa.string()),
        ("content_id", pa.string()),
        ("modified", INSTANT),
        ("recorded_at", INSTANT),
        ("frame_rate", pa.float64()),
        ("bit_depth", pa.int32()),
        ("hdr", pa.bool_()),
        ("sound_tracks", pa.list_(pa.string())),
        ("subtitle_tracks", pa.list_(pa.string())),
        ("programmes", pa.int32()),
        ("channel", pa.string()),
        ("time_source", pa.string()),
        ("dropouts", pa.list_(pa.struct(schema_of(Dropout)))),
    ]
)

CLAIMS = pa.schema(
    [
        ("query", pa.string()),
        ("video", pa.string()),
        ("seconds", pa.float64()),
        ("pieces", pa.int32()),
        ("query_share", pa.float64()),
        ("video_share", pa.float64()),
        ("evidence", pa.string()),
        ("score", pa.float64()),
        ("verdict", pa.string()),
        ("first_seen", INSTANT),
        ("query_id", pa.string()),
        ("video_id", pa.string()),
        ("query_programme", pa.int32()),
        ("video_programme", pa.int32()),
    ]
)

AIRINGS = pa.schema(
    [
        ("channel", pa.string()),
        ("query", pa.string()),
        ("aired_at", INSTANT),
        ("seconds", pa.float64()),
        ("status", pa.string()),
        ("booked_at", INSTANT),
        ("reason", pa.string()),
        ("query_seconds", pa.float64()),
        ("differs_start", pa.float64()),
        ("differs_end", pa.float64()),
        *((f"differs_{edge}", pa.float64()) for edge in Box._fields),
        ("time_source", pa.string()),
        ("video", pa.string()),
        ("video_start", pa.float64()),
        ("video_programme", pa.int32()),
        ("score", pa.float64()),
        ("verdict", pa.string()),
    ]
)

REPEATS = pa.schema(
    [
        ("repeat", pa.int32()),
        ("occurrences", pa.int32()),
        ("seconds", pa.float64()),
        ("video", pa.string()),
        ("video_start", pa.float64()),
        ("video_end", pa.float64()),
        ("video_programme", pa.int32()),
        ("video_id", pa.string()),
        ("channel", pa.string()),
        ("aired_at", INSTANT),
    ]
)

GROUPS = pa.schema(
    [
        ("group", pa.int32()),
        ("video", pa.string()),
        ("keep", pa.bool_()),
        ("covered", pa.float64()),
        ("kept_as", pa.string()),
        ("bytes", pa.int64()),
        ("seconds", pa.float64()),
        ("width", pa.int32()),
        ("height", pa.int32()),
        ("content_id", pa.string()),
        ("reason", pa.string()),
    ]
)

RUNS = pa.schema(
    [
        ("started", INSTANT),
        ("finished", INSTANT),
        *((name, pa.string()) for name in ("status", "error", "archive", "queries", "store")),
        *((name, pa.string()) for name in ("method", "settings", "version")),
        *((name, pa.int64()) for name in ("read", "partial", "failed", "skipped", "fingerprinted")),
        *((name, pa.int64()) for name in ("pairs_searched", "candidates", "postponed")),
        *((name, pa.int64()) for name in ("comparisons", "keys_shuffled")),
        *((name, pa.int64()) for name in ("matches", "new_matches")),
        *((f"{stage}_seconds", pa.float64()) for stage in ("fingerprint", "search", "verify")),
        ("seconds", pa.float64()),
    ]
)

#: The columns that the tables of earlier releases may lack.
ADDED_COLUMNS = {
    **dict.fromkeys(
        ["matches", "history"], "query_programme video_programme backwards evidence sound pitch"
    ),
    "files": "frame_rate bit_depth hdr sound_tracks subtitle_tracks programmes "
    "channel time_source dropouts",
    "groups": "reason",
    "runs": "keys_shuffled",
}
