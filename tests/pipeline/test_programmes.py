from tests.media.footage import multiplex
from tests.pipeline.barcode import CRASHES, Barcode, write
from vcd.cli.results import print_comparison
from vcd.pipeline.compare import search_files
from vcd.settings import Settings


def broadcast(site, path, programmes):
    """Each programme is a list of pieces, and their clocks are 100 s apart."""
    films = {n: write(site.folder / f"{n}.mp4", *pieces) for n, pieces in programmes.items()}
    return multiplex(path, {n: (film, 100 * n) for n, film in films.items()})


def airings(site, name):
    columns = "query_programme", "video_programme", "video_start", "video_end", "best", "tied_with"
    rows = (row for row in site.table("matches") if row["video"].endswith(name))
    return {tuple(row[column] for column in columns) for row in rows}


def test_every_programme_is_searched_on_its_own_clock(site):
    programmes = {1: [(1, 0, 4), (7, 0, 1)], 2: [(2, 0, 4), (7, 0, 13), (1, 0, 4)]}
    broadcast(site, site.archive / "tv.ts", programmes)
    assert site.scan().fingerprinted == 5
    expected = [(1, 0, 4), (2, 0, 4), (2, 17, 21)]
    assert airings(site, "tv.ts") == {(None, *airing, True, None) for airing in expected}
    assert (site.file("tv.ts")["status"], site.file("tv.ts")["programmes"]) == ("ok", 2)
    assert airings(site, "a.mp4") == {(None, None, 2, 6, True, None)}
    write(site.archive / "other.mp4", (8, 0, 2))
    summary = site.scan()
    assert (summary.fingerprinted, summary.new_matches) == (1, 0)


def test_a_broadcast_is_a_query_too_but_not_for_itself(site):
    path = broadcast(site, site.archive / "tv.ts", {1: [(7, 0, 3)], 2: [(7, 0, 3), (1, 0, 4)]})
    site.queries = path
    assert site.scan().matches == 1
    assert airings(site, "a.mp4") == {(2, None, 2, 6, True, None)}


def test_trouble_in_a_further_programme_shows_in_the_status(site):
    broadcast(site, site.archive / "tv.ts", {1: [(1, 0, 4)], 2: [(CRASHES, 0, 3)]})
    assert site.scan().matches == 3
    row = site.file("tv.ts")
    assert row["status"] == "partial" and row["reason"].startswith("programme 2: ")


def test_a_comparison_names_the_programme(site, capsys):
    path = str(broadcast(site, site.folder / "tv.ts", {1: [(7, 0, 6)], 2: [(8, 0, 1), (1, 0, 4)]}))
    query = str(site.queries / "one.mp4")
    (match,) = search_files(Barcode, Settings(), [query], [path]).matches[query, path]
    assert (match.query_programme, match.video_programme, match.video_start) == (None, 2, 1)
    print_comparison([match], as_json=False)
    assert "of programme 2" in capsys.readouterr().out
