"""Where the clips to be ignored lie. Only videos that have matches are searched for them."""

from collections import defaultdict
from collections.abc import Mapping

from vcd.match import Match
from vcd.pipeline.fingerprinting import Content
from vcd.pipeline.run import Run
from vcd.pipeline.sought import Sought
from vcd.results.ignoring import without
from vcd.spans import Span
from vcd.storage.ledger import Pair
from vcd.storage.shelf import Shelf


class Ignored:
    """The clips have a ledger of their own, so changing them repeats no other search."""

    def __init__(self, run: Run, shelf: Shelf) -> None:
        self.sought = [Sought(run, shelf, "ignore")] if "ignore" in run.sources else []
        self.spans: dict[str, list[Span]] = defaultdict(list)  # by content

    def search(self, videos: dict[str, Content]) -> None:
        for clips in self.sought:
            for (_, video), matches in clips.search(videos).items():
                self.spans[video] += [(match.video_start, match.video_end) for match in matches]
            for key, clip in clips.contents.items():  # a clip may be in the archive itself
                self.spans[key].append((0.0, clip.facts.seconds))

    def cut_from(self, found: Mapping[Pair, list[Match]]) -> dict[Pair, list[Match]]:
        return {
            pair: [rest for m in matches for rest in without(m, *(self.spans[k] for k in pair))]
            for pair, matches in found.items()
        }
