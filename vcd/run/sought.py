"""Videos to look for, with the ledger of where they have been looked for."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict

from vcd.errors import VcdError
from vcd.match import Match
from vcd.run.admission import admit
from vcd.run.fingerprinting import Content, Stock
from vcd.run.rows import file_rows, require_usable
from vcd.run.run import Run
from vcd.run.searching import Search
from vcd.run.sources import Purpose
from vcd.store.ledger import Ledger, Pair
from vcd.store.shelf import Shelf, digest


class Sought:
    """Made before the archive is read, so that a useless set is refused at once."""

    def __init__(self, run: Run, shelf: Shelf, purpose: Purpose) -> None:
        self._run, self._shelf = run, shelf
        self.ledger = open_ledger(run, shelf, "ledger" if purpose == "query" else purpose)
        self.stock = run.fingerprint(shelf, purpose)
        self.contents = self.stock.contents()
        self.searches: list[Search] = []
        admit(self.contents, self.ledger, shelf)
        skipped: dict[str, tuple[str | None, str]] = {
            file.path: ("skipped", why)
            for key, why in self.ledger.unsearchable.items()
            for file in (self.contents[key].files if key in self.contents else [])
        }
        self.files = file_rows(self.stock, skipped)
        require_usable(self.stock, self.files)

    def search(self, videos: dict[str, Content]) -> dict[Pair, list[Match]]:
        self.ledger.keep_only(self.contents, videos)
        with committing(self._run, self.ledger) as commit:
            search = Search(self._run, self._shelf, self.ledger, self.contents, videos, commit)
            search.catch_up()
        self.searches.append(search)
        return self.ledger.matches


def open_ledger(run: Run, shelf: Shelf, name: str, *depends_on: object) -> Ledger:
    settings = run.settings
    recipe = [shelf.name, settings.seed, asdict(getattr(settings, settings.method)), *depends_on]
    return Ledger.load(run.folders["output"], digest(recipe), name)


def archive_stock(run: Run, shelf: Shelf, ledger: Ledger) -> tuple[Stock, dict[str, Content]]:
    stock = run.fingerprint(shelf, "archive")
    videos = stock.contents()
    if not videos:
        require_usable(stock, file_rows(stock, {}), had_some=bool(ledger.searched_up_to))
    return stock, videos


@contextmanager
def committing(run: Run, ledger: Ledger) -> Iterator[Callable[[], None]]:
    """Yields a call that saves the ledger if that is due. It is also saved at the end."""
    due = time.monotonic() + run.settings.run.commit_seconds / 2

    def save() -> None:
        run.check_locks()
        ledger.save(run.folders["output"])

    def commit() -> None:
        nonlocal due
        if (began := time.monotonic()) >= due:
            save()
            took = time.monotonic() - began
            due = began + max(run.settings.run.commit_seconds / 2, 10 * took)

    try:
        yield commit
    except VcdError:
        with suppress(OSError, VcdError):
            save()
        raise
    save()
