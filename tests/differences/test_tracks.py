import re
from itertools import count

import av
import numpy as np
import pytest

from tests.differences.sounds import RATE, SECONDS, between, music, speech, tone
from tests.media.footage import ffmpeg, overwrite
from vcd.differences.sound import compare_sound
from vcd.differences.tracks import unique_tracks
from vcd.match import Match
from vcd.media.sound import Sound
from vcd.media.source import nothing
from vcd.media.video import Video

WHOLE = Match(0, SECONDS, 0.04, SECONDS + 0.01, 1)  # a little off, as measured lines are
NEITHER = [], []
AAC = "-c:a aac -aac_coder fast"


class Studio:
    """Makes files that share one picture."""

    def __init__(self, folder):
        self.folder, self._numbers = folder, count()
        self.picture = self.convert(f"-f lavfi -i testsrc=s=32x32:r=5:d={SECONDS} -g 5 -bf 0")
        self.speech = speech("slt", folder)
        self.mix = music(1) / 2 + self.speech
        self.source = self.film(self.mix, f"{AAC} -b:a 192k -metadata:s:a language=eng")

    def convert(self, arguments, suffix="mp4", data=b""):
        return ffmpeg(self.folder, arguments, f"{next(self._numbers)}.{suffix}", data)

    def copy(self, arguments, suffix="mp4"):
        return self.convert(f"-i {self.source} -c:v copy {AAC} {arguments}", suffix)

    def film(self, samples, codec=AAC, suffix="mp4"):
        inputs = f"-i {self.picture} -f f32le -ar {RATE} -ac {samples.shape[1]} -i -"
        return self.convert(f"{inputs} -c:v copy {codec}", suffix, samples.astype("f4").tobytes())

    def subtitled(self, tracks, codec="srt", suffix="mkv"):
        """`tracks` are {language: {second: words}}."""
        inputs, outputs = f"-i {self.picture}", "-map 0"
        for number, (language, lines) in enumerate(tracks.items()):
            path = self.folder / f"{next(self._numbers)}.srt"
            cue = "1\n00:00:0{0},000 --> 00:00:0{0},900\n{1}\n\n"
            path.write_text("".join(cue.format(*line) for line in lines.items()))
            inputs += f" -i {path}"
            outputs += f" -map {number + 1} -metadata:s:s:{number} language={language}"
        return self.convert(f"{inputs} {outputs} -c:v copy -c:s {codec}", suffix)


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    return Studio(tmp_path_factory.mktemp("tracks"))


def unique(first, second, *matches, ignored=((), ())):
    with Video(first) as query, Video(second) as video:
        return unique_tracks(query, video, matches or [WHOLE], ignored, nothing)


def lacking(second):
    return [f"sound at 0:00:0{second} that the other lacks"]


@pytest.mark.parametrize(
    ("arguments", "suffix", "advantage"),
    [
        ("-c copy", "mkv", []),
        ("-c copy", "ts", []),
        ("-c:a flac", "mkv", []),
        ("-c:a ac3 -ar 44100 -af volume=-15dB", "mkv", []),
        ("-c:a libmp3lame -af adelay=120:all=1 -t 8", "mkv", []),
        ("-c:a libopus -af loudnorm", "mkv", []),
        ("-b:a 32k", "mp4", ["fuller sound"]),
        ("-ar 8000", "mp4", ["fuller sound"]),
        ("-c:a libopus -b:a 24k", "mkv", ["fuller sound"]),
        ("-ac 1", "mp4", ["stereo sound"]),
        ("-af 'pan=stereo|c0=c0|c1=c0'", "mp4", ["stereo sound"]),
        ("-af volume=-30dB", "mp4", ["sound that is loud enough"]),
        ("-af volume=0", "mp4", ["sound"]),
        ("-an", "mp4", ["sound"]),
    ],
)
def test_a_lesser_copy_has_nothing_of_its_own(studio, arguments, suffix, advantage):
    assert unique(studio.source, studio.copy(arguments, suffix)) == (advantage, [])


def test_sound_out_of_step_speaks_for_both(studio):
    late = studio.copy("-c:a libmp3lame -af adelay=500:all=1 -t 8", "mkv")
    inputs = f"-i {studio.source} -itsoffset 0.4 -i {studio.source}"
    remuxed = studio.convert(f"{inputs} -map 0:v -map 1:a -c copy", "mkv")
    for path in late, remuxed:
        assert unique(studio.source, path) == (["this timing of sound and picture"],) * 2


def test_swapped_channels_speak_for_both_if_they_differ(studio):
    swapped = studio.copy("-af 'pan=stereo|c0=c1|c1=c0'")
    assert unique(studio.source, swapped) == (["its sound channels this way round"],) * 2
    assert unique(studio.source, studio.film(-studio.mix)) == NEITHER
    assert unique(*(studio.film(studio.speech * g) for g in ([1, 0.99], [0.99, 1]))) == NEITHER


def test_a_dub_over_the_same_music_is_another_track(studio):
    dub = music(1) / 2 + speech("rms", studio.folder)
    found = unique(studio.source, studio.film(dub, f"{AAC} -metadata:s:a language=ger", "mkv"))
    assert found == (["this English sound track"], ["this German sound track"])


def test_a_quiet_commentary_differs_both_ways(studio):
    assert all(unique(studio.source, studio.film(studio.mix + speech("awb", studio.folder) / 4)))


def test_tones_are_told_by_their_pitch(studio):
    low = studio.film(tone(440))
    assert unique(low, studio.film(tone(470))) == (["this sound track"], ["this sound track"])
    assert unique(low, studio.film(tone(440) / 2, "-c:a libmp3lame")) == NEITHER
    assert unique(low, studio.film(tone(440) * ~between(3, 3.4))) == (lacking(3), [])


@pytest.mark.parametrize("is_bleeped", [False, True])
def test_a_censored_word_is_found_and_timed(studio, is_bleeped):
    censored = studio.film(np.where(between(3, 3.4), tone(1000) * is_bleeped, studio.mix))
    assert unique(studio.source, censored) == (lacking(3), lacking(3) if is_bleeped else [])
    with Video(studio.source) as query, Video(censored) as video:
        found, _ = compare_sound((Sound(query, 1), Sound(video, 1)), [WHOLE], ((), ()), nothing)
    ((start, end, other_is_silent),) = found.differences
    assert (start, end) == pytest.approx((3, 3.4), abs=0.1)
    assert other_is_silent != is_bleeped


def test_channels_count_only_if_they_are_distinct(studio):
    mono = studio.film(studio.speech)
    assert unique(mono, studio.film(studio.speech * [1, 1])) == NEITHER
    assert unique(mono, studio.film(studio.speech * [1, -1])) == NEITHER
    two_languages = studio.film(np.hstack([studio.speech, speech("rms", studio.folder)]))
    assert unique(mono, two_languages) == ([], ["stereo sound"])
    surround = studio.film(music(2, 6), "-c:a ac3")
    downmix = studio.convert(f"-i {surround} -c:v copy {AAC} -ac 2")
    assert unique(downmix, surround) == ([], ["6 channels of sound"])


def test_every_track_is_looked_for_among_all(studio):
    inputs = f"-i {studio.source} -i {studio.film(music(3))} -map 0:v"
    both = studio.convert(f"{inputs} -map 0:a -map 1:a -c copy -metadata:s:a:1 language=fra")
    reordered = studio.convert(f"{inputs} -map 1:a -map 0:a -c:v copy -c:a ac3")
    assert unique(both, reordered) == NEITHER
    assert unique(both, studio.source) == (["this French sound track"], [])


def test_lossless_sound_beats_what_was_made_from_it(studio):
    master = studio.film(studio.mix, "-c:a pcm_s16le", "mov")
    assert unique(master, studio.source) == (["lossless sound"], [])


def test_clean_sound_beats_a_noisy_encoding_of_the_same_bandwidth(studio):
    clean = studio.film(studio.speech, f"{AAC} -ar 8000 -b:a 40k")
    noisy = studio.convert(f"-i {clean} -c:v copy -c:a libopus -b:a 8k", "mkv")
    assert unique(clean, noisy) == (["cleaner sound"], [])


def test_under_a_second_may_be_missing_at_each_end(studio):
    for cut, expected in (0.8, []), (1.2, lacking(0)):
        trimmed = studio.convert(f"-ss {cut} -to {SECONDS - cut} -i {studio.source} {AAC}")
        line = Match(cut, SECONDS - cut, 0, SECONDS - 2 * cut, 1)
        assert unique(studio.source, trimmed, line) == (expected, [])


def test_line_up_tone_and_ignored_spans_count_for_nothing(studio):
    trimmed, line = studio.convert(f"-ss 3 -i {studio.source} {AAC}"), Match(3, 8, 0, 5, 1)
    with_tone = studio.film(np.where(between(0, 3), tone(1000), studio.mix))
    assert unique(with_tone, trimmed, line) == NEITHER
    assert unique(studio.source, trimmed, line, ignored=([(0, 3)], [])) == NEITHER
    assert unique(studio.source, trimmed, line, ignored=([], [(0, 3)])) == (lacking(0), [])


def test_pieces_are_followed_in_any_order(studio):
    turned = studio.film(np.roll(studio.mix, -3 * RATE, axis=0))
    assert unique(studio.source, turned, Match(0, 3, 5, 8, 1), Match(3, 8, 0, 5, 1)) == NEITHER
    cut = studio.film(np.delete(studio.mix, slice(3 * RATE, 5 * RATE), axis=0))
    pieces = Match(0, 3, 0, 3, 1), Match(5, 8, 3, 6, 1)
    assert unique(studio.source, cut, *pieces) == (lacking(3), [])


@pytest.mark.parametrize("speed", [1.001, 25 / 24])
def test_sound_is_followed_at_the_speeds_of_television(studio, speed):
    faster = studio.copy(f"-af asetrate={round(RATE * speed)},aresample=48000")
    assert unique(studio.source, faster, Match(0, 8, 0, 8 / speed + 0.03, 1)) == NEITHER


def test_sound_that_slips_is_found_again(studio):
    slipped = np.insert(studio.mix, [int(2.6 * RATE)] * 1000, 0, axis=0)
    assert unique(studio.source, studio.film(slipped)) == NEITHER


def test_whole_sound_beats_damaged_sound(studio):
    damaged = studio.copy("-c:a ac3")
    with av.open(damaged) as container:
        packet = next(p for p in container.demux(audio=0) if p.pts * p.time_base >= 4)
    overwrite(damaged, packet.pos, bytes(packet.size))
    assert unique(studio.source, damaged) == (["undamaged sound at 0:00:04"], [])


def test_a_track_in_an_unknown_codec_is_kept(studio):
    path = studio.copy("-c:a ac3", "mkv")
    path.write_bytes(path.read_bytes().replace(b"A_AC3", b"A_XYZ"))
    assert unique(path, studio.source)[0] == ["sound that cannot be decoded"]


LINES = {1: "<i>Good</i> evening", 4: "Who is there?", 6: "Nobody"}


def test_subtitles_are_compared_by_their_words_and_times(studio):
    english = studio.subtitled({"eng": LINES})
    assert unique(english, studio.subtitled({"eng": LINES}, "mov_text", "mp4")) == NEITHER
    assert unique(english, studio.subtitled({"und": LINES}, "ass")) == NEITHER
    two = studio.subtitled({"deu": {1: "Guten Abend"}, "eng": LINES}, "mov_text", "mp4")
    assert unique(english, two) == ([], ["German subtitles"])
    for lines in LINES | {6: "Somebody"}, {1: "Nobody", 4: LINES[4], 6: LINES[1]}:
        other = studio.subtitled({"<b>": lines})
        assert unique(english, other) == (["English subtitles"], ["these subtitles"])
    trimmed = studio.convert(f"-i {english} -ss 3 -c:s srt", "mkv")
    assert unique(trimmed, english, Match(0, 5, 3, 8, 1)) == ([], ["English subtitles"])


def test_closed_captions_are_compared(studio):
    bare = studio.convert(f"-i {studio.picture} -c copy", "h264").read_bytes()

    def captioned(letters):
        unit = b"\0\0\1\x06\x04\x0e\xb5\x001GA94\x03\xc1\xff\xfc" + letters + b"\xff\x80"
        data = re.sub(rb"(?=\0\0\x01[\x01\x41\x65])", lambda _: unit, bare)
        return studio.convert("-r 5 -f h264 -i - -c copy", data=data)

    path = captioned(b"hi")
    assert unique(path, studio.picture) == (["closed captions"], [])
    assert unique(path, studio.convert(f"-i {path} -crf 35")) == NEITHER
    assert unique(path, captioned(b"no")) == (["closed captions"], ["closed captions"])


def test_data_tracks_are_compared(studio):
    def with_data(data):
        return studio.convert(f"-i {studio.picture} -f data -i - -map 0 -map 1 -c copy", "ts", data)

    path = with_data(b"51.5 N 0.1 W")
    assert unique(path, studio.picture) == (["GPS or other data"], [])
    assert unique(path, with_data(b"51.5 N 0.1 W")) == NEITHER
    assert all(unique(path, with_data(b"48.9 N 2.4 E")))


@pytest.mark.parametrize("suffix", ["mkv", "mp4"])
def test_chapters_are_compared(studio, suffix):
    text = b";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/1\nSTART=0\nEND=4\ntitle=Guests\n"
    text += b"[CHAPTER]\nTIMEBASE=1/1\nSTART=4\nEND=8\ntitle=Cake\n"
    path = studio.convert(f"-i {studio.picture} -f ffmetadata -i - -c copy", suffix, text)
    assert unique(path, studio.picture) == (["these chapters"], [])
    assert unique(path, studio.convert(f"-i {path} -c copy", "mov")) == NEITHER


def test_covers_and_attachments_are_compared(studio):
    cover = studio.convert(f"-i {studio.picture} -frames:v 1", "png")
    start = f"-i {studio.picture} -i {cover} -c copy -map 0"
    covered = studio.convert(f"{start} -map 1 -disposition:1 attached_pic")
    attached = studio.convert(f"{start} -attach {cover} -metadata:s:t mimetype=font/ttf", "mkv")
    for path in covered, attached:
        assert unique(path, studio.picture) == (["this cover or attachment"], [])
    assert unique(covered, attached) == NEITHER
