"""The airings, claims or repeats with which a run's summary begins."""

from datetime import datetime
from zoneinfo import ZoneInfo

from vcd.cli.text import print_table, say
from vcd.summary import Summary
from vcd.wording import clock, counted, short_names


def print_answers(summary: Summary) -> None:
    if summary.notable_airings:
        _print_airings(summary)
    elif summary.largest_claims:
        _print_claims(summary)
    if summary.top_repeats:
        _print_repeats(summary)


def _print_airings(summary: Summary) -> None:
    def written(instant: datetime | None, form: str) -> str:
        return f"{instant.astimezone(ZoneInfo(summary.time_zone)):{form}}" if instant else ""

    names = short_names(row["query"] for row in summary.notable_airings if "/" in row["query"])
    rows = [
        (
            row["channel"],
            written(row["aired_at"], "%Y-%m-%d %H:%M:%S %Z"),
            written(row["booked_at"], "%H:%M:%S" if row["aired_at"] else "%Y-%m-%d %H:%M:%S"),
            names.get(row["query"], row["query"]),
            ": ".join(filter(None, (row["status"], row["reason"]))),
        )
        for row in summary.notable_airings
    ]
    headings = "Channel", "Aired", "Booked", "Advert", "Status"
    print_table(headings, rows, words={"Channel", "Advert", "Status"})
    counts = ", ".join(f"{count:,} {status}" for status, count in summary.airings.items())
    _close(f"Airings: {counts}", len(rows), sum(summary.airings.values()))


def _print_claims(summary: Summary) -> None:
    claims = summary.largest_claims
    queries, videos = (short_names(row[side] for row in claims) for side in ("query", "video"))
    rows = [
        (
            queries[row["query"]],
            videos[row["video"]],
            clock(row["seconds"]),
            f"{row['pieces']:,}",
            f"{row['query_share']:.0%}",
            f"{row['video_share']:.0%}",
            row["evidence"],
        )
        for row in claims
    ]
    headings = "Query", "Video", "Copied", "Pieces", "Of query", "Of video", "Evidence"
    print_table(headings, rows, words={"Query", "Video"})
    _close(counted(summary.claims, "claim"), len(rows), summary.claims)


def _print_repeats(summary: Summary) -> None:
    names = short_names(row["video"] for row in summary.top_repeats)
    rows = [
        (
            str(row["repeat"]),
            clock(row["seconds"]),
            f"{row['occurrences']:,}",
            f"{names[row['video']]} at {clock(row['video_start'])}",
        )
        for row in summary.top_repeats
    ]
    print_table(("Repeat", "Length", "Times", "First in"), rows, words={"First in"})
    _close(
        f"{counted(summary.repeats, 'repeat')}, which vcd clip can save", len(rows), summary.repeats
    )


def _close(words: str, shown: int, count: int) -> None:
    say(words + f"; {shown} shown" * (shown < count) + ".", "bold")
    say()
