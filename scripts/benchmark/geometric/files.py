"""Making the files that an experiment reads."""

import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from scripts.benchmark.cache import digest
from scripts.benchmark.footage import Stretch
from vcd.media.identity import content_id

X264 = ("-c:v", "libx264", "-preset", "veryfast", "-pix_fmt", "yuv420p")


def ffmpeg(*arguments: object) -> None:
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-y", *map(str, arguments)], check=True)


def rendered(work: Path, *arguments: object, suffix: str = ".mp4") -> Path:
    """What ffmpeg writes for these arguments, kept between runs. Give inputs as `Path`s."""
    key = digest([content_id(str(one)) if isinstance(one, Path) else one for one in arguments])
    path = work.resolve() / "rendered" / f"{key}{suffix}"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        unfinished = path.with_stem(f"{key}.part")
        ffmpeg(*arguments, "-an", unfinished)
        unfinished.replace(path)
    return path


def reading(stretch: Stretch) -> list[object]:
    return ["-ss", stretch.start, "-t", round(stretch.end - stretch.start, 3), "-i", stretch.path]


@contextmanager
def scratch(work: Path) -> Iterator[Path]:
    with TemporaryDirectory(dir=work) as folder:
        yield Path(folder).resolve()


def linked(paths: Iterable[Path], folder: Path) -> dict[str, Path]:
    """Fill a new folder with links to the files. Returns the file that each name stands for."""
    folder.mkdir()
    files = {f"{number:05}{path.suffix}": path for number, path in enumerate(paths)}
    for name, path in files.items():
        (folder / name).symlink_to(path)
    return files
