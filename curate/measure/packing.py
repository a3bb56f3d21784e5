"""Records of arrays and plain values as bytes. Unlike a pickle, they can hold no code."""

import json
import zlib
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from safetensors.numpy import load, save

Record = TypeVar("Record")

_PLAIN = "plain"


def pack(records: Sequence[Any]) -> bytes:
    """Return some dataclasses of one kind as bytes."""
    arrays, plain = {}, [dict[str, Any]() for _ in records]
    for index, record in enumerate(records):
        for name, value in vars(record).items():
            if isinstance(value, np.ndarray):
                arrays[f"{index} {name}"] = np.ascontiguousarray(value)
            else:
                plain[index][name] = value
    arrays[_PLAIN] = np.frombuffer(json.dumps(plain).encode(), np.uint8)
    return zlib.compress(save(arrays), 1)


def unpack(kind: type[Record], data: bytes) -> list[Record]:
    """Return the records that `pack` was given."""
    arrays = load(zlib.decompress(data))
    values = json.loads(arrays.pop(_PLAIN).tobytes())
    for key, array in arrays.items():
        index, name = key.split()
        values[int(index)][name] = array
    return [kind(**fields) for fields in values]
