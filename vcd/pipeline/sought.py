"""Videos to look for, with the ledger of where they have been looked for."""

from vcd.match import Match
from vcd.pipeline.admission import admit
from vcd.pipeline.fingerprinting import Content
from vcd.pipeline.rows import file_rows, require_usable
from vcd.pipeline.run import Run
from vcd.pipeline.searching import Search
from vcd.pipeline.sources import Purpose
from vcd.storage.ledger import Pair
from vcd.storage.shelf import Shelf


class Sought:
    """Made before the archive is read, so that a useless set is refused at once."""

    def __init__(self, run: Run, shelf: Shelf, purpose: Purpose) -> None:
        self._run, self._shelf = run, shelf
        self.ledger = run.open_ledger(shelf, "ledger" if purpose == "query" else purpose)
        self.stock = run.fingerprint(shelf, purpose)
        self.contents = self.stock.contents()
        self.searches: list[Search] = []
        admit(self.contents, self.ledger, shelf)
        skipped = {
            file.path: {"status": "skipped", "reason": why}
            for key, why in self.ledger.unsearchable.items()
            for file in (self.contents[key].files if key in self.contents else [])
        }
        self.files = file_rows(self.stock, skipped)
        require_usable(self.stock, self.files)

    def search(self, videos: dict[str, Content]) -> dict[Pair, list[Match]]:
        self.ledger.keep_only(self.contents, videos)
        search = Search(self._run, self._shelf, self.ledger, self.contents, videos)
        with search.saving():
            search.catch_up()
        self.searches.append(search)
        return self.ledger.matches
