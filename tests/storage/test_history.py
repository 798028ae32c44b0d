from vcd.storage.history import carried_on, name_programmes


def match(video, start=10.0):
    times = {"query_start": 0.0, "query_end": 5.0, "video_start": start, "video_end": start + 5}
    return {"query": "q", "query_id": "Q", "video": video, "video_id": "V", **times}


def history_after(*nights):
    shown, history = [], []
    for night, matches in enumerate(nights, 1):
        history = [{"gone_since": None} | row for row in carried_on(matches, shown, history, night)]
        shown = matches
    return sorted((row["video"], row["first_seen"], row["gone_since"]) for row in history)


def test_a_second_file_with_the_same_bytes_is_news():
    assert history_after([match("b")], [match("a"), match("b")]) == [("a", 2, None), ("b", 1, None)]


def test_an_upload_after_a_takedown_is_news_and_the_evidence_stays():
    assert history_after([match("a")], [], [match("b")]) == [("a", 1, 2), ("b", 3, None)]


def test_a_file_that_comes_back_is_no_news():
    assert history_after([match("a")], [], [match("a")]) == [("a", 1, None)]


def test_a_match_from_before_programmes_were_told_apart_is_of_the_largest():
    earlier = [match("a") | {"first_seen": 1}]
    name_programmes(earlier, [{"content_id": "V-1f", "largest_programme": 7}])
    now = [match("a") | {"video_programme": number} for number in (3, 7)]
    carried_on(now, earlier, [], 2)
    assert [row["first_seen"] for row in now] == [2, 1]


def test_ends_may_shift_but_another_airing_is_news():
    second = [match("a", 10.2), match("a", 15.2)]
    assert history_after([match("a")], second) == [("a", 1, None), ("a", 2, None)]
