"""The report's folder: one page that needs no server, and the pictures beside it."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from jinja2 import Environment, PackageLoader

from vcd.errors import VcdError, one_line
from vcd.progress import Progress, silent
from vcd.results.verdicts import COLUMNS, VERDICTS
from vcd.review.content import key_of, page_content
from vcd.review.pictures import FILES, MOMENTS, draw_match
from vcd.storage.output import beside_tables, read_rows
from vcd.storage.own_folder import claim_folder
from vcd.storage.schemas import Row

_MOST_THREADS = 8


def write_report(out: str, folder: Path | None, pictures: int, progress: Progress = silent) -> Path:
    """Pictures go to the best `pictures` matches, those without a verdict first."""
    matches = sorted(read_rows(out, "matches"), key=lambda row: -row["score"])
    content = page_content(out, matches)
    folder = folder or beside_tables(out, "report")
    claim_folder(folder, "report")
    chosen = sorted(matches, key=lambda row: bool(row.get("verdict")))[:pictures]
    content["pictures"] = _draw_all(chosen, folder / "pictures", progress)
    content.update(moments=MOMENTS, verdicts=VERDICTS, verdict_columns=COLUMNS)
    templates = Environment(loader=PackageLoader("vcd.review", "web"), autoescape=True)
    unfinished = folder / "unfinished.html"
    unfinished.write_text(templates.get_template("page.html").render(content=content), "utf-8")
    return unfinished.replace(folder / "index.html")


def _draw_all(matches: list[Row], folder: Path, progress: Progress) -> dict[str, str]:
    """For each match's key, why it has no pictures, or "" if it has them."""
    wanted = {key_of(row): row for row in matches}
    for earlier in folder.glob("[0-9a-f]" * 20):
        if earlier.name not in wanted:
            shutil.rmtree(earlier)

    def draw(key: str) -> str:
        try:
            if not (folder / key / FILES[-1]).exists():
                draw_match(wanted[key], folder / key)
        except (VcdError, OSError) as error:
            return one_line(error)
        return ""

    troubles: dict[str, str] = {}
    progress("draw pictures", 0, len(wanted))
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
    try:
        for key, trouble in zip(wanted, pool.map(draw, wanted), strict=True):
            troubles[key] = trouble
            progress("draw pictures", len(troubles), len(wanted))
    finally:
        pool.shutdown(cancel_futures=True)  # or Ctrl-C would wait for them all
    return troubles
