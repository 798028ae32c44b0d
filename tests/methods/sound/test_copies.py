"""Copies of sound alone, through `vcd.compare`."""

import numpy as np
import pytest

import vcd
from tests.media.footage import ffmpeg
from tests.methods.sound.recordings import (
    NEWS,
    OFFER,
    RATE,
    music,
    part,
    save,
    silence,
    speech,
    tone,
)
from vcd.errors import UsageError
from vcd.media.sound_survey import survey_sound
from vcd.settings.file import load_settings

SONG = music(1, 30)
CLIP = part(SONG, 10, 18)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return save(tmp_path_factory.mktemp("clip") / "clip.wav", CLIP)


def times(match):
    return [match.query_start, match.query_end, match.video_start, match.video_end]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("vbr.mp3", "-q:a 7 -ar 44100"),
        ("six channels.flac", "-ac 6 -ar 48000"),
        ("telephone.wav", "-af highpass=300 -ar 8000 -c:a pcm_mulaw"),
        ("quiet.m4a", "-af volume=-30dB"),
        ("vorbis.ogg", ""),
        ("opus.ogg", "-c:a libopus -b:a 24k"),
        ("out of phase.wav", "-af 'pan=stereo|c0=c0|c1=-1*c0'"),
        ("radio.ts", "-c:a mp2"),
        ("radio.aac", ""),
    ],
)
def test_sound_files_are_ordinary_files(clip, tmp_path, name, options):
    song = save(tmp_path / name, SONG, options=options)
    (match,) = vcd.compare(clip, song)
    assert times(match) == pytest.approx([0, 8, 10, 18], abs=0.1)
    assert (match.evidence, match.sound, match.pitch) == ("sound", "same", 0)
    (match,) = vcd.compare(song, clip)
    assert times(match) == pytest.approx([10, 18, 0, 8], abs=0.15)


@pytest.mark.parametrize(
    ("filters", "speed", "pitch"),
    [
        (f"asetrate={RATE * 1.2}", 1.2, 3.2),
        ("atempo=0.85", 0.85, 0),
        (f"asetrate={RATE * 0.8909},atempo=1.1225", 1, -2),
    ],
)
def test_the_change_of_speed_and_pitch_is_measured(clip, tmp_path, filters, speed, pitch):
    (match,) = vcd.compare(
        clip, save(tmp_path / "song.m4a", SONG, options=f"-af {filters} -ar 16k")
    )
    assert times(match) == pytest.approx([0, 8, 10 / speed, 18 / speed], abs=0.2)
    assert match.speed == pytest.approx(speed, abs=0.01)
    assert match.pitch == pytest.approx(pitch, abs=0.15)


def test_music_is_found_under_louder_speech(clip, tmp_path):
    talk = np.concatenate([speech(tmp_path, words, 5) for words in (NEWS, OFFER)])
    (match,) = vcd.compare(clip, save(tmp_path / "show.m4a", talk + part(SONG, 9, 19) / 3))
    assert times(match) == pytest.approx([0, 8, 1, 9], abs=0.4)
    assert match.sound == "different"


@pytest.mark.parametrize(
    "shared",
    [
        silence(8),
        tone(8, 1000),
        tone(8, 1000) * (np.arange(8 * RATE) % RATE > RATE / 4),
        tone(8, *range(50, 1500, 50)),
    ],
    ids=["silence", "tone", "broken tone", "hum"],
)
def test_what_says_nothing_never_matches(tmp_path, shared):
    a = save(tmp_path / "a.m4a", music(2, 3), shared, music(3, 3))
    assert vcd.compare(a, save(tmp_path / "b.mp3", music(4, 3), shared, music(5, 3))) == []


def test_one_speaker_with_other_words_is_no_match(tmp_path):
    a, b = (save(tmp_path / f"{len(w)}.wav", speech(tmp_path, w, 6)) for w in (NEWS, OFFER))
    assert vcd.compare(a, b) == []
    assert len(vcd.compare(a, save(tmp_path / "again.mp3", speech(tmp_path, NEWS, 6)))) == 1


def test_a_silent_query_is_refused_with_its_reason(clip, tmp_path):
    with pytest.raises(UsageError, match="only silence or a steady tone"):
        vcd.compare(save(tmp_path / "tone.wav", tone(5, 440)), clip)


def test_every_airing_and_every_repeat_is_a_row(clip, tmp_path):
    radio = save(tmp_path / "radio.mp3", CLIP, music(2, 5), CLIP / 4, music(3, 2), part(CLIP, 0, 5))
    found = sorted(map(times, vcd.compare(clip, radio)), key=lambda each: each[2])
    assert np.array(found) == pytest.approx(
        np.array([[0, 8, 0, 8], [0, 8, 13, 21], [0, 5, 23, 28]]), abs=0.15
    )
    repeats = sorted(map(times, vcd.compare(radio, radio)), key=lambda each: each[2])
    assert repeats[0] == pytest.approx([0, 8, 13, 21], abs=0.15)


@pytest.mark.parametrize("name", ["long.mp3", "long.ogg", "long.flac", "long.ts", "long.aac"])
def test_a_copy_across_stretches_is_one_row_at_its_true_time(tmp_path, name):
    query = save(tmp_path / "query.wav", part(SONG, 2, 28))
    options = "-q:a 5" if name == "long.mp3" else ""
    long = save(tmp_path / name, silence(20), music(2, 15), SONG, options=options)
    settings = load_settings(None, {"run": {"stretch_seconds": 10}})
    (match,) = vcd.compare(query, long, settings=settings)
    assert times(match) == pytest.approx([0, 26, 37, 63], abs=0.1)


def test_recordings_joined_end_to_end_keep_one_clock(clip, tmp_path):
    halves = (save(tmp_path / "half.ts", own).read_bytes() for own in (music(2, 20), SONG))
    (tmp_path / "joined.ts").write_bytes(b"".join(halves))
    (match,) = vcd.compare(clip, tmp_path / "joined.ts")
    assert times(match) == pytest.approx([0, 8, 30, 38], abs=0.15)


def test_every_track_is_searched_on_the_players_clock(clip, tmp_path):
    video = save(tmp_path / "video.mp4", music(2, 14), film=[(1, 0, 14)])
    inputs = f"-i {video} -itsoffset 4 -i {clip} -map 0 -map 1 -c:v copy"
    (match,) = vcd.compare(clip, ffmpeg(tmp_path, inputs, "two tracks.mkv"))
    assert times(match) == pytest.approx([0, 8, 4, 12], abs=0.15)


@pytest.mark.parametrize("frames", [1, 24])
def test_sound_is_searched_beyond_the_last_picture(clip, tmp_path, frames):
    video = save(tmp_path / "cover.mp4", SONG, film=[(1, 0, frames / 12)])
    (match,) = vcd.compare(clip, video)
    assert times(match) == pytest.approx([0, 8, 10, 18], abs=0.1)


def test_a_later_track_may_be_the_longest(clip, tmp_path):
    inputs = f"-i {save(tmp_path / 'a.wav', music(2, 8))} -i {save(tmp_path / 'b.wav', SONG)}"
    (match,) = vcd.compare(clip, ffmpeg(tmp_path, f"{inputs} -map 0 -map 1", "two.mka"))
    assert times(match) == pytest.approx([0, 8, 10, 18], abs=0.1)


def test_sound_long_before_the_first_picture_keeps_its_time(clip, tmp_path):
    video = save(tmp_path / "video.mp4", CLIP, music(2, 3), film=[(1, 0, 4)])
    inputs = f"-i {video} -itsoffset 7 -i {video} -map 1:v -map 0:a -c copy"
    (match,) = vcd.compare(clip, ffmpeg(tmp_path, inputs, "late.ts"))
    assert times(match) == pytest.approx([0, 8, 0, 8], abs=0.15)


def test_what_cannot_be_read_of_a_chained_ogg_is_damage(tmp_path):
    links = (save(tmp_path / "a.ogg", CLIP, options=f"-ac {n}").read_bytes() for n in (1, 2))
    (tmp_path / "chain.ogg").write_bytes(b"".join(links))
    ((start, end),) = survey_sound(str(tmp_path / "chain.ogg")).damage
    assert start == pytest.approx(8, abs=0.1) and end > 12
