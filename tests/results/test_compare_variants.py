from tests.guide.footage import write
from vcd.match import Match
from vcd.media.video import Video
from vcd.results.compare_variants import beaten_variants


def test_each_variant_is_decoded_once_and_only_those_that_aired_stand(tmp_path):
    prices = ["199", "249", "385", "249", "760", "199"]
    paths = [write(tmp_path / f"{n}.mp4", (2, 0, 3, f"only {p}")) for n, p in enumerate(prices)]
    opened = []

    def open_variant(number):
        opened.append(number)
        return Video(paths[number])

    with Video(write(tmp_path / "tv.mp4", (4, 0, 1), (2, 0, 3, "only 249"))) as video:
        beaten = beaten_variants(video, [Match(0, 3, 1, 4, 0.9)] * len(prices), open_variant)
    assert (beaten, opened) == ([0, 2, 4, 5], list(range(len(prices))))
