"""Drawing a codebook's examples from a seeded sample of the archive, on the executors."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from vcd.errors import UsageError
from vcd.media.errors import NotVideo, VideoError
from vcd.media.video import Video
from vcd.methods import method_named
from vcd.methods.protocol import Method
from vcd.methods.stretches import TRAINING_FILES, training_examples, training_order
from vcd.pipeline.sources import Source
from vcd.progress import Meter, Progress
from vcd.settings import Settings
from vcd.spark.cluster import Cluster
from vcd.spark.step import Step, Trouble


@dataclass
class Sampling(Step):
    method_class: type[Method]
    settings: Settings
    files: int

    def work(self, item: str, heartbeat: Callable[[], None]) -> np.ndarray | Trouble:
        try:
            with Video(item, heartbeat=heartbeat) as video:
                return training_examples(self.method_class, self.settings, video, self.files)
        except (VideoError, NotVideo) as error:
            return Trouble("crash", str(error))


def draw_examples(
    archive: Source, settings: Settings, cluster: Cluster, progress: Progress
) -> np.ndarray:
    """The sample depends on the files' contents and the seed, and not on their names."""
    contents = sorted(archive.files)
    order = training_order(len(contents), settings.seed)
    paths = [archive.files[contents[number]][0].path for number in order]
    wanted = min(len(paths), TRAINING_FILES)
    step = Sampling(method_named(settings.method), settings, wanted)
    meter = Meter(progress, "train")
    examples: list[np.ndarray] = []
    why = "none can be read"
    while paths and len(examples) < wanted:
        chosen, paths = paths[:wanted], paths[wanted:]
        meter.total += len(chosen)
        results = cluster.map(step, cluster.tasks([(path, 1.0) for path in chosen]), meter)
        for path, result in zip(chosen, results, strict=True):
            if isinstance(result, Trouble):
                why = f"{path}: {result.reason}"
                archive.check_reachable()
            else:
                examples.append(result)
    if not examples:
        raise UsageError(f"there are no readable videos in the archive to train on ({why})")
    return np.concatenate(examples[:wanted])
