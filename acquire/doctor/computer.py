"""The doctor's checks of the computer: the install, the disk and the meter."""

import os
import platform
import shutil
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

import av
import numpy as np

from acquire.recording.recording import RESERVE_BYTES
from acquire.run.operator import Check, Outcome
from smokekit.meter.meter import Meter, engine
from smokekit.meter.pyramid import build_pyramid
from smokekit.scenes.catalogue import make_scene

_LIBRARIES = (
    "smokepair",
    "torch",
    "av",
    "opencv-python-headless",
    "PySide6-Essentials",
    "pyserial",
)
_CODECS = ("h264", "hevc", "mjpeg", "ffvhuff", "ffv1")
_TRIAL_MB = 64
_RAW_MB_A_SECOND = 100  # 1080p at 60 frames a second, stored losslessly.
_TRIAL_DENSITY = 0.4
_LEAST_READINGS_A_SECOND = 8


def check_install() -> Check:
    """Name the versions, and see that FFmpeg has every codec that recording needs."""
    versions = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    text = f"Python {platform.python_version()} on {platform.platform()}; {versions}."
    if lacking := [name for name in _CODECS if name not in av.codecs_available]:
        return Check("Install", Outcome.REFUSED, f"{text} FFmpeg lacks {', '.join(lacking)}.")
    return Check("Install", Outcome.PASSED, text)


def check_writing(folder: Path) -> Check:
    """Time a write to the disk that takes will go to."""
    if (free := shutil.disk_usage(folder).free) < 2 * RESERVE_BYTES:
        return Check("Disk", Outcome.REFUSED, f"Only {free / 1e6:,.0f} MB are free.")
    block, began_s = os.urandom(1_000_000), time.perf_counter()
    with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
        for _ in range(_TRIAL_MB):
            file.write(block)
        os.fsync(file.fileno())
    speed = _TRIAL_MB / (time.perf_counter() - began_s)
    text = f"{free / 1e9:,.1f} GB are free, and it writes {speed:,.0f} MB a second."
    if speed < _RAW_MB_A_SECOND:
        return Check("Disk", Outcome.WARNING, f"{text} That may be too slow for a raw camera.")
    return Check("Disk", Outcome.PASSED, text)


def check_meter() -> Check:
    """Read a known density, and time it."""
    clean = make_scene("daylight", 1, (256, 144)).clean
    smoky = clean + _TRIAL_DENSITY * (215 - clean)
    reference, frame = (
        build_pyramid(picture.clip(0, 255).astype(np.uint8)) for picture in (clean, smoky)
    )
    meter, trials = Meter(reference), 10
    density, began_s = meter.read([frame])[0].density, time.perf_counter()
    for _ in range(trials):
        meter.read([frame], thorough=False)
    rate = trials / (time.perf_counter() - began_s)
    text = (
        f"It runs on {engine().device.upper()}, at {rate:.0f} live readings a second, and reads "
        f"a known {_TRIAL_DENSITY:.2f} as {density:.2f}."
    )
    if not abs(density - _TRIAL_DENSITY) < 0.05:
        return Check(
            "Meter", Outcome.REFUSED, f"{text} Choose the CPU, by setting SMOKEPAIR_DEVICE=cpu."
        )
    slow = rate < _LEAST_READINGS_A_SECOND
    return Check("Meter", Outcome.WARNING if slow else Outcome.PASSED, text)
