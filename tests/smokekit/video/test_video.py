"""A frame's number means one picture, however it is reached."""

import subprocess

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from smokekit.video.errors import FrameMissingError, VideoError
from smokekit.video.footage import Clip, Footage
from smokekit.video.listing import natural_order
from smokekit.video.pictures.folder import clip_files, probe_pictures
from smokekit.video.pictures.header import read_header
from smokekit.video.pictures.reading import read_picture
from smokekit.video.probe import probe_video
from smokekit.video.stereo import Layout
from smokekit.video.table import FrameTable, Wanted
from tests.helpers.numbered import decode_in_order, number_of
from tests.helpers.videos import COUNT, H264, pictures, write

KINDS = {
    "b-frames.mp4": ("libx264", H264),
    "variable-rate.mkv": ("libx264", H264),
    "variable-rate.mp4": ("libx264", H264),
    "open-gop.mp4": ("libx264", {"x264-params": "keyint=12:bframes=3:b-adapt=0:open-gop=1"}),
    "late-start.ts": ("libx264", H264),
    "no-timestamps.h264": ("libx264", H264),
    "b-frames.avi": ("libx264", H264),
    "hevc.mp4": ("libx265", {"x265-params": "keyint=12:log-level=none"}),
    "mpeg2.mpg": ("mpeg2video", {"bf": "2", "g": "12"}),
    "uncompressed.avi": ("rawvideo", {}),
}


def folder_clip(folder):
    probe = probe_pictures([(path, read_header(path)) for path in clip_files(folder)], 1)
    return Clip(folder, probe.table, format=probe.format)


def footage(path):
    return Footage([[Clip(path, probe_video(path).table)]])


@pytest.fixture(scope="module", params=KINDS)
def made(request, tmp_path_factory):
    path = write(tmp_path_factory.mktemp("made") / request.param, *KINDS[request.param])
    return footage(path), decode_in_order(path)


@given(wanted=st.sets(st.integers(0, COUNT - 1), min_size=1, max_size=6))
def test_seeking_gives_the_pictures_of_reading_in_order(made, wanted):
    source, in_order = made
    assert len(source) == COUNT and source.times[0] == 0
    for frame, ordinal in zip(source.read(wanted), sorted(wanted), strict=True):
        assert number_of(frame.eyes[0]) == frame.ordinal == ordinal
        assert np.array_equal(frame.eyes[0], in_order[ordinal]) and not frame.fault


@given(wanted=st.sets(st.builds(Wanted, st.integers(0, COUNT - 1), st.sampled_from([0, 32]))))
def test_whole_and_thinned_frames_are_the_same_read_together_as_apart(made, wanted):
    source, _ = made
    apart = {
        (frame.ordinal, width): frame.eyes
        for width in (0, 32)
        for frame in source.read([at for at, its in wanted if its == width], width)
    }
    for its, frame in zip(sorted(wanted), source.read_each(wanted), strict=True):
        assert frame.ordinal == its.ordinal and np.array_equal(frame.eyes, apart[its])


def test_times_follow_a_variable_rate(tmp_path):
    gaps = np.random.default_rng(2).integers(1, 9, COUNT)
    times = footage(write(tmp_path / "variable-rate.mp4")).times
    assert np.allclose(np.diff(times), gaps[1:] / 25)


def test_packets_before_the_first_keyframe_are_not_frames(tmp_path):
    whole = write(tmp_path / "whole.ts").read_bytes()
    (cut := tmp_path / "cut.ts").write_bytes(whole[188 * (len(whole) // 188 // 3) :])
    source = footage(cut)
    numbers = [number_of(frame.eyes[0]) for frame in source.read(range(len(source)))]
    assert numbers == list(range(COUNT - len(source), COUNT)) and numbers[0] % 12 == 0


@pytest.mark.parametrize(("name", "muxing"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", {})])
def test_a_video_cut_short_gives_what_it_holds(tmp_path, name, muxing):
    path = write(tmp_path / name, **muxing)
    assert not probe_video(path).cut_short
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    probe = probe_video(path)
    assert probe.cut_short and 20 < len(probe.table) < COUNT
    assert number_of(next(footage(path).read([17])).eyes[0]) == 17


def test_a_table_that_does_not_fit_the_file_is_an_error_not_another_picture(tmp_path):
    path = write(tmp_path / "a.mp4")
    rows = probe_video(path).table.rows
    wrong = FrameTable.of(rows["pts"] + 1, rows["time_s"], rows["key"])
    with pytest.raises(FrameMissingError, match="frame 30"):
        next(Footage([[Clip(path, wrong)]]).read([30]))


@pytest.mark.parametrize(
    ("degrees", "mirrored"), [(90, False), (180, False), (270, False), (0, True), (90, True)]
)
def test_pictures_are_upright_as_ffmpeg_shows_them(tmp_path, degrees, mirrored):
    path = write(
        tmp_path / "a.mov",
        frames=pictures(3),
        prepare=lambda stream: stream.set_display_rotation(degrees, hflip=mirrored),
    )
    stored = decode_in_order(path)[1]
    expected = np.rot90(stored, degrees // 90)
    assert np.array_equal(
        next(footage(path).read([1])).eyes[0], expected[:, ::-1] if mirrored else expected
    )


@pytest.mark.parametrize(
    ("space", "span", "flags"),
    [
        ("bt709", "tv", "0"),
        ("bt709", "pc", "0"),
        ("smpte170m", "tv", "0"),
        ("bt709", "tv", "+ildct+ilme"),
    ],
)
def test_colours_match_ffmpeg(tmp_path, space, span, flags):
    source = [
        "-f",
        "lavfi",
        "-i",
        "smptebars=s=320x240:d=0.2",
        "-colorspace",
        space,
        "-color_range",
        span,
        "-flags",
        flags,
    ]
    subprocess.run(["ffmpeg", "-v", "error", *source, tmp_path / "a.mp4"], check=True)
    subprocess.run(
        ["ffmpeg", "-v", "error", "-i", tmp_path / "a.mp4", "-frames", "1", tmp_path / "a.png"],
        check=True,
    )
    ours = next(footage(tmp_path / "a.mp4").read([0])).eyes[0]
    assert cv2.absdiff(ours, read_picture(tmp_path / "a.png")).mean() < 1


def test_frames_from_a_stream_error_to_the_next_keyframe_are_faulty(tmp_path):
    path = write(tmp_path / "a.mp4")
    source = Footage([[Clip(path, probe_video(path).table)]], errors_s=[15.5 / 25])
    assert [frame.ordinal for frame in source.read(range(COUNT)) if frame.fault] == list(
        range(16, 24)
    )


@pytest.mark.parametrize("layout", [Layout.SIDE_BY_SIDE, Layout.TOP_BOTTOM, Layout.INTERLEAVED])
@pytest.mark.parametrize("swap", [False, True])
def test_eyes_are_split_from_one_picture(tmp_path, layout, swap):
    left, right = pictures(2)
    packed = {
        Layout.SIDE_BY_SIDE: np.hstack([left, right]),
        Layout.TOP_BOTTOM: np.vstack([left, right]),
        Layout.INTERLEAVED: np.stack([left, right], 1).reshape(256, 192, 3),
    }
    cv2.imwrite(str(tmp_path / "0.png"), packed[layout])
    eyes = next(Footage([[folder_clip(tmp_path)]], layout, swap).read([0])).eyes
    assert np.array_equal(eyes, [right, left] if swap else [left, right])


def test_two_cameras_are_matched_by_time_and_not_by_count(tmp_path):
    clip = Clip(path := write(tmp_path / "a.mp4"), probe_video(path).table)
    late = Clip(path, clip.table, start_s=0.21)
    frames = list(Footage([[clip], [late]], Layout.SEPARATE).read([0, 4, 5, 30]))
    assert [bool(frame.fault) for frame in frames] == [True, True, False, False]
    assert "50 ms apart" in frames[1].fault
    assert [number_of(eye) for eye in frames[3].eyes] == [30, 25]


@given(st.sets(st.integers(0, 10**6), min_size=1), st.sampled_from(["", "frame ", "a1-"]))
def test_names_sort_by_the_value_of_their_numbers(tmp_path, values, prefix):
    ordered = natural_order(tmp_path / f"{prefix}{value}.png" for value in values)
    assert [int(path.stem.removeprefix(prefix)) for path in ordered] == sorted(values)


def test_pictures_as_people_save_them_read_alike(tmp_path):
    picture = pictures(1)[0]
    cv2.imwrite(str(tmp_path / "1.PNG"), picture.astype(np.uint16) * 257)
    cv2.imwrite(str(tmp_path / "2.png"), cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA))
    turned = Image.Exif()
    turned[0x0112] = 6
    Image.fromarray(np.rot90(picture[..., ::-1])).save(
        tmp_path / "3.jpg", exif=turned, quality=100, subsampling=0
    )
    (tmp_path / "Thumbs.db").write_bytes(b"x")
    (tmp_path / "._2.png").write_bytes(b"x")
    Image.fromarray(np.rot90(picture[..., ::-1])).save(tmp_path / "4.png", exif=turned)
    cv2.imwrite(str(tmp_path / "5.TIF"), picture[..., 1].astype(np.uint16) * 257)
    *frames, grey = Footage([[folder_clip(tmp_path)]]).read(range(5))
    assert all(cv2.absdiff(frame.eyes[0], picture).mean() < 1 for frame in frames)
    assert (grey.eyes[0] == picture[..., 1:2]).all()


def test_a_picture_past_the_size_limit_is_refused(tmp_path):
    Image.new("L", (9000, 8)).save(tmp_path / "wide.png")
    with pytest.raises(VideoError, match="limit is 8192"):
        read_picture(tmp_path / "wide.png")
