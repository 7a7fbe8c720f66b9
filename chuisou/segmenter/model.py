"""The file that holds a segmentation model."""

import zlib
from dataclasses import dataclass, field
from pathlib import Path

from chuisou.errors import InputError
from chuisou.files import open_bytes, replace_file
from chuisou.messages import Message
from chuisou.segmenter.correcting import WEIGHTS

# The number changes with the features: weights mean nothing under other ones.
_HEADER = b"chuisou segmentation model 1\n"


@dataclass(frozen=True, slots=True)
class Model:
    """The trained weights that correct a dictionary's cuts."""

    weights: bytes = field(repr=False)

    @classmethod
    def load(cls, path: Path) -> "Model":
        with open_bytes(path) as file:
            content = file.read(2 * WEIGHTS)
        unpacker = zlib.decompressobj()
        try:
            weights = unpacker.decompress(content[len(_HEADER) :], WEIGHTS + 1)
        except zlib.error:
            weights = b""
        if not (content.startswith(_HEADER) and unpacker.eof and len(weights) == WEIGHTS):
            raise InputError(Message("not_a_segmentation_model", path=path))
        return cls(weights)

    def save(self, path: Path) -> None:
        replace_file(path, _HEADER + zlib.compress(self.weights))
