"""What the page shows, as plain data. Columns and tables that a scan lacks are left out."""

import hashlib
import json
import shlex
from collections import Counter, defaultdict
from datetime import UTC, datetime, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from vcd.match import SIDES, TIMES, programme_id
from vcd.results.wall_clock import is_broadcast
from vcd.review.links import linked_airings, linked_claims
from vcd.storage.locations import located
from vcd.storage.output import read_rows
from vcd.storage.schemas import Row
from vcd.wording import edit_of, short_names

_COPIED = (
    *("query_seconds", "video_seconds", "query_programme", "video_programme"),
    *("query_covered", "best", "tied_with", "verdict", "backwards"),
    *("evidence", "sound", "pitch"),
)
_OF_CLAIMS = (
    *("query", "video", "query_programme", "video_programme", "matches"),
    *("seconds", "pieces", "query_share", "video_share", "evidence"),
)
_OF_AIRINGS = (
    *("channel", "query", "video_programme", "matches", "status", "reason"),
    *("aired_at", "booked_at", "time_source", "seconds", "query_seconds"),
)
_OF_REPEATS = ("video", "video_start", "video_end", "video_programme", "channel", "aired_at")
_WORST_FIRST = ("failed", "partial", "skipped")


def key_of(row: Row) -> str:
    """Names a match by content, so its pictures and verdict outlive a renaming."""
    ids = (programme_id(row, side) for side in SIDES)
    identity = [*ids, *(f"{row[name]:.2f}" for name in TIMES)]
    return hashlib.sha256(" ".join(identity).encode()).hexdigest()[:20]


def page_content(out: str, matches: list[Row]) -> dict[str, Any]:
    files = read_rows(out, "files", ["path", "role", "status", "reason", "channel"])
    # A run that did not finish has not replaced the tables.
    runs = [
        run for run in read_rows(out, "runs", needed=False) if not run["error"] and run["finished"]
    ]
    last_start = max((run["started"] for run in runs), default=None)
    members = read_rows(out, "groups", needed=False)
    channels = {file["path"]: file["channel"] for file in files if file["channel"]}
    claims = linked_claims(read_rows(out, "claims", needed=False), matches)
    airings = linked_airings(read_rows(out, "airings", needed=False), matches, channels)
    occurrences = read_rows(out, "repeats", needed=False)
    names: dict[str, str] = {}
    for role in ("ignore", "query", "archive"):
        names |= short_names(file["path"] for file in files if file["role"] == role)
    settings = json.loads(runs[-1]["settings"] or "{}") if runs else {}
    zone = ZoneInfo(name) if (name := settings.get("clock", {}).get("time_zone")) else UTC
    troubled = [file for file in files if file["status"] in _WORST_FIRST]
    troubled.sort(key=lambda file: (_WORST_FIRST.index(file["status"]), file["path"]))
    named = {row[side] for row in matches for side in ("query", "video")}
    named.update(row["video"] for row in members + occurrences)
    named.update((row["query"] for row in airings), (file["path"] for file in troubled))
    return {
        "scanned": _written(last_start, zone),
        "statuses": Counter(file["status"] for file in files),
        "names": {path: names.get(path, path) for path in named},
        "matches": [_match(row, last_start, zone) for row in matches],
        "claims": [_shown(row, _OF_CLAIMS, zone) for row in claims],
        "is_broadcast": any(map(is_broadcast, airings)),
        "airings": [_shown(row, _OF_AIRINGS, zone) for row in airings],
        "files": troubled,
        "groups": _groups(members),
        "repeats": _repeats(occurrences, out, zone),
    }


def _match(row: Row, last_start: datetime | None, zone: tzinfo) -> dict[str, Any]:
    return {
        "key": key_of(row),
        "query": row["query"],
        "video": row["video"],
        **{f"{side}_id": programme_id(row, side) for side in SIDES},
        **{name: round(row[name], 2) for name in (*TIMES, "score")},
        **{name: row[name] for name in _COPIED if row.get(name) is not None},
        "edit": edit_of(row),
        "new": last_start is not None and row["first_seen"] >= last_start,
        "first_seen": _written(row["first_seen"], zone),
        "aired_at": _written(row.get("aired_at"), zone),
    }


def _groups(members: list[Row]) -> list[Row]:
    """The groups that save most first, each with its kept copies first."""
    shown = ("video", "keep", "covered", "kept_as", "reason", "bytes", "seconds", "width", "height")
    groups = defaultdict(list)
    for member in sorted(members, key=lambda member: not member["keep"]):
        groups[member["group"]].append({name: member.get(name) for name in shown})
    listed = [
        {
            "number": number,
            "members": group,
            "saving": sum(m["bytes"] or 0 for m in group if not m["keep"]),
        }
        for number, group in groups.items()
    ]
    return sorted(listed, key=lambda group: -group["saving"])


def _repeats(occurrences: list[Row], out: str, zone: tzinfo) -> list[Row]:
    """Each stretch once, with its occurrences in the table's order."""
    repeats = defaultdict(list)
    for row in occurrences:
        repeats[row["repeat"]].append(row)
    quoted = shlex.quote(located(out, "output"))
    return [
        {
            "number": number,
            "seconds": rows[0]["seconds"],
            "command": f"vcd clip {quoted} {number} --to repeat-{number}.mp4",
            "occurrences": [_shown(row, _OF_REPEATS, zone) for row in rows],
        }
        for number, rows in sorted(repeats.items())
    ]


def _shown(row: Row, columns: tuple[str, ...], zone: tzinfo) -> Row:
    return {
        name: _written(value, zone) if isinstance(value, datetime) else value
        for name in columns
        if (value := row[name]) is not None
    }


def _written(instant: datetime | None, zone: tzinfo) -> str | None:
    return instant.astimezone(zone).strftime("%Y-%m-%d %H:%M:%S %Z") if instant else None
