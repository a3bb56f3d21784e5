"""Fog on the wire when the app cannot see: `python -m benchmarks.blind VIDEO`.

Each trial runs `smokepair capture` with the default protocol, a simulated Enttec Pro and a camera
that replays VIDEO, which must be clean for its first 3 s and then fill with smoke.
"""

import argparse
import subprocess
import tempfile
import time
from itertools import chain, islice, repeat
from pathlib import Path

import av
import numpy as np

from tests.helpers import synthetic_takes as synthetic
from tests.helpers.rigs import APP, write_toml
from tests.helpers.screens import SCREENS, screen
from tests.helpers.wire import Device

FPS = 10
LOST_AT_S = 9


def trial(name, pictures, command=APP):
    with tempfile.TemporaryDirectory() as place:
        folder = Path(place)
        widget = Device("enttec-pro", folder)
        video = synthetic.write_video(folder / "camera.mp4", islice(pictures, 90 * FPS), FPS)
        outputs = {"fog": widget.table(1), "suction": widget.table(2)}
        rig = write_toml(folder / "rig.toml", camera={"source": str(video)}, **outputs)
        arguments = ["capture", folder / "project", "--scene", "a", "--rig", rig, "--yes"]
        ended = subprocess.run([*command, *arguments], capture_output=True, text=True)
        time.sleep(0.2)
        widget.unplug()
        fog, suction = (
            np.reshape([at for at, its, _ in widget.changes if its == channel][1:], (-1, 2))
            for channel in (1, 2)
        )
        line = f"{name}: exit {ended.returncode}; fog for {np.diff(fog).sum():.1f} s"
        if name in SCREENS:
            (clip,) = folder.glob("project/takes/*/*.nut")  # Its name holds the time of frame 0.
            lost_s = int(clip.stem.split("-")[1]) / 1e6 + LOST_AT_S
            line += f", off {fog.max() - lost_s:.2f} s after the screen"
        said = (ended.stdout + ended.stderr).splitlines()
        cause = next((line for line in said if "locked off" in line or "No fog" in line), said[-1])
        print(f"{line}; suction for {np.diff(suction).sum():.0f} s\n  {cause.strip()}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    with av.open(parser.parse_args().video) as container:
        frames = islice(container.decode(video=0), LOST_AT_S * FPS)
        real = [frame.to_ndarray(format="bgr24") for frame in frames]

    def screens(kind):
        return (screen(kind, real[0]) for _ in repeat(None))

    trial("capped from the start", screens("lens cap"))
    trial("frozen", repeat(real[0]))
    no_meter = (
        "import acquire.run.live_curation as live, smokepair.__main__ as app; "
        "live.LiveCuration._read = lambda *_: None; app.main()"
    )
    trial("no meter", repeat(real[0]), [APP[0], "-c", no_meter])
    for kind in SCREENS:
        trial(kind, chain(real, screens(kind)))


if __name__ == "__main__":
    main()
