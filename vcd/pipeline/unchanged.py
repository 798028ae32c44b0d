"""Telling without Spark that a run would do nothing, by a digest of all that it reads."""

from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version

from pyarrow.fs import FileType

from vcd.digests import digest, source_digest
from vcd.errors import VcdError
from vcd.pipeline.run import Run
from vcd.storage.folder import Folder
from vcd.summary import Summary

_IRRELEVANT = {"runs", "report", "sources"}


@dataclass(frozen=True)
class _LastRun:
    digest: str
    summary: Summary


def summary_if_unchanged(run: Run, options: object) -> Summary | None:
    with suppress(VcdError):  # the record is damaged, and only saves time
        last = run.home.read_json(_record(run), _LastRun)
        if last and last.digest == _digest(run, options):
            return replace(last.summary, fingerprinted=0, new_matches=0)
    return None


def record_state(run: Run, options: object, summary: Summary) -> None:
    """For a run that has left nothing to try again."""
    run.home.write_json(_record(run), _LastRun(_digest(run, options), replace(summary, best=[])))


def _record(run: Run) -> str:
    is_index = run.home is run.store
    return f"sources/{digest(run.locations)}.last-run" if is_index else "last-run.json"


def _digest(run: Run, options: object) -> str:
    settings = asdict(run.settings)
    del settings["run"]["spark"]
    code = source_digest("**/*.py"), version("av")
    sources = [(source.role, source.location, source.digest) for source in run.sources]
    stored = [_contents(run.store, set())]
    if run.home is not run.store:
        stored.append(_contents(run.home, {"store"}))
    return digest([settings, code, sources, options, run.store.location, stored], 32)


def _contents(folder: Folder, but: set[str]) -> list[str]:
    names = [each.base_name for each in folder.children() if each.type == FileType.Directory]
    return [
        digest([(f.path, f.size, f.mtime_ns) for f in folder.children(name, True) if f.is_file])
        for name in names
        if not (name.startswith(".") or name in _IRRELEVANT | but)
    ]
