"""The report's folder: one page that needs no server, and the pictures beside it."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from jinja2 import Environment, PackageLoader

from vcd.progress import Progress, silent
from vcd.results.verdicts import COLUMNS, VERDICTS
from vcd.review.content import key_of, page_content
from vcd.review.pictures import MOMENTS
from vcd.review.previews import Previews, write_previews
from vcd.storage.output import beside_tables, read_rows
from vcd.storage.own_folder import claim_folder
from vcd.storage.schemas import Row

_MOST_THREADS = 8


def write_report(out: str, folder: Path | None, pictures: int, progress: Progress = silent) -> Path:
    """Previews go to `pictures` matches: the unjudged first, in the order of the page."""
    matches = sorted(read_rows(out, "matches"), key=lambda row: -row["score"])
    content = page_content(out, matches)
    folder = folder or beside_tables(out, "report")
    claim_folder(folder, "report")
    leading = [place for row in content["airings"] + content["claims"] for place in row["matches"]]
    in_order = (matches[place] for place in dict.fromkeys([*leading, *range(len(matches))]))
    chosen = sorted(in_order, key=lambda row: bool(row.get("verdict")))[:pictures]
    # A recording may have grown since.
    sizes = {file["path"]: file["bytes"] for file in read_rows(out, "files", ["path", "bytes"])}
    chosen = [row | {"video_bytes": sizes.get(row["video"])} for row in chosen]
    previews = _draw_all(chosen, folder / "pictures", progress)
    content["pictures"] = {key: each.trouble for key, each in previews.items()}
    content["sounds"] = {key: each.sounds for key, each in previews.items()}
    content.update(moments=MOMENTS, verdicts=VERDICTS, verdict_columns=COLUMNS)
    templates = Environment(loader=PackageLoader("vcd.review", "web"), autoescape=True)
    unfinished = folder / "unfinished.html"
    unfinished.write_text(templates.get_template("page.html").render(content=content), "utf-8")
    return unfinished.replace(folder / "index.html")


def _draw_all(matches: list[Row], folder: Path, progress: Progress) -> dict[str, Previews]:
    """By each match's key."""
    wanted = {key_of(row): row for row in matches}
    for earlier in folder.glob("[0-9a-f]" * 20):
        if earlier.name not in wanted:
            shutil.rmtree(earlier)

    def draw(key: str) -> Previews:
        return write_previews(wanted[key], folder / key)

    drawn: dict[str, Previews] = {}
    progress("draw pictures", 0, len(wanted))
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
    try:
        for key, previews in zip(wanted, pool.map(draw, wanted), strict=True):
            drawn[key] = previews
            progress("draw pictures", len(drawn), len(wanted))
    finally:
        pool.shutdown(cancel_futures=True)  # or Ctrl-C would wait for them all
    return drawn
