"""Follow a line through two sound tracks, by the best path through a narrow band around it."""

from typing import NamedTuple, Self

import numpy as np

from vcd.methods.paths import Costs, best_runs
from vcd.methods.sound.samples import SampleCache
from vcd.methods.sound.spectrogram import STEP, detail
from vcd.spans import Span, duration, gap_between

REACH = 4  # frames by which a path may stray from the line, either way
_MARGIN = 3.0  # seconds beyond a run that must be seen, to know that it has ended
_FILE_END = 0.25  # seconds
_CONTEXT = 12  # frames on each side that a frame's detail depends on
_LEAST_BAR = 0.04  # the likeness that gains nothing
_LONGEST_LAPSE = 2.0  # seconds without likeness that a run goes through
_SLIP = 4.0  # frames of the usual likeness that it costs to stray by one
_LONGEST_BLANK = 2.0  # seconds of shared silence, at either end, that count as part of a copy
_SAME_SPEED = 0.02  # seconds over a whole run


class Line(NamedTuple):
    """Which moment of the video has which of the query, and at what pitch."""

    query: float
    video: float
    speed: float  # seconds of the query to one of the video; negative if it plays backwards
    octaves: float

    def video_time(self, query_time: np.ndarray | float) -> np.ndarray:
        return self.video + (np.asarray(query_time) - self.query) / self.speed

    def query_time(self, video_time: np.ndarray | float) -> np.ndarray:
        return self.query + (np.asarray(video_time) - self.video) * self.speed

    def later(self, frames: float) -> Self:
        return self._replace(video=self.video + frames * STEP / self.speed)


class Tracks(NamedTuple):
    query: SampleCache
    video: SampleCache


class Band(NamedTuple):
    """Rows are frames of the query, and columns the video's frames around the line."""

    line: Line
    times: np.ndarray
    likeness: np.ndarray
    content: np.ndarray  # for each row: 1, or nearer to 0 if both sides are blank

    @classmethod
    def along(cls, tracks: Tracks, line: Line, span: Span, reach: int = REACH) -> Self:
        count, rim = max(round(duration(span) / STEP), 1), _CONTEXT + reach
        times = span[0] + STEP * (np.arange(-rim, count + rim) + 0.5)
        own = detail(tracks.query.bands(times))[rim:-rim]
        other = detail(tracks.video.bands(line.video_time(times), line.octaves))
        shifted = [other[_CONTEXT + n :][:count] for n in range(2 * reach + 1)]
        likeness = np.column_stack([np.einsum("ij,ij->i", own, each) for each in shifted])
        content = np.maximum(*(np.einsum("ij,ij->i", d, d) for d in (own, shifted[reach])))
        return cls(line, times[rim:-rim], likeness, content)

    def best_lag(self) -> tuple[float, Line]:
        """The likeness of the best straight path, and its line."""
        means = self.likeness.sum(axis=0) / (self.content.sum() + 1)
        near = slice(max(means.argmax() - 1, 0), means.argmax() + 2)
        weights = means[near] - means[near].min() + 1e-9
        lag = np.average(np.arange(len(means))[near], weights=weights) - len(means) // 2
        return float(means.max()), self.line.later(float(lag))


class Run(NamedTuple):
    line: Line
    span: Span  # in the query
    likeness: float
    seconds: float  # that are not blank

    @property
    def spans(self) -> tuple[Span, Span]:
        start, end = sorted(self.line.video_time(np.array(self.span)).tolist())
        return self.span, (start, end)


def runs_through(tracks: Tracks, line: Line, seen: Span, bounds: Span) -> list[Run]:
    """The runs that overlap where the line was seen, each as far as it goes within the bounds."""
    usual, line = Band.along(tracks, line, seen).best_lag()
    span = seen[0] - _MARGIN, seen[1] + _MARGIN
    while usual > _LEAST_BAR:
        ends = sorted(line.query_time(np.array([0, tracks.video.seconds])).tolist())
        first, last = max(bounds[0], ends[0], 0), min(bounds[1], ends[1], tracks.query.seconds)
        span = max(span[0], first), min(span[1], last)
        if duration(span) <= 0:
            break
        usual, runs = _runs_over(Band.along(tracks, line, span), seen, usual)
        if not runs:
            break
        start, end = runs[0].span[0], runs[-1].span[1]
        goes_back = start - span[0] < _MARGIN - STEP and span[0] > first + STEP
        goes_on = span[1] - end < _MARGIN - STEP and span[1] < last - STEP
        if not (goes_back or goes_on):
            return [_to_the_ends(run, first, last) for run in runs]
        further = max(duration(span) / 2, _MARGIN)
        span = span[0] - further * goes_back, span[1] + further * goes_on
        line = max(runs, key=lambda run: run.seconds).line
    return []


def _runs_over(band: Band, seen: Span, usual: float) -> tuple[float, list[Run]]:
    """With the usual likeness, which rises if only a part of what was seen is a copy."""
    while runs := [run for run in _runs(band, usual) if gap_between(run.span, seen) < 0]:
        likeness = max(runs, key=lambda run: run.seconds).likeness
        if likeness <= 1.5 * usual:
            break
        usual = likeness
    return usual, runs


def _to_the_ends(run: Run, first: float, last: float) -> Run:
    """Near the end of a file, frames take in the silence beyond it and so lose their likeness."""
    start, end = run.span
    return run._replace(
        span=(
            first if start < first + _FILE_END else start,
            last if end > last - _FILE_END else end,
        )
    )


def _runs(band: Band, usual: float) -> list[Run]:
    # The closer a copy is, the less of a likeness beside it can be put down to noise.
    bar = max(_LEAST_BAR, usual * (0.15 + usual / 4))
    # Shared silence gains a little, so that it stays with the sound beside it.
    gains = band.likeness - bar * (band.content[:, None] - 0.05)
    costs = Costs(*np.array([[bar * _LONGEST_LAPSE / STEP], [0], [_SLIP * usual]]))
    runs = []
    for rows, columns, _ in best_runs(gains, np.zeros(1), costs):
        heard = rows[band.content[rows] > 0.5]
        if len(heard) < 2:
            continue
        is_kept = abs(rows - rows.clip(heard[0], heard[-1])) * STEP <= _LONGEST_BLANK
        rows, columns = rows[is_kept], columns[is_kept]
        likeness, content = band.likeness[rows, columns], float(band.content[rows].sum())
        span = float(band.times[rows[0]] - STEP / 2), float(band.times[rows[-1]] + STEP / 2)
        line = _fitted(band, rows, columns)
        runs.append(Run(line, span, float(likeness.sum()) / content, content * STEP))
    return runs


def _fitted(band: Band, rows: np.ndarray, columns: np.ndarray) -> Line:
    """The straight line through a path, with each row's lag read between the columns."""
    inner = columns.clip(1, 2 * REACH - 1)
    before, on, after = (band.likeness[rows, inner + n] for n in (-1, 0, 1))
    weights = on.clip(1e-3)
    bend = min(np.average(before - 2 * on + after, weights=weights), -1e-3)
    lags = STEP * (inner - REACH + ((before - after) / (2 * bend)).clip(-1.5, 1.5))
    times = band.times[rows]
    middle = float(np.average(times, weights=weights))
    drift, lag = np.polyfit(times - middle, lags, 1, w=np.sqrt(weights))
    line, seconds = band.line, times[-1] - times[0]
    speed = float(line.speed / (1 + drift))
    if abs(speed - 1) * seconds < _SAME_SPEED:
        speed = 1.0
    return Line(middle, float(line.video_time(middle + lag)), speed, line.octaves)
