"""What cameras send is what the take holds."""

import hashlib
import os
import subprocess
from collections import namedtuple
from pathlib import Path
from unittest import mock

import av
import cv2
import numpy as np
import pytest

from curate.project.pictures import TakePictures
from curate.project.project import Project
from hardware.cameras import controls, discovery
from hardware.cameras.base import CameraError
from hardware.cameras.passwords import redact, without_secrets
from hardware.cameras.systems import V4l2
from smokekit.video.probe import probe_video
from smokekit.video.writer import CameraFrame, ClipWriter, Encoding
from tests.helpers import synthetic_takes as synthetic
from tests.helpers.numbered import decode_in_order, number_of
from tests.helpers.rigs import SMALL_CAMERA, capture_arguments, kill_app, piped, wait_until
from tests.helpers.videos import H264, pictures, write

NO_FOG = {"driver": "simulated"}


def record(run, folder, camera, seconds=30):
    result = run(*capture_arguments(folder, NO_FOG, camera, [{"do": "wait", "seconds": seconds}]))
    project = Project(folder / "project")
    return result, project, TakePictures(project, project.take(1)).footage


def packets(path):
    with av.open(str(path)) as container:
        return [bytes(packet) for packet in container.demux(video=0) if packet.size]


def stored_bytes(project):
    return b"".join(path.read_bytes() for path in project.root.rglob("*") if path.is_file())


@pytest.mark.parametrize("codec", ["libx264", "mjpeg"])
def test_a_compressed_stream_is_copied_untouched(run, tmp_path, codec):
    source = tmp_path / "source.mkv"
    write(source, frames=pictures(40)) if codec == "libx264" else synthetic.write_video(
        source, pictures(40), 25, codec
    )
    result, project, footage = record(run, tmp_path, {"source": "source.mkv"})
    (clip,) = project.clips(1)
    path = project.root / clip.path
    assert result.code == 0 and packets(path) == packets(source)
    assert np.array_equal(
        [frame.eyes[0] for frame in footage.read(range(40))], decode_in_order(source)
    )
    assert np.allclose(np.diff(footage.times), 0.04)
    assert clip.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()
    assert clip.frame_table == probe_video(path).table.to_bytes()


@pytest.mark.parametrize(
    ("layout", "sample_bytes"),
    [
        ("yuyv422", [2]),
        ("uyvy422", [2]),
        ("nv12", [1, 2]),
        ("yuv420p", [1, 1, 1]),
        ("bgr24", [3]),
        ("gray", [1]),
        ("yuv422p10le", [2, 2, 2]),
    ],
)
def test_raw_pictures_are_stored_losslessly(tmp_path, layout, sample_bytes):
    frame = av.VideoFrame.from_ndarray(pictures(1)[0], format="bgr24").reformat(format=layout)
    sent = [bytes(plane) for plane in frame.planes]
    writer = ClipWriter(tmp_path / "a.nut", Encoding("", 0, 0), CameraFrame(5.0, frame))
    writer.write(CameraFrame(5.0, frame))
    writer.close()
    with av.open(str(tmp_path / "a.nut")) as container:
        stored = next(container.decode(video=0)).reformat(format=layout)
    for index, (data, ours) in enumerate(zip(sent, stored.planes, strict=True)):
        row_bytes = ours.width * (sample_bytes[index])
        before, after = (
            np.frombuffer(stream, np.uint8).reshape(ours.height, -1)
            for stream in (data, bytes(ours))
        )
        assert np.array_equal(before[:, :row_bytes], after[:, :row_bytes])


def test_every_dropped_frame_is_counted_and_the_rest_keep_their_times(run, tmp_path):
    result, _, footage = record(run, tmp_path, piped("--seconds", 2.5, "--skip", 25, 26, 27, 40))
    numbers = [number_of(frame.eyes[0]) for frame in footage.read(range(len(footage)))]
    assert np.allclose(footage.times, np.subtract(numbers, numbers[0]) / 20) and numbers[-1] == 49
    assert f"{50 - numbers[0] - len(numbers)} frames dropped" in result.out and 26 not in numbers


def test_frames_after_a_gap_in_a_compressed_stream_are_corrupt_until_a_keyframe(run, tmp_path):
    whole = write(
        tmp_path / "whole.mkv",
        options={"x264-params": "keyint=12:bframes=0:scenecut=0"},
        frames=pictures(40),
    )
    with av.open(str(whole)) as source, av.open(str(tmp_path / "gap.mkv"), "w") as gap:
        stream = gap.add_stream_from_template(source.streams.video[0])
        for index, packet in enumerate(packet for packet in source.demux() if packet.size):
            packet.stream = stream
            if index != 15:
                gap.mux(packet)
    _, _, footage = record(run, tmp_path, {"source": "gap.mkv"})
    assert [frame.ordinal for frame in footage.read(range(39)) if frame.fault] == list(
        range(15, 23)
    )


def test_a_packet_that_gives_no_picture_does_not_end_the_take(run, tmp_path):
    whole = synthetic.write_video(tmp_path / "whole.mkv", pictures(70), 25, "mjpeg")
    with av.open(str(whole)) as source, av.open(str(tmp_path / "bad.mkv"), "w") as bad:
        stream = bad.add_stream_from_template(source.streams.video[0])
        for index, packet in enumerate(packet for packet in source.demux() if packet.size):
            packet.stream = stream
            if index == 50:
                packet.update(bytes(packet.size))
            bad.mux(packet)
    result, _, footage = record(run, tmp_path, {"source": "bad.mkv"})
    assert result.code == 0 and len(footage) == 69
    assert [number_of(frame.eyes[0]) for frame in footage.read([49, 50])] == [49, 51]


def test_recovery_never_deletes_video_that_it_cannot_read(run, tmp_path):
    _, project, _ = record(run, tmp_path, SMALL_CAMERA, 1)
    path = project.root / project.clips(1)[0].path
    path.write_bytes(bytes(path.stat().st_size))
    project.update_take(1, recording=True)
    assert run("curate", project.root).refused("left as it is") and path.exists()


def test_two_cameras_make_one_stereo_take(run, tmp_path):
    for name in ("l.mp4", "r.mp4"):
        write(tmp_path / name, options=H264, frames=pictures(40))
    result, project, footage = record(run, tmp_path, {"source": "l.mp4", "right": "r.mp4"})
    assert result.code == 0 and [clip.view for clip in project.clips(1)] == [0, 1]
    left, right = map(number_of, next(footage.read([20])).eyes)
    skew_s = project.clips(1)[1].start_s
    assert left == 20 and right == 20 - round(skew_s * 25)


def test_after_kill_9_the_take_is_recovered_with_its_last_frames(launch, run, tmp_path):
    log = tmp_path / "sent.txt"
    app = launch(*capture_arguments(tmp_path, NO_FOG, piped("--log", log)))
    wait_until(lambda: log.exists() and len(log.read_text().splitlines()) > 50, 60)
    assert "still being recorded" in run("curate", tmp_path / "project").out
    last_sent = int(log.read_text().split()[-2])
    kill_app(app)
    assert "recovered after a crash" in run("curate", tmp_path / "project").out
    project = Project(tmp_path / "project")
    footage = TakePictures(project, project.take(1)).footage
    assert number_of(next(footage.read([len(footage) - 1])).eyes[0]) >= last_sent - 10
    assert [event.level for event in project.journal(1) if event.subject == "fog"] == [1]


@pytest.mark.skipif(os.name == "nt", reason="It needs GStreamer's server.")
def test_rtsp_records_from_a_real_server_and_its_password_is_never_stored(run, tmp_path):
    script = Path(__file__).parents[2] / "helpers/rtsp_server.py"
    with subprocess.Popen(
        ["/usr/bin/python3", script], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address = f"rtsp://admin:s3cr3t#/?%@@127.0.0.1:{int(server.stdout.readline())}/cam"
            result, project, footage = record(run, tmp_path, {"source": address}, 2)
        finally:
            server.kill()
    assert (
        result.code == 0
        and len(footage) > 30
        and not any(frame.fault for frame in footage.read(range(30)))
    )
    refusal = run("capture", project.root, "--scene", "again")
    assert refusal.code == 1 and "rtsp://***@127.0.0.1" in refusal.err
    assert b"s3cr3t" not in stored_bytes(project) + (result.out + result.err + refusal.err).encode()


@pytest.mark.parametrize(
    "address",
    [
        "rtsp://u:pa@ss/w0rd@host/a",
        "http://host/a?user=u&password=w0rd",
        "rtsp://host/user=u_password=w0rd",
        "rtsp://me@lab.org:my w0rd@host/a",
        "admin:w0rd@host/a",
        "rtsp:/admin:w0rd@host",
        "srt://host?passphrase=w0rd",
        "http://host:88/video.cgi?user=admin&pwd=P@w0rd",
        "rtsp://my.host/live?password=my@w0rd",
        "rtsp://u:w0rd@host/live?token=my@w0rd",
        "rtsp://u:a@b.c/w0rd@host/a",
    ],
)
def test_passwords_are_hidden_wherever_cameras_put_them(address):
    for hidden in (redact(address), without_secrets(address)):
        assert "w0rd" not in hidden and "host" in hidden


def test_a_nearly_full_disk_ends_the_take_and_a_full_one_refuses_it(run, tmp_path, monkeypatch):
    free = iter([10**10] * 5 + [10**8] * 99)
    monkeypatch.setattr("shutil.disk_usage", lambda path: namedtuple("Usage", "free")(next(free)))
    result, _, footage = record(run, tmp_path, SMALL_CAMERA)
    assert result.code == 1 and "disk is nearly full" in result.out and 2 < footage.times[-1] < 5
    assert run("capture", tmp_path / "project", "--scene", "x").refused("600 MB")


def test_a_camera_is_found_by_identity_after_the_order_changes(monkeypatch):
    def plugged(*names):
        listed = [
            discovery.Device(name, "Webcam", f"/dev/video{at}") for at, name in enumerate(names)
        ]
        monkeypatch.setattr(discovery, "cameras", lambda: listed)

    plugged("usb-a", "usb-b")
    assert discovery.find_camera("usb-b")[1].address == "/dev/video1"
    plugged("usb-b", "usb-a")
    assert discovery.find_camera("usb-b")[1].address == "/dev/video0"
    for name, cause in (("Webcam", "2 cameras"), ("usb-c", "no camera")):
        with pytest.raises(CameraError, match=cause):
            discovery.find_camera(name)


def test_controls_are_locked_where_they_settled_and_read_back(monkeypatch):
    values = {cv2.CAP_PROP_AUTO_EXPOSURE: 3, cv2.CAP_PROP_EXPOSURE: 156, cv2.CAP_PROP_AUTO_WB: 1}

    def set_control(control, value):
        if control != cv2.CAP_PROP_AUTO_WB:  # This camera accepts that one and ignores it.
            values[control] = value
        return control != cv2.CAP_PROP_AUTOFOCUS

    camera = mock.Mock(get=lambda control: values.get(control, -1), set=set_control)
    camera.read.return_value = True, None
    monkeypatch.setattr(controls, "this_system", V4l2)
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: camera)
    monkeypatch.setattr(discovery, "cameras", lambda: [discovery.Device("cam", "", "/dev/video0")])
    found = controls.lock_controls("cam")
    assert (
        found["exposure"] == {"locked": True, "value": 156}
        and values[cv2.CAP_PROP_AUTO_EXPOSURE] == 1
    )
    assert not found["white balance"]["locked"] and not found["focus"]["locked"]
