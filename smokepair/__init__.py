"""Smokepair: record, curate and export paired smoke-removal datasets.

Each name is imported when it is first used, so that commands start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from smokekit.errors import SmokepairError
from smokekit.version import VERSION

if TYPE_CHECKING:
    from smokepair.api.dataset import PairDataset
    from smokepair.api.evaluate import evaluate
    from smokepair.api.project import Project, open_project

__all__ = ["PairDataset", "Project", "SmokepairError", "evaluate", "open_project"]
__version__ = VERSION

_MODULES = {
    "PairDataset": "dataset",
    "Project": "project",
    "evaluate": "evaluate",
    "open_project": "project",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'smokepair' has no attribute {name!r}")
    return getattr(import_module(f"smokepair.api.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
