"""Optional libraries, and the published models that they load."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from smokekit.errors import SmokepairError
from smokekit.words import listed

IMAGENET_MEAN, IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
"""What published backbones expect RGB from 0 to 1 to be normalised with."""


def require(library: str, purpose: str) -> None:
    """Refuse, with what to install, if an optional library is missing."""
    if find_spec(library) is None:
        raise SmokepairError(
            f"{purpose} needs {library}; install Smokepair's `models` extra: pip install "
            "'.[models]'."
        )


def model_folder(name: str) -> Path:
    """Return a folder as it is, or else that of the Hugging Face model of this name."""
    if Path(name).is_dir():
        return Path(name)
    require("huggingface_hub", f"Downloading {name}")
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    try:
        with disable_progress_bars():
            return Path(snapshot_download(name, allow_patterns=["config.json", "*.safetensors"]))
    except Exception as error:  # Its HTTP library's errors have no common base.
        cause = str(error).strip().splitlines()[0].rstrip(".")
        raise SmokepairError(
            f"{name} is not a folder, and cannot be downloaded from Hugging Face ({cause}). "
            "Download it on another machine, and give its folder instead."
        ) from error


def load_pretrained(kind: Any, name: str, **options: Any) -> Any:
    """Load a model of a `transformers` class from safetensors, with none of its weights missing."""
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    folder = model_folder(name)
    try:
        model, report = kind.from_pretrained(
            folder, use_safetensors=True, output_loading_info=True, **options
        )
    except Exception as error:  # A wrong file can fail in the library's every corner.
        cause = str(error).strip().splitlines()[0].rstrip(".")
        raise SmokepairError(f"{name} cannot be loaded as a {kind.__name__}: {cause}.") from error
    if missing := sorted(report["missing_keys"]):
        raise SmokepairError(f"{name} is not a {kind.__name__}: it lacks {listed(missing, 2)}.")
    return model
