"""Networks and checkpoints as safetensors, which hold numbers and text and never code."""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from desmoke.network.model import Design, Network
from smokekit.errors import SmokepairError
from smokekit.staging import rename
from smokekit.words import listed

MODEL_FILE, FIRST_STAGE_FILE = "model.safetensors", "first-stage.safetensors"

_KEY = "smokepair"
_EXTRA = "extra."


def save(
    path: Path, network: Network, extra: dict[str, Tensor] | None = None, **facts: Any
) -> None:
    """Write a network with more tensors and facts. The file is whole, or as it was before."""
    tensors = network.state_dict() | {
        _EXTRA + name: tensor for name, tensor in (extra or {}).items()
    }
    partial = path.with_suffix(".partial")
    partial.unlink(missing_ok=True)
    partial.touch()
    usual = partial.stat().st_mode  # The library would let only its owner read the file.
    try:
        save_file(
            {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()},
            partial,
            {_KEY: json.dumps({"design": asdict(network.design), **facts})},
        )
    except SafetensorError as error:
        partial.unlink(missing_ok=True)
        raise SmokepairError(f"{path} cannot be written: {error}.") from error
    partial.chmod(usual)
    with partial.open("r+b") as file:
        os.fsync(file.fileno())
    rename(partial, path)


def load(path: Path) -> tuple[Network, dict[str, Tensor], dict[str, Any]]:
    """Return what `save` wrote, from its file or from the folder of a run."""
    path = path / MODEL_FILE if path.is_dir() else path
    if not path.exists():
        raise SmokepairError(f"{path} does not exist.")
    try:
        with safe_open(path, "pt") as file:
            facts = json.loads((file.metadata() or {})[_KEY])
            # Copies, because Windows will not replace a file that a tensor still maps.
            tensors = {name: file.get_tensor(name).clone() for name in list(file.keys())}
        design = Design(**facts["design"] | {"size": tuple(facts["design"]["size"])})
        network = Network(design)
    except SafetensorError as error:
        raise SmokepairError(
            f"{path} is not a safetensors file, the only kind that is loaded."
        ) from error
    except (KeyError, TypeError, ValueError) as error:
        raise SmokepairError(
            f"{path} holds weights of another network than Smokepair's."
        ) from error
    extra = {
        name.removeprefix(_EXTRA): tensors.pop(name)
        for name in list(tensors)
        if name.startswith(_EXTRA)
    }
    shapes = [
        {(name, tensor.shape) for name, tensor in its.items()}
        for its in (tensors, network.state_dict())
    ]
    if wrong := sorted({name for name, _ in shapes[0] ^ shapes[1]}):
        raise SmokepairError(f"{path} has weights of another shape: {listed(wrong, 3)}.")
    network.load_state_dict(tensors)
    return network, extra, facts
