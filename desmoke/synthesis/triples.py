"""Writing a synthetic training set."""

from functools import partial
from pathlib import Path

import numpy as np

from curate.export.card.about import About
from curate.export.card.card import publish
from curate.export.card.provenance import Provenance
from curate.export.files.destination import check_destination, staged
from curate.export.files.writer import Blob, Clean, Sample, Writer
from curate.export.options import thickness_of
from curate.splits.names import TRAIN, VALIDATION
from desmoke.synthesis.looks import LOOKS
from desmoke.synthesis.smoke import add_smoke
from desmoke.synthesis.sources import AUTO, clean_pictures, cover, held_out_count, look_named
from smokekit.arrays import Size
from smokekit.errors import SmokepairError
from smokekit.parallel import in_order
from smokekit.progress import Progress, silent

PER_PICTURE = 8
MAX_TRIPLES = 1_000_000

_KIND = "synthetic"
_METHOD = (
    "The smoke is synthetic: it was drawn over clean pictures, and `smoke` holds its exact map, "
    "255 × (1 − t). `density` is that map's mean, and `scene` names the clean picture."
)
_VALIDATION = (
    "There is one clean picture, so validation has the same one under other smoke.",
    "Validation has the first 5% of the clean pictures. Views were not compared.",
)


def synthesise(
    source: str,
    out: Path,
    count: int | None = None,
    size: Size = (640, 512),
    seed: int = 0,
    layout: str = "default",
    progress: Progress = silent,
    smoke: str = AUTO,
) -> tuple[int, list[str]]:
    """Write triples, shared evenly among the clean pictures, and return how many, with remarks.

    `smoke` is `auto`, `room`, `endoscope`, or a folder of pairs whose smoke is to be imitated.
    """
    check_destination(
        out, _KIND, [Path(source), *([] if smoke in (AUTO, *LOOKS) else [Path(smoke)])]
    )
    pictures, look = clean_pictures(source), look_named(smoke)
    count = PER_PICTURE * len(pictures) if count is None else count
    if not 0 < count <= MAX_TRIPLES or seed < 0:
        raise SmokepairError(f"Ask for 1 to {MAX_TRIPLES:,} triples, with a seed of 0 or more.")

    held_out = held_out_count(min(count, len(pictures)))

    def triples(at: int, numbers: range) -> list[Sample]:
        rng = np.random.default_rng([seed, numbers[0], 1])
        picture = pictures[at].varied(cover(pictures[at].read(), size), rng)
        clean, samples = Clean(picture, layout), []
        kind = (
            pictures[at].look_name(picture)
            if smoke == AUTO
            else smoke
            if smoke in LOOKS
            else "fitted"
        )
        for number in numbers:
            made = add_smoke(picture, np.random.default_rng([seed, number]), look or LOOKS[kind])
            files = clean.paired_with(made.smoky) | {"smoke": Blob.of(made.map)}
            density = round(made.density, 4)
            split = (
                VALIDATION if (at < held_out if held_out else number % PER_PICTURE == 1) else TRAIN
            )
            name = pictures[at].name.encode(errors="replace").decode()
            record = {"scene": name, "density": density, "thickness": thickness_of(density)}
            samples.append(
                Sample(f"{number:07}", split, f"{at:07}", files, record | {"look": kind})
            )
        return samples

    shares = (range(at, count, len(pictures)) for at in range(min(count, len(pictures))))
    jobs = (
        partial(triples, at, share[start : start + PER_PICTURE])
        for at, share in enumerate(shares)
        for start in range(0, len(share), PER_PICTURE)
    )
    with staged(out, _KIND) as folder, Writer(folder, layout, ["smoke"]) as writer:
        for samples in in_order(jobs):
            for sample in samples:
                writer.add(sample)
            progress("Making smoke", len(writer.records), count)
        provenance = Provenance(
            "", [_METHOD, _VALIDATION[bool(held_out)]], {"size": size, "seed": seed}
        )
        remarks = publish(writer, About(title="Synthetic smoke"), provenance)
    return count, remarks
