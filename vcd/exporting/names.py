"""Finding the query or channel that a typed name means."""

import posixpath
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from functools import partial
from unicodedata import normalize

from vcd.errors import UsageError
from vcd.storage.locations import located

# macOS stores an accent apart from its letter, and keyboards type them as one.
_composed = partial(normalize, "NFC")


def query_named(name: str, paths: Collection[str]) -> str:
    """A name that fits two is refused, lest one advertiser be sent another's airings."""
    if (whole := located(name, "query")) in paths:
        return whole
    ending = _composed(f"/{name.removeprefix('/')}")
    for spelling in (str, _without_extension):
        found = sorted(path for path in paths if _composed(f"/{spelling(path)}").endswith(ending))
        if len(found) > 1:
            raise UsageError(f"{name} may be {found[0]} or {found[1]}; give more of its path")
        if found:
            return found[0]
    raise _unknown("query", name, (posixpath.basename(_without_extension(p)) for p in paths))


def channel_named(name: str, channels: Collection[str]) -> str:
    for channel in channels:
        if _composed(channel) == _composed(name):
            return channel
    raise _unknown("channel", name, channels)


def _without_extension(path: str) -> str:
    return posixpath.splitext(path)[0]


def _unknown(kind: str, name: str, known: Iterable[str]) -> UsageError:
    spelled = {each.casefold(): each for each in known}
    near = get_close_matches(name.casefold(), spelled, 1)
    hint = f"; did you mean {spelled[near[0]]}?" if near else ""
    return UsageError(f"the scan had no {kind} named {name}{hint}")
