"""Drawing examples to train a codebook on."""

import io
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from vcd.errors import ItemError
from vcd.media.errors import NotVideo, VideoError
from vcd.media.video import Video
from vcd.methods.protocol import Method
from vcd.methods.stretches import training_examples
from vcd.settings import Settings
from vcd.spark.mapper import Heartbeat, Mapper
from vcd.storage.table import Table


class FileToSample(NamedTuple):
    path: str
    position: int
    cost: float


class Examples(NamedTuple):
    position: int
    array: bytes | None  # as an .npy file
    why_none: str | None = None


@dataclass
class Sampling(Mapper[FileToSample, bytes]):
    item_type = FileToSample

    method_class: type[Method]
    settings: Settings
    files: int
    examples: Table

    def map(self, item: FileToSample, heartbeat: Heartbeat) -> bytes | ItemError:
        file = io.BytesIO()
        try:
            with Video(item.path, heartbeat=heartbeat) as video:
                np.save(
                    file, training_examples(self.method_class, self.settings, video, self.files)
                )
        except (VideoError, NotVideo) as error:
            return ItemError("crash", str(error))
        return file.getvalue()

    def commit(self, done: list[tuple[FileToSample, bytes | ItemError]]) -> None:
        self.examples.append_rows(
            [
                Examples(item.position, None, f"{item.path}: {result.reason}")
                if isinstance(result, ItemError)
                else Examples(item.position, result)
                for item, result in done
            ]
        )
