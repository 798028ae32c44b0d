import os
import shutil
import tempfile
from pathlib import Path

import pyarrow as pa
import pytest

from vcd.media.identity import content_id
from vcd.media.video import Video
from vcd.storage.listing import list_files

NAMES = ["line\nbreak.mp4", "%d 100%25.mp4", "http:a.mp4", "concat:a|b.mp4", "-[x] *?.mp4", "é🎬"]


def names(entries, root):
    return [os.path.relpath(entry[0], root) for entry in entries]


def test_any_name_can_be_stored_and_opened_again(plain, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [*NAMES, os.fsdecode(b"caf\xe9 %41.mp4")]:
        shutil.copy(plain, name)
    paths = pa.array([file.path for file in list_files(".").files], pa.string()).to_pylist()
    assert len(paths) == len(NAMES) + 1
    assert {str(tmp_path / name) for name in NAMES} < set(paths)
    for path in [*paths, *NAMES, (tmp_path / NAMES[1]).as_uri()]:
        with Video(path) as video:
            assert video.probe.seconds == pytest.approx(16)
        assert content_id(path) == content_id(plain)
        assert len(list_files(path).files) == 1


def test_each_file_is_listed_once_under_its_own_name(tmp_path):
    root, elsewhere = tmp_path / "root", tmp_path / "elsewhere"
    for path in (root / "deep/down/real.mp4", elsewhere / "far.mp4", root / "_hard.mp4"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"video")
    (root / "hard.mp4").hardlink_to(root / "_hard.mp4")
    links = {"a.mp4": "deep/down/real.mp4", "alias": "deep", "deep/loop": root, "out": elsewhere}
    for name, target in {**links, "broken.mp4": "nowhere", "self.mp4": "self.mp4"}.items():
        (root / name).symlink_to(target)
    os.mkfifo(root / "pipe.mp4")
    listing = list_files(str(root))
    assert names(listing.files, root) == ["_hard.mp4", "deep/down/real.mp4", "out/far.mp4"]
    assert names(listing.skipped, root) == [
        "a.mp4",
        "broken.mp4",
        "hard.mp4",
        "pipe.mp4",
        "self.mp4",
    ]
    assert listing.skipped[0][1] == f"the same file as {root}/deep/down/real.mp4"
    assert listing.files[0][1:] == (5, (root / "hard.mp4").stat().st_mtime)
    assert not listing.unlisted


def test_only_small_files_are_skipped_for_their_name(tmp_path):
    for name, size in {"a.srt": 99, "a.JPG": 99, "a.dat": 99, "film.jpg": 10**6}.items():
        (tmp_path / name).write_bytes(bytes(size))
    listing = list_files(tmp_path.as_uri())
    assert names(listing.files, tmp_path) == ["a.dat", "film.jpg"]
    assert [reason for _, reason in listing.skipped] == ["a still picture", "subtitles"]


def test_an_unreadable_folder_is_reported():
    user = os.geteuid()
    os.seteuid(user or 65534)  # root can read anything
    try:
        with tempfile.TemporaryDirectory() as root:
            Path(root, "a.mp4").touch()
            Path(root, "locked").mkdir(mode=0)
            listing = list_files(root)
            with pytest.raises(PermissionError):
                list_files(f"{root}/locked")
    finally:
        os.seteuid(user)
    assert names(listing.files, root) == ["a.mp4"]
    assert listing.unlisted == [(f"{root}/locked", "Permission denied")]


def test_a_missing_root_is_an_error(tmp_path):
    with pytest.raises(FileNotFoundError):
        list_files(str(tmp_path / "gone"))


def test_content_ids_tell_files_apart(tmp_path):
    contents = [b"", b"a", bytes(10**6), bytes(10**6 + 1), bytes(10**6 - 1) + b"a"]
    for number, content in enumerate(contents):
        (tmp_path / str(number)).write_bytes(content)
    assert len({content_id(path) for path in tmp_path.iterdir()}) == len(contents)
