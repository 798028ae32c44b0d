"""Setting the log beside what was broadcast."""

from collections import Counter
from pathlib import Path

from scripts.airings.plan import STATUSES, TICKS, Day, instant
from scripts.benchmark.output import print_table
from vcd.storage.output import read_rows

_SLACK = 0.5  # seconds, for the start and for the length


def judge(day: Day, out: Path) -> None:
    rows = read_rows(str(out), "airings")
    right: Counter[str] = Counter()
    for slot in day.slots:
        due, status = instant(slot.start), STATUSES.get(slot.form, slot.form)
        # Cut off before its price, it cannot be told from its variant.
        variants = {each.price for each in day.adverts if each.pictures == slot.advert.pictures}
        status = "unclear" if slot.form == "cut" and len(variants) > 1 else status
        for row in rows:
            if (
                (Path(row["query"]).stem, row["status"]) == (slot.advert.name, status)
                and row["booked_at"] == due.replace(microsecond=0)
                and abs((row["aired_at"] or due) - due).total_seconds() <= _SLACK
                and abs((row["seconds"] or slot.ticks / TICKS) - slot.ticks / TICKS) <= _SLACK
            ):
                rows.remove(row)
                right[slot.form] += 1
                break
        else:
            print(f"lacking: {due:%T.%f} {slot.advert.name}, {slot.form}, {slot.ticks / TICKS} s")
    for row in rows:
        facts = Path(row["query"]).stem, row["status"], row["seconds"], row["reason"]
        print(f"wrong: {row['aired_at'] or row['booked_at']:%T.%f}", *facts)
    forms = Counter(slot.form for slot in day.slots)
    table = [[form, count, right[form]] for form, count in forms.most_common()]
    print_table(f"{len(rows)} wrong rows", ("Broadcast", "Bookings", "Right"), table)
