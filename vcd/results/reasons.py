"""Each duplicate's standing in its group, with the reason in words."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from vcd.results.keeping import Keeping
from vcd.results.programme import Programme
from vcd.wording import counted, short_names

_NAMED = 2  # other files in a reason


class Standing(NamedTuple):
    """Of all the files with one content. At most `kept_as` is kept, unless others are protected."""

    content_id: str
    group: str  # the path of its first
    kept_as: str
    covered: float
    reason: str  # for the first of the files
    reason_for_copies: str
    is_judged_apart: bool  # a reviewer said that they are no copies of one another


def standings(
    videos: Mapping[str, Programme],
    keepings: list[Keeping],
    pinned: Mapping[str, str],
    judged_apart: Collection[str],
) -> Iterator[Standing]:
    """`pinned` says why a video is spare to no other."""
    for together in _sharing_files(videos, keepings):
        programmes: dict[str, list[tuple[str, Keeping]]] = defaultdict(list)
        for keeping in together:
            for key in keeping.kept_as:
                programmes[videos[key].content_id].append((key, keeping))
        chosen = [max(each, key=lambda one: len(one[1].kept_as)) for each in programmes.values()]
        if sum(videos[key].copies for key, _ in chosen) < 2:
            continue
        members = [videos[key] for keeping in together for key in keeping.kept_as]
        short = short_names(path for video in members for path in video.paths)
        names = {video.key: short[video.paths[0]] for video in members}
        for key, keeping in chosen:
            kept, content_id = keeping.kept_as[key], videos[key].content_id
            if kept == key:
                why = pinned.get(key) or _why_kept(key, keeping, names)
                covered, reasons = 1.0, (why, f"same bytes as {names[key]}")
            else:
                better = "; ".join(keeping.merits[kept][key]) or "as good"
                why = f"all of it is in {names[kept]} ({better})"
                covered, reasons = round(keeping.groups.share(key, kept), 4), (why, why)
            paths = members[0].paths[0], videos[kept].paths[0]
            yield Standing(content_id, *paths, covered, *reasons, content_id in judged_apart)


def _sharing_files(
    videos: Mapping[str, Programme], keepings: list[Keeping]
) -> Iterable[list[Keeping]]:
    """A file has one row, so the groups of its programmes become one."""
    sets: dict[int, list[Keeping]] = {}
    set_of: dict[str, int] = {}
    for number, keeping in enumerate(keepings):
        ids = {videos[key].content_id for key in keeping.kept_as}
        met = sorted({set_of[id_] for id_ in ids if id_ in set_of})
        sets[number] = [*(earlier for n in met for earlier in sets.pop(n)), keeping]
        set_of |= {videos[key].content_id: number for k in sets[number] for key in k.kept_as}
    return sets.values()


def _why_kept(key: str, keeping: Keeping, names: Mapping[str, str]) -> str:
    merits = keeping.merits.get(key, {})
    beside = [
        f"beside {names[other]}: " + ("; ".join(merits[other]) or "the other is damaged")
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
