import os
import shutil
import tempfile
from pathlib import Path

import pyarrow as pa
import pytest

from tests.pipeline.barcode import write
from vcd.media.identity import content_id
from vcd.media.video import Video
from vcd.storage.listing import walk
from vcd.storage.locations import located

NAMES = ["line\nbreak.mp4", "%d 100%25.mp4", "http:a.mp4", "concat:a|b.mp4", "-[x] *?.mp4", "é🎬"]


def listed(location, kind="file"):
    return sorted(e for e in walk(located(str(location), "archive")) if e.kind == kind)


def names(entries, root):
    return [os.path.relpath(entry[0], root) for entry in entries]


def test_any_name_can_be_stored_and_opened_again(tmp_path_factory, tmp_path, monkeypatch):
    plain = write(tmp_path_factory.mktemp("plain") / "a.mp4", (1, 0, 16))
    monkeypatch.chdir(tmp_path)
    for name in [*NAMES, os.fsdecode(b"caf\xe9 %41.mp4")]:
        shutil.copy(plain, name)
    paths = pa.array([file.path for file in listed(".")], pa.string()).to_pylist()
    assert len(paths) == len(NAMES) + 1
    assert {str(tmp_path / name) for name in NAMES} < set(paths)
    for path in [*paths, *NAMES, (tmp_path / NAMES[1]).as_uri()]:
        with Video(path) as video:
            assert video.probe.seconds == pytest.approx(16)
        assert content_id(path) == content_id(plain)
        assert len(listed(path)) == 1


def test_each_folder_is_entered_once_and_the_names_of_one_file_are_told(tmp_path):
    root, elsewhere = tmp_path / "root", tmp_path / "elsewhere"
    for path in (root / "deep/down/real.mp4", elsewhere / "far.mp4", root / "_hard.mp4"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"video")
    (root / "hard.mp4").hardlink_to(root / "_hard.mp4")
    links = {"a.mp4": "deep/down/real.mp4", "alias": "deep", "deep/loop": root, "out": elsewhere}
    for name, target in {**links, "broken.mp4": "nowhere", "self.mp4": "self.mp4"}.items():
        (root / name).symlink_to(target)
    os.mkfifo(root / "pipe.mp4")
    files = dict(zip(names(listed(root), root), listed(root), strict=True))
    assert list(files) == ["_hard.mp4", "a.mp4", "deep/down/real.mp4", "hard.mp4", "out/far.mp4"]
    assert [name for name, file in files.items() if file.is_link] == ["a.mp4", "out/far.mp4"]
    assert len({file.identity for file in files.values()}) == 3
    assert files["a.mp4"].real_path == files["deep/down/real.mp4"].real_path
    assert names(listed(root, "skipped"), root) == ["broken.mp4", "pipe.mp4", "self.mp4"]
    assert (files["hard.mp4"].size, files["hard.mp4"].modified) == (
        5,
        (root / "hard.mp4").stat().st_mtime,
    )
    assert not listed(root, "unlisted")


def test_only_small_files_are_skipped_for_their_name(tmp_path):
    for name, size in {"a.srt": 99, "a.JPG": 99, "a.dat": 99, "film.jpg": 10**6}.items():
        (tmp_path / name).write_bytes(bytes(size))
    assert names(listed(tmp_path.as_uri()), tmp_path) == ["a.dat", "film.jpg"]
    assert [e.reason for e in listed(tmp_path, "skipped")] == ["a still picture", "subtitles"]


def test_an_unreadable_folder_is_reported():
    user = os.geteuid()
    os.seteuid(user or 65534)  # root can read anything
    try:
        with tempfile.TemporaryDirectory() as root:
            Path(root, "a.mp4").touch()
            Path(root, "locked").mkdir(mode=0)
            files, unlisted = listed(root), listed(root, "unlisted")
            with pytest.raises(PermissionError):
                listed(f"{root}/locked")
    finally:
        os.seteuid(user)
    assert names(files, root) == ["a.mp4"]
    assert [(e.path, e.reason) for e in unlisted] == [(f"{root}/locked", "Permission denied")]


def test_a_missing_root_is_an_error(tmp_path):
    with pytest.raises(FileNotFoundError):
        listed(str(tmp_path / "gone"))


def test_content_ids_tell_files_apart(tmp_path):
    contents = [b"", b"a", bytes(10**6), bytes(10**6 + 1), bytes(10**6 - 1) + b"a"]
    for number, content in enumerate(contents):
        (tmp_path / str(number)).write_bytes(content)
    assert len({content_id(path) for path in tmp_path.iterdir()}) == len(contents)
