"""The meter's rate on 256×144 pairs, on the CPU and any GPU: `python -m benchmarks.meter_rate`."""

import time
from functools import partial

import numpy as np

from smokekit.meter.engine import Engine
from smokekit.meter.meter import Meter
from smokekit.meter.pyramid import build_pyramid
from smokekit.meter.training.clips import make_clip
from smokekit.meter.training.footage import Footage
from smokekit.torch_device import best_device


def per_second(work, count):
    spent = []
    for _ in range(3):
        started = time.perf_counter()
        work()
        spent.append(time.perf_counter() - started)
    return count / np.median(spent)


def main():
    clips = [make_clip((99, index), (256, 144), Footage([], [])).pictures for index in range(12)]
    reference, frames = clips[0][0], list(clips[0]) * 128
    results = []
    for device in dict.fromkeys(["cpu", best_device()]):
        engine = Engine(device)
        results.append(np.array([engine.pair_maps(clip, [clip[0]] * len(clip)) for clip in clips]))
        rate = per_second(partial(engine.pair_maps, frames, [reference] * len(frames)), len(frames))
        print(f"{device}: fit, network and mask: {rate:.0f} frames a second")
    if len(results) > 1:
        print(
            f"largest difference between the devices: {np.abs(results[0] - results[1]).max():.1e}"
        )
    looks = [build_pyramid(frame) for frame in frames]
    rate = per_second(partial(Meter(looks[0]).read, looks), len(looks))
    print(f"{best_device()}: with the alignment check too: {rate:.0f} frames a second")


if __name__ == "__main__":
    main()
