"""Reading the pickles in Whoosh's files as data. A plain `pickle.load` would run what they name."""

import pickle
from typing import IO, Any

from chuisou.messages import english

_DATA_TYPES = {
    ("whoosh.codec.whoosh3", "W3Codec"),
    ("whoosh.codec.whoosh3", "W3Segment"),
}


class DataUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in _DATA_TYPES:
            raise pickle.UnpicklingError(english("index_file_holds_code", module=module, name=name))
        return super().find_class(module, name)


def load_data(file: IO[bytes]) -> Any:
    return DataUnpickler(file).load()
