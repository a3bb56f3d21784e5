"""The `sweep` preset on simulated chambers of every pace: `python -m benchmarks.sweep`."""

import tempfile
from pathlib import Path

from acquire.protocol.steps import load_protocol
from acquire.run.capture import capture
from curate.project.frames import list_frames
from curate.project.project import Project
from curate.select.settings import band_counts
from hardware.rig import simulated_rig

CHAMBERS = {
    "ten times faster": {"fill": 10},
    "ten times slower": {"fill": 0.1},
    "3 s delay": {"delay_s": 3},
    "reheats for 25 s after 5 s of fog": {"reheat_s": (5, 25)},
}


def main():
    for name, chamber in CHAMBERS.items():
        with tempfile.TemporaryDirectory() as folder:
            project = Project.open_or_create(Path(folder))
            rig = simulated_rig(size=(256, 144), fps=5, seed=11, **chamber)
            take = capture(project, name, rig, load_protocol("sweep")).take
            rows = list_frames(project)
            pairs = band_counts(row.density for row in rows if row.status == "kept")
            print(
                f"{name}: {sum(map(bool, pairs))} bands in {rows[-1].time_s:.0f} s,",
                pairs,
                *take.remarks,
                flush=True,
            )


if __name__ == "__main__":
    main()
