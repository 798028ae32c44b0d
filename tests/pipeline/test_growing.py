from tests.pipeline.barcode import write


def test_a_growing_recording_is_searched_as_far_as_it_goes_and_then_only_further(scanned, when):
    site, live = scanned, scanned.archive / "live.ts"
    data = write(site.folder / "whole.ts", (9, 0, 2), (1, 0, 4), (9, 2, 40), (2, 0, 4)).read_bytes()

    def grow(share):
        with live.open("ab") as file:
            file.write(data[file.tell() : round(share * len(data))])

    grow(0.6)
    summary = site.scan(progress=when("fingerprint archive", lambda: grow(0.7)))
    assert (summary.failed, summary.postponed) == (0, 0)
    assert 20 < site.file("live.ts")["seconds"] < 32
    (before,) = [row for row in site.table("matches") if row["video"] == str(live)]

    verdicts = site.folder / "verdicts.csv"
    verdicts.write_text(
        "query_id,video_id,query_start,query_end,video_start,video_end,verdict\n"
        f"{before['query_id']},{before['video_id']},0,4,2,6,licensed\n"
    )
    grow(1)
    site.scan(verdicts=verdicts)
    assert site.work()[2] == 1  # the new copy's candidate
    old, new = (row for row in site.table("history") if row["video"] == str(live))
    assert (old["first_seen"], old["verdict"]) == (before["first_seen"], "licensed")
    assert [row["video_start"] for row in (old, new)] == [2, 44]
