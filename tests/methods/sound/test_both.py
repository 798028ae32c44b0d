"""Picture and sound together, through `vcd.compare`."""

import numpy as np
import pytest

import vcd
from tests.guide.footage import write
from tests.media.footage import ffmpeg
from tests.methods.sound.recordings import NEWS, OFFER, PRICES, music, part, save, silence, speech
from vcd.match import Match
from vcd.media.video import Video
from vcd.methods import method_named
from vcd.methods.sound.listening import Listener
from vcd.settings import Settings

ADVERT = (1, 0, 8)
AIRING = [(2, 0, 2), ADVERT, (2, 2, 4)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("both")


def spoken(folder, first=OFFER, price=PRICES[0]):
    return np.append(speech(folder, first, 5), speech(folder, price, 3)) + music(1, 8) / 2


@pytest.fixture(scope="module")
def advert(folder):
    return save(folder / "advert.mp4", spoken(folder), film=[ADVERT])


def aired(path, sound, options="", late=0.0):
    return save(path, music(2, 2 + late), sound, music(3, 2 - late), options=options, film=AIRING)


@pytest.mark.parametrize(
    ("options", "late"),
    [
        ("-b:a 20k", 0),
        ("-af volume=-25dB", 0),
        ("-af highpass=300,lowpass=2500", 0),
        ("", 0.2),
        ("", 0.55),
    ],
)
def test_picture_and_sound_on_one_line_are_one_row(advert, folder, tmp_path, options, late):
    (match,) = vcd.compare(advert, aired(tmp_path / "tv.mp4", spoken(folder), options, late))
    assert (match.evidence, match.sound) == ("both", "same")
    assert match.spans[1] == pytest.approx((2, 10), abs=0.1)


def test_other_words_over_the_same_music_are_different(advert, folder, tmp_path):
    (match,) = vcd.compare(advert, aired(tmp_path / "a.mp4", spoken(folder, price=PRICES[1])))
    assert match.sound == "different"
    assert np.ravel(match.sound_differences)[[0, -1]] == pytest.approx((5.2, 7.5), abs=0.5)
    (match,) = vcd.compare(advert, aired(tmp_path / "b.mp4", spoken(folder, NEWS, PRICES[1])))
    assert match.sound == "different"
    (match,) = vcd.compare(advert, aired(tmp_path / "c.mp4", music(9, 8)))
    assert (match.evidence, match.sound) == ("picture", "different")


def test_silent_is_said_only_where_the_query_has_sound(advert, tmp_path):
    muted, trackless = aired(tmp_path / "a.mp4", silence(8)), write(tmp_path / "b.mp4", *AIRING)
    assert [m.sound for video in (muted, trackless) for m in vcd.compare(advert, video)] == [
        "silent"
    ] * 2
    assert [m.sound for query in (muted, trackless) for m in vcd.compare(query, advert)] == [
        None
    ] * 2


def test_evidence_picks_one_kind(advert, folder, tmp_path):
    video = aired(tmp_path / "tv.mp4", spoken(folder))
    found = [vcd.compare(advert, video, evidence=kind)[0] for kind in ("picture", "sound")]
    assert [(m.evidence, m.sound) for m in found] == [("picture", None), ("sound", "same")]


def test_sound_that_cannot_be_decoded_costs_no_picture(advert, folder, tmp_path):
    video = aired(tmp_path / "tv.mp4", spoken(folder))
    garbled = ffmpeg(tmp_path, f"-i {video} -c copy -bsf:a noise=1", "garbled.mp4")
    (match,) = vcd.compare(advert, garbled)
    assert (match.evidence, match.sound) == ("picture", None)


def test_sound_that_runs_on_under_other_pictures_is_a_row_of_its_own(advert, folder, tmp_path):
    video = save(tmp_path / "tv.mp4", spoken(folder), film=[(1, 0, 4), (2, 0, 4)])
    found = sorted(vcd.compare(advert, video), key=lambda match: match.video_start)
    assert [match.evidence for match in found] == ["both", "sound"]
    assert np.ravel([m.spans[1] for m in found]) == pytest.approx([0, 4, 4, 8], abs=0.15)


def test_sound_times_a_still_picture(tmp_path):
    ffmpeg(tmp_path, f"-i {write(tmp_path / 'film.mp4', ADVERT)} -frames 1", "cover.png")
    videos = []
    for name, sound in ("clip", part(music(1, 20), 9, 15)), ("song", music(1, 20)):
        inputs = f"-loop 1 -r 5 -i cover.png -i {save(tmp_path / f'{name}.wav', sound)}"
        videos.append(ffmpeg(tmp_path, f"{inputs} -t {len(sound) / 16000}", f"{name}.mp4"))
    (match,) = vcd.compare(*videos)
    assert (match.evidence, match.still) == ("both", False)
    assert match.spans[1] == pytest.approx((9, 15), abs=0.15)


def test_sound_finds_pictures_that_the_index_misses(advert, folder, tmp_path):
    squeeze = "-vf scale=100:180,setsar=1 -c:a copy"
    video = ffmpeg(
        tmp_path, f"-i {aired(tmp_path / 'tv.mp4', spoken(folder))} {squeeze}", "thin.mp4"
    )
    assert vcd.compare(advert, video, evidence="picture") == []
    (match,) = vcd.compare(advert, video)
    assert match.evidence == "both"
    assert match.spans[1] == pytest.approx((2, 10), abs=0.3)


def test_pictures_find_sound_that_the_index_misses(advert, folder, tmp_path):
    video = save(tmp_path / "tv.mp4", spoken(folder), film=[(1, 0, 3), (2, 0, 5)])
    with Video(advert) as ours, Video(video) as theirs:
        listener = Listener(ours, theirs, known=[])
        listener.judged(Match(0, 3, 0, 3, 0.9))
    assert [match.spans[1] for match in listener.matches] == [pytest.approx((0, 8), abs=0.15)]


def test_a_fingerprint_does_not_depend_on_loudness(tmp_path):
    method, peaks = method_named("sound")(Settings(), {}), []
    for gain in 1, 0.1:
        with Video(
            save(tmp_path / f"{gain}.mkv", gain * music(1, 8), options="-c:a flac", film=[ADVERT])
        ) as video:
            arrays = method.fingerprint(video, 0, 8, "archive").arrays
        peaks.append(set(zip(arrays["tick"].tolist(), arrays["pitch"].tolist(), strict=True)))
    assert len(peaks[0] & peaks[1]) > 0.8 * len(peaks[0]) > 100


def test_a_copy_that_falls_silent_is_different(advert, folder, tmp_path):
    sound = np.append(part(spoken(folder), 0, 1.4), silence(6.6))
    assert [m.sound for m in vcd.compare(advert, aired(tmp_path / "tv.mp4", sound))] == [
        "different"
    ]


def test_a_shared_second_track_hides_no_other_voice_over(tmp_path):
    bed, masters = save(tmp_path / "bed.wav", music(1, 6)), []
    for number, words in enumerate([OFFER, NEWS]):
        mix = save(tmp_path / "mix.mp4", speech(tmp_path, words, 6), film=[(1, 0, 6)])
        masters.append(
            ffmpeg(tmp_path, f"-i {mix} -i {bed} -map 0 -map 1 -c:v copy", f"{number}.mp4")
        )
    assert [match.sound for match in vcd.compare(*masters)] == ["different"]


def test_a_jingle_under_one_slate_is_no_airing(tmp_path):
    ffmpeg(tmp_path, f"-i {write(tmp_path / 'film.mp4', ADVERT)} -frames 1", "slate.png")
    videos = []
    for seed in 2, 3:
        sound = save(tmp_path / "sound.wav", music(seed, 5), music(1, 3))
        videos.append(ffmpeg(tmp_path, f"-loop 1 -r 5 -i slate.png -i {sound} -t 8", f"{seed}.mp4"))
    found = [(match.evidence, match.sound, match.still) for match in vcd.compare(*videos)]
    assert sorted(found) == [("picture", "different", True), ("sound", "same", False)]
