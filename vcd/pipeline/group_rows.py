"""The rows of `groups`: from programmes and their contents to files, each with its reason."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from vcd.pipeline.fingerprinting import Content
from vcd.results.keeping import Keeping
from vcd.storage.schemas import Row
from vcd.wording import counted, short_names

_NAMED = 2  # other files in a reason


@dataclass
class GroupRows:
    videos: Mapping[str, Content]
    #: Why a file is never spare, by path.
    protected: Mapping[str, str]
    #: Why a content is spare to no other, by key.
    pinned: Mapping[str, str]

    def of(self, keepings: list[Keeping]) -> list[Row]:
        """The group that saves most is number 1."""
        groups = [list(self._rows(together)) for together in self._sharing_files(keepings)]
        ranked = sorted(
            (rows for rows in groups if len(rows) > 1),
            key=lambda rows: (-sum(r["bytes"] for r in rows if not r["keep"]), rows[0]["video"]),
        )
        return [row | {"group": number} for number, rows in enumerate(ranked, 1) for row in rows]

    def _sharing_files(self, keepings: list[Keeping]) -> Iterable[list[Keeping]]:
        """A file has one row, so the groups of its programmes become one."""
        sets: dict[int, list[Keeping]] = {}
        set_of: dict[str, int] = {}
        for number, keeping in enumerate(keepings):
            ids = {self.videos[key].id for key in keeping.kept_as}
            met = sorted({set_of[id_] for id_ in ids if id_ in set_of})
            sets[number] = [*(earlier for n in met for earlier in sets.pop(n)), keeping]
            set_of |= {self.videos[key].id: number for k in sets[number] for key in k.kept_as}
        return sets.values()

    def _rows(self, keepings: list[Keeping]) -> Iterator[Row]:
        programmes: dict[str, list[tuple[str, Keeping]]] = defaultdict(list)
        for keeping in keepings:
            for key in keeping.kept_as:
                programmes[self.videos[key].id].append((key, keeping))
        keys = (key for keeping in keepings for key in keeping.kept_as)
        names = short_names(file.path for key in keys for file in self.videos[key].files)
        for each in programmes.values():
            key, keeping = max(each, key=lambda entry: len(entry[1].kept_as))
            content, kept_as = self.videos[key], keeping.kept_as[key]
            kept = self.videos[kept_as].files[0].path
            facts = {
                "seconds": round(content.facts.seconds, 4),
                "width": content.facts.width,
                "height": content.facts.height,
                "content_id": content.id,
            }
            for file in content.files:
                keep = file.path == kept or file.path in self.protected
                if kept_as != key:
                    reason = self._why_spare(key, keeping, names)
                elif keep:
                    reason = self._why_kept(key, keeping, names)
                else:
                    reason = f"same bytes as {names[kept]}"
                covered = 1.0 if keep or kept_as == key else keeping.groups.share(key, kept_as)
                yield facts | {
                    "video": file.path,
                    "keep": keep,
                    "kept_as": file.path if keep else kept,
                    "covered": round(covered, 4),
                    "bytes": file.size,
                    "reason": self.protected.get(file.path, reason),
                }

    def _why_spare(self, key: str, keeping: Keeping, names: Mapping[str, str]) -> str:
        kept = keeping.kept_as[key]
        better = "; ".join(keeping.merits[kept][key]) or "as good"
        return f"all of it is in {names[self.videos[kept].files[0].path]} ({better})"

    def _why_kept(self, key: str, keeping: Keeping, names: Mapping[str, str]) -> str:
        if key in self.pinned:
            return self.pinned[key]
        merits = keeping.merits.get(key, {})
        beside = [
            f"beside {names[self.videos[other].files[0].path]}: "
            + ("; ".join(merits[other]) or "the other is damaged")
            for other in keeping.kept
            if other in merits
        ]
        if beside:
            more = f". And beside {len(beside) - _NAMED:,} more" * (len(beside) > _NAMED)
            return ". ".join(beside[:_NAMED]) + more
        spares = [other for other, kept in keeping.kept_as.items() if kept == key != other]
        if spares:
            over_all = (m for m in merits[spares[0]] if all(m in merits[other] for other in spares))
            return "; ".join(over_all) or f"holds all of {counted(len(spares), 'other version')}"
        if len(keeping.kept) > 1:
            return "no other file was shown to hold all of it"
        return "oldest of identical files"
