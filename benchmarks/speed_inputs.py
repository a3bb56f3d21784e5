"""The footage of the speed benchmark. It is made in a folder on first use, in some minutes."""

import subprocess

from smokekit.scenes.catalogue import make_scene
from tests.helpers import synthetic_takes as synthetic

H264 = "-preset", "veryfast", "-crf", "21", "-g", "60", "-sc_threshold", "0"

# Each is two minutes of 1080p, from clean to white-out and back. `other` is never profiled.
_MASTERS = {
    "master": ("daylight", 9003, [(8, 0), (20, 0.6), (45, 0.95), (55, 0.95), (80, 0.35), (112, 0)]),
    "fast": ("6000k", 9004, [(10, 0), (19, 0.95), (28, 0.95), (44, 0.3), (80, 0)]),
    "other": ("2700k", 9011, [(6, 0), (12, 0.5), (24, 0.93), (40, 0.93), (60, 0.4), (100, 0)]),
}
_X265 = "-c:v", "libx265", "-preset", "ultrafast", "-crf", "22", "-x265-params"


def master(folder, name):
    folder.mkdir(exist_ok=True)
    if not (path := folder / f"{name}.mp4").exists():
        setting, seed, curve = _MASTERS[name]
        scene = make_scene(setting, seed, (1920, 1080))
        script = synthetic.Script(scene.clean, [(0, 0), *curve, (120, 0)], depth=scene.depth, fps=5)
        synthetic.write_video(path, script.pictures(), 5, crf="14", preset="ultrafast")
    return path


def remade(source, name, *options):
    """Return a video made from another with FFmpeg."""
    if not (path := source.with_name(name)).exists():
        subprocess.run(["ffmpeg", "-v", "error", "-i", source, *options, path], check=True)
    return path


def long_take(folder, keyframe_s):
    """Return H.264 with B-frames, at 30 frames a second."""
    options = "-vf", "framerate=30,noise=c0s=5:c0f=t", *H264, "-g", str(30 * keyframe_s)
    return remade(master(folder, "master"), f"keyframe-{keyframe_s}s.mp4", *options)


def camera(folder, name, megabits):
    """Return H.264 as a surveillance camera stores it: no B-frames, and a keyframe every 2 s."""
    rate = "-b:v", f"{megabits}M", "-maxrate", f"{megabits}M", "-bufsize", f"{2 * megabits}M"
    options = "-preset", "veryfast", "-bf", "0", "-g", "50", "-sc_threshold", "0", *rate
    filters = "-vf", "framerate=25,noise=c0s=5:c0f=t"
    return remade(master(folder, name), f"{name}-{megabits}M.mp4", *filters, *options)


def quickened(source, name, *options, scale="iw", more=""):
    """Return a take played four times as fast, so that it lasts 30 s and still rises and falls."""
    return remade(source, name, "-vf", f"setpts=PTS/4,fps=30,scale={scale}:-2{more}", *options)


def _batch(take, name):
    short = quickened(take, f"{name}.mp4", *H264, scale=1280)
    return [
        remade(short, f"{name}-{at}.mp4", "-c", "copy", "-metadata", f"title={at}")
        for at in range(20)
    ]


def _frames(take):
    if not (folder := take.with_name("frames")).exists():
        folder.mkdir()
        options = "-vf", "fps=0.5", folder / "%04d.png"
        subprocess.run(["ffmpeg", "-v", "error", "-i", take, *options], check=True)
    return folder


def _stereo(take):
    eyes = "scale=1280:-2,split[a][b];[a]crop=1264:720:16:0[l];[b]crop=1264:720:0:0[r];[l][r]hstack"
    return remade(take, "stereo.mp4", "-filter_complex", eyes, *H264, "-g", "50")


def inputs(folder):
    """Return, by name, how to get each list of paths. Those named `held out` are never profiled."""

    def tuned():
        return long_take(folder, 2)

    def other():
        return camera(folder, "other", 12)

    lossless = "-c:v", "ffvhuff", "-pix_fmt", "yuv422p"
    hevc = *_X265, "keyint=50:min-keyint=50:scenecut=0:log-level=error"
    return {
        "Camera's H.264, 4 Mb/s": lambda: [camera(folder, "fast", 4)],
        "H.264 with B-frames": lambda: [tuned()],
        "H.264, keyframe every 10 s": lambda: [long_take(folder, 10)],
        "MJPEG": lambda: [remade(tuned(), "mjpeg.avi", "-c:v", "mjpeg", "-q:v", "3")],
        "Lossless, 30 s": lambda: [quickened(tuned(), "ffvhuff.nut", *lossless)],
        "4K H.264, 30 s": lambda: [quickened(tuned(), "4k.mp4", *H264, scale=3840)],
        "20 videos of 720p, 30 s each": lambda: _batch(tuned(), "720p"),
        "held out: camera's H.264, 2 Mb/s": lambda: [camera(folder, "other", 2)],
        "held out: camera's H.264, 12 Mb/s": lambda: [other()],
        "held out: HEVC": lambda: [remade(other(), "other-hevc.mp4", *hevc)],
        "held out: stereo H.264, 720p an eye": lambda: [_stereo(other())],
        "held out: a folder of 60 frames": lambda: [_frames(other())],
        "held out: lossless, 30 s": lambda: [quickened(other(), "other-ffvhuff.nut", *lossless)],
        "held out: 20 videos of 720p, 30 s each": lambda: _batch(other(), "other-720p"),
    }
