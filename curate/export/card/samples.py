"""Some pairs that stand for a dataset."""

from collections import defaultdict
from collections.abc import Sequence

from curate.export.files.reading import StoredPair
from curate.export.options import THICKNESSES

_SCENES = 5


def sample_rows(pairs: Sequence[StoredPair]) -> list[dict[str, StoredPair]]:
    """Return, for a spread of scenes, one take's middle pair of each thickness."""
    scenes = defaultdict[str, dict[object, list[StoredPair]]](lambda: defaultdict(list))
    for pair in pairs:
        take = tuple(map(pair.row.get, ("take", "eye")))
        scenes[pair.row["scene"]][take].append(pair)
    every = list(scenes.values())
    rows = []
    for at in sorted({len(every) * part // _SCENES for part in range(_SCENES)}):
        fullest = max(every[at].values(), key=len)
        fullest.sort(key=lambda pair: pair.row["density"])
        kinds = {
            name: [its for its in fullest if its.row["thickness"] == name] for name in THICKNESSES
        }
        rows.append({name: its[len(its) // 2] for name, its in kinds.items() if its})
    return rows
