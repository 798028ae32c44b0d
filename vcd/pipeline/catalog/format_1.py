"""Whose fingerprints lie under the ids of format 1, which hashed only a sample of a file."""

import math
import re

from vcd.pipeline.catalog.rows import (
    Copies,
)
from vcd.storage.batches import HEADER, StoredRow


def inherited_rows(
    rows: dict[str, list[StoredRow]], contents: dict[str, list[Copies]]
) -> list[tuple[str, list[StoredRow]]]:
    """Format 1's rows, under the full id of the one content that has the time of the file read.

    The `HEADER` that the content is then given records this for good.
    """
    inherited = []
    for key, old in rows.items():
        sample, extension = re.split(r"(?=\.)|$", key, maxsplit=1)
        if not any(content_id.startswith(sample) for content_id in contents):
            continue  # they are of a file before it grew
        for row in (row for row in old if row.description.run is None):
            time = row.description.modified
            heirs = [
                content_id
                for content_id, files in contents.items()
                # Some ways of copying keep whole seconds only.
                if any({time, math.floor(time)} & {*copies.times} for copies in files)
            ]
            for content_id in contents.keys() - {sample}:
                own = [each.description for each in rows.get(content_id + extension, [])]
                has_header = any(d.part == HEADER and d.modified == time for d in own)
                is_read_anew = any(d.seconds is not None for d in own)
                if has_header or (heirs == [content_id] and not is_read_anew):
                    inherited.append((content_id + extension, [row]))
    return inherited
