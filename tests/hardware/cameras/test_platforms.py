"""Windows, macOS and network cameras, through stand-ins that act as their sources say."""

import socket
import threading
import time
from contextlib import closing, suppress
from fractions import Fraction
from itertools import count, pairwise
from pathlib import Path
from unittest import mock

import av
import cv2
import numpy as np
import pytest
import serial

from curate.export.files.destination import staged
from hardware.cameras import controls, discovery, kinds, systems
from hardware.cameras.stream import StreamCamera
from hardware.drivers.registry import make_drivers
from hardware.rig import CameraConfig, OutputConfig
from smokekit.errors import SmokepairError
from smokekit.video.container import open_video
from smokekit.video.conversion import Conversion
from smokekit.video.frames import FrameConverter
from smokekit.video.writer import CameraFrame, ClipWriter, Encoding
from tests.helpers import synthetic_takes as synthetic
from tests.helpers.numbered import number_of
from tests.helpers.videos import pictures


@pytest.fixture
def on(monkeypatch):
    def on(system):
        for module in (kinds, controls):
            monkeypatch.setattr(module, "this_system", system)
        monkeypatch.setattr(discovery, "cameras", lambda: [discovery.Device("cam", "Webcam", "0")])

    return on


def open_camera(**config):
    (kind,) = kinds.camera_kinds(CameraConfig(**config))
    return closing(StreamCamera(kind, lambda program: None))


def test_a_mac_camera_that_is_often_not_ready_and_states_no_rate_records(on, monkeypatch, tmp_path):
    on(systems.AvFoundation)
    container = av.open(synthetic.write_video(tmp_path / "a.mkv", pictures(9), 30, "mjpeg"))
    stream = mock.Mock(wraps=container.streams.video[0], width=64, height=64, guessed_rate=10**6)
    stream.configure_mock(average_rate=None, time_base=Fraction(1, 1000))
    stream.codec_context = container.streams.video[0].codec_context
    waiting = [packet for packet in container.demux() if packet.size]

    asked = count()

    def demux(_):
        if next(asked) % 12 == 0:
            yield waiting.pop(0)
        raise av.error.BlockingIOError(35, "Resource temporarily unavailable")

    device = mock.MagicMock(demux=demux)
    device.__enter__.return_value, device.streams.video = device, [stream]
    device.format.name = "avfoundation"
    monkeypatch.setattr(av, "open", lambda *_, **__: device)
    with open_camera(source="cam") as camera, container:
        assert camera.facts["fps"] == 30 and len({camera.read().time_s for _ in range(9)}) == 9


@pytest.mark.parametrize("system", [systems.DirectShow, systems.AvFoundation])
def test_a_size_is_tried_at_usual_rates_and_a_codec_is_no_pixel_format(on, monkeypatch, system):
    on(system)
    tried = []

    def refuse(url, mode, format, options):
        tried.append(options)
        raise av.error.OSError(5, "Input/output error")

    monkeypatch.setattr(av, "open", refuse)
    with pytest.raises(SmokepairError, match=r"(?i)privacy"):
        open_camera(source="cam", size=(1920, 1080), format="h264")
    assert [attempt.get("framerate") for attempt in tried[:2]] == ["30", "25"]
    assert all(
        attempt["video_size"] == "1920x1080" and "pixel_format" not in attempt for attempt in tried
    )


@pytest.mark.parametrize(
    "temperature", [cv2.CAP_PROP_WB_TEMPERATURE, cv2.CAP_PROP_WHITE_BALANCE_BLUE_U]
)
def test_a_windows_camera_locks_at_the_values_that_it_settled_on(on, monkeypatch, temperature):
    on(systems.DirectShow)
    values = {cv2.CAP_PROP_EXPOSURE: 0, cv2.CAP_PROP_FOCUS: 30, temperature: 0}
    values |= {cv2.CAP_PROP_AUTOFOCUS: 1, cv2.CAP_PROP_AUTO_WB: 1}

    def read():
        values.update({cv2.CAP_PROP_EXPOSURE: -6, temperature: 3200})
        return True, None

    def set_control(control, value):
        if control == cv2.CAP_PROP_AUTO_WB:
            values[temperature] = 4600
        if control in values:
            values[control] = 2 if control == cv2.CAP_PROP_AUTOFOCUS else value
        return control in values or control == cv2.CAP_PROP_AUTO_EXPOSURE

    camera = mock.Mock(get=lambda control: values.get(control, -1), set=set_control, read=read)
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: camera)
    assert list(controls.lock_controls("cam").values()) == [
        {"locked": True, "value": value} for value in (-6, 3200, 30)
    ]


@pytest.mark.parametrize(
    ("layout", "colour_range"),
    [("yuyv422", "JPEG"), ("nv12", "MPEG"), ("yuvj420p", "JPEG"), ("gray", "JPEG")],
)
def test_a_raw_camera_is_stored_with_its_range_and_matrix(tmp_path, layout, colour_range):
    colours = np.uint8([[[0, 0, 0], [8, 8, 8], [250, 250, 250], [0, 255, 0], [40, 40, 200]]])
    picture = cv2.resize(colours, (160, 32), interpolation=cv2.INTER_NEAREST)
    frame = av.VideoFrame.from_ndarray(picture, format="bgr24").reformat(
        format=layout, dst_colorspace="ITU709", dst_color_range=colour_range
    )
    preview = FrameConverter(Conversion()).picture(frame)
    writer = ClipWriter(tmp_path / "a.nut", Encoding("", 0, 0), CameraFrame(5.0, frame))
    writer.write(CameraFrame(5.0, frame))
    writer.close()
    container, stream = open_video(tmp_path / "a.nut")
    with container:
        stored = FrameConverter(Conversion()).picture(next(container.decode(stream)))
    assert cv2.absdiff(stored, preview)[16, 16::32].max() <= 2
    assert layout == "gray" or cv2.absdiff(stored, picture)[16, 16::32].max() <= 4


def test_h265_that_is_joined_long_before_a_keyframe_is_waited_for(tmp_path):
    options = {"x265-params": "keyint=40:scenecut=0:bframes=0:open-gop=0:log-level=none"}
    path = synthetic.write_video(tmp_path / "a.ts", pictures(70), 25, "libx265", **options)
    with av.open(path) as container:
        starts = [packet.pos for packet in container.demux(video=0) if packet.size]
    data = path.read_bytes()

    def serve():
        with server.accept()[0] as client, suppress(OSError):
            client.sendall(data[: starts[0]])
            for start, end in pairwise(starts[2:]):
                client.sendall(data[start:end])
                time.sleep(0.04)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, daemon=True).start()
        with open_camera(source=f"tcp://127.0.0.1:{server.getsockname()[1]}") as camera:
            assert camera.facts["size"] == pictures(1)[0].shape[1::-1]
            key = next(shot for shot in iter(camera.read, None) if shot.is_key)
            assert abs(time.perf_counter() - key.time_s) < 1
            frames = [*key.data.decode(), *camera.source.decode(None)]
            assert number_of(frames[0].to_ndarray(format="bgr24")) == 40


def test_a_pulled_adapter_is_noticed_where_setting_its_lines_fails_in_silence():
    (driver,) = make_drivers({"fog": OutputConfig(driver="dtr", port="COM4")})
    driver.port = mock.Mock()
    gone = serial.SerialException("ClearCommError failed")
    type(driver.port).in_waiting = mock.PropertyMock(side_effect=gone)
    with pytest.raises(OSError, match="ClearCommError"):
        driver.send({"fog": 0})


@pytest.mark.parametrize("refusals", [3, 1000])
def test_finished_work_outlasts_a_virus_scanner(tmp_path, monkeypatch, refusals):
    replace, refused = Path.replace, iter(range(refusals))

    def held(source, target):
        if next(refused, None) is not None:
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", held)
    monkeypatch.setattr("smokekit.staging.RENAME_PATIENCE_S", 1)
    with suppress(SmokepairError), staged(tmp_path / "out") as folder:
        (folder / "pair.png").write_text("work")
    (saved,) = tmp_path.glob("out*/pair.png")
    assert saved.read_text() == "work" and (saved.parent.name == "out") == (refusals == 3)


def test_devices_are_listed_by_what_they_are_called():
    found = [
        discovery.Device(r"@device_pnp_\\?\usb#vid_046d", "HD Pro Webcam C920", ""),
        discovery.Device("COM4", "USB Serial Port (COM4)", ""),
        discovery.Device("/dev/ttyUSB0", "DMX USB PRO", ""),
    ]
    assert [device.label for device in found] == [
        "HD Pro Webcam C920",
        "USB Serial Port (COM4)",
        "DMX USB PRO (/dev/ttyUSB0)",
    ]
