"""One take, saved in every way that equipment does, exports the same pictures."""

import json
import re
import sqlite3
from contextlib import closing
from functools import partial

import cv2
import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import ExifTags, Image
from pydicom import uid

from curate.labels.masks import Labeller
from curate.project.frames import list_frames
from curate.project.labels import Label, load_labels, store_labels
from curate.project.records import FrameId
from curate.review.review import Review
from smokekit.log import log_file
from smokekit.video.pictures.maps import encode
from tests.helpers.awkward import PATIENT, ffmpeg, jpegs, plain_pictures, write_dicom
from tests.helpers.exports import exported

FINE = "-crf", 8, "-pix_fmt", "yuv420p"
FROM_709 = "zscale=tin=bt709:pin=bt709:min=gbr:rin=pc:npl=203:r=tv"


def video(name, *options, rate=1):
    return lambda folder, pictures: ffmpeg(folder / name, pictures, *options, rate=rate)


def tagged(transfer, primaries):
    matrix = "bt2020nc" if primaries == "bt2020" else "bt709"
    convert = f"format=gbrp,{FROM_709}:t={transfer}:p={primaries}:m={matrix},format=yuv420p10le"
    tags = "-color_trc", transfer, "-color_primaries", primaries, "-colorspace", matrix
    return video("a.mov", "-vf", convert, *tags, "-crf", 8)


def interlaced(name, order, *options):
    """Give every first field a picture, and every second field the next picture."""

    def write(folder, pictures):
        woven, second = np.array(pictures), int(order == "tff")
        woven[:-1, second::2] = woven[1:, second::2]
        flags = "-vf", f"setfield={order}", "-top", second
        return ffmpeg(folder / name, woven, *flags, *options)

    return write


def deep(bits):
    return lambda picture: np.rint(picture * ((2**bits - 1) / 255)).astype(np.uint16)


def stills(suffix, save, change=lambda picture: picture):
    def write(folder, pictures):
        (folder / "frames").mkdir()
        for at, picture in enumerate(pictures):
            save(
                folder / f"frames/é {at}{suffix}", np.ascontiguousarray(change(picture)[..., ::-1])
            )
        return folder / "frames"

    return write


def by_opencv(path, rgb):
    path.write_bytes(cv2.imencode(path.suffix or ".png", rgb[..., ::-1])[1].tobytes())


def in_adobe_rgb(embedded):
    def save(path, rgb):
        profile, exif = imagecodecs.cms_profile("adobergb"), Image.Exif()
        wide = imagecodecs.cms_transform(
            rgb, imagecodecs.cms_profile("srgb"), profile, colorspace="rgb", outcolorspace="rgb"
        )
        exif[ExifTags.IFD.Exif] = {ExifTags.IFD.Interop: {1: "R03"}}
        marks = {"icc_profile": profile} if embedded else {"exif": exif}
        Image.fromarray(wide).save(path, quality=98, subsampling=0, **marks)

    return save


def as_heic(path, rgb):
    mode = "RGB" if rgb.dtype == np.uint8 else "RGB;16"
    pillow_heif.from_bytes(mode, rgb.shape[1::-1], rgb.tobytes()).save(path, quality=90)


def stacks(parts, change=lambda picture: picture, **options):
    def write(folder, pictures):
        (folder / "stacks").mkdir()
        for at, part in enumerate(np.array_split([change(p)[..., ::-1] for p in pictures], parts)):
            planar = options.get("planarconfig")
            pages = np.moveaxis(part, -1, 1) if planar else part
            tifffile.imwrite(folder / f"stacks/{at}.tif", pages, photometric="rgb", **options)
        return folder / ("stacks" if parts > 1 else "stacks/0.tif")

    return write


def dicom_video(name, inner, parts=1):
    def write(folder, pictures):
        stream = ffmpeg(
            folder / inner, pictures, *FINE, "-metadata", f"title={PATIENT}"
        ).read_bytes()
        size = 2 * (len(stream) // parts // 2 + 1)
        fragments = [stream[at : at + size] for at in range(0, len(stream), size)]
        return write_dicom(
            folder / name, uid.MPEG4HP41F if parts > 1 else uid.MPEG4HP41, pictures, fragments
        )

    return write


def lossless_dicom(syntax, compress):
    def write(folder, pictures):
        frames = [bytes(compress(picture[..., ::-1].copy())) for picture in pictures]
        return write_dicom(
            folder / "a.dcm", syntax, pictures, frames, PhotometricInterpretation="RGB"
        )

    return write


def with_hot_pixel(picture):
    samples = deep(12)(picture)
    samples[5, 5] = 0xFFFF
    return samples


X264 = "-c:v", "libx264", *FINE
KINDS = {
    "HLG": (tagged("arib-std-b67", "bt2020"), "HLG"),
    "PQ": (tagged("smpte2084", "bt2020"), "PQ"),
    "Display P3": (tagged("bt709", "smpte432"), "P3"),
    "wide pixels": (video("a.mp4", "-vf", "scale=144:108,setsar=4/3", *FINE), "square"),
    "narrow pixels": (video("a.mkv", "-vf", "scale=216:108,setsar=8/9", *FINE), "square"),
    "top field first": (interlaced("a.mp4", "tff", *X264, "-flags", "+ildct"), "interlaced"),
    "bottom field first": (
        interlaced("a.mov", "bff", "-c:v", "rawvideo", "-pix_fmt", "uyvy422"),
        "interlaced",
    ),
    "10 bits in a video of 16": (
        lambda folder, pictures: ffmpeg(
            folder / "a.mkv", [*map(deep(10), pictures)], "-c:v", "ffv1", "-pix_fmt", "gbrp16le"
        ),
        "10 bits, stored in 16",
    ),
    "10-bit PNG": (stills(".png", by_opencv, deep(10)), "10 bits, stored in 16"),
    "12-bit TIFF": (stills(".tiff", by_opencv, deep(12)), "12 bits, stored in 16"),
    "14-bit PPM": (stills(".ppm", by_opencv, deep(14)), "14 bits, stored in 16"),
    "pictures with no suffix": (stills("", by_opencv), ""),
    "Adobe RGB": (stills(".JPG", in_adobe_rgb(True)), "profile"),
    "Adobe RGB by EXIF": (stills(".JPG", in_adobe_rgb(False)), "profile"),
    "HEIC": (stills(".HEIC", as_heic), ""),
    "10-bit HEIC": (stills(".heic", as_heic, deep(16)), "10 bits"),
    "one stack": (stacks(1, compression="lzw"), ""),
    "three stacks of 12 bits": (
        stacks(3, deep(12), planarconfig="separate", bigtiff=True),
        "12 bits",
    ),
    "MP4 in DICOM": (dicom_video("a.dcm", "a.mp4"), ""),
    "a transport stream in DICOM": (dicom_video("IM0001", "a.m2ts", 3), ""),
    "JPEG frames in DICOM": (
        lambda folder, pictures: write_dicom(
            folder / "1.2.840.7", uid.JPEGBaseline8Bit, pictures, jpegs(pictures)
        ),
        "",
    ),
    "12 bits in DICOM": (
        lambda folder, pictures: write_dicom(
            folder / "a.dcm", uid.ExplicitVRLittleEndian, [*map(deep(12), pictures)], BitsStored=12
        ),
        "12 bits",
    ),
    "lossless JPEG in DICOM": (
        lossless_dicom(
            uid.JPEGLosslessSV1,
            partial(imagecodecs.jpeg8_encode, lossless=True, colorspace="RGB", outcolorspace="RGB"),
        ),
        "",
    ),
    "JPEG-LS in DICOM": (lossless_dicom(uid.JPEGLSLossless, imagecodecs.jpegls_encode), ""),
    "deflated DICOM": (
        lambda folder, pictures: write_dicom(
            folder / "a.dcm", uid.DeflatedExplicitVRLittleEndian, pictures
        ),
        "",
    ),
    "12 bits with a hot pixel": (stills(".tif", by_opencv, with_hot_pixel), "12 bits"),
    "an ImageJ stack": (stacks(1, imagej=True), ""),
    "a bare stream": (video("a.264", "-f", "h264", *FINE), ""),
}


@pytest.fixture(scope="module")
def plain():
    return plain_pictures()


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_exports_the_plain_pictures(run, project, tmp_path, plain, kind):
    write, conversion = KINDS[kind]
    said = run("import", project.root, write(tmp_path, plain), "--scene", "room")
    assert said.code == 0 and "cut short" not in said.out and "Left out" not in said.out
    assert list_frames(project)[0].ordinal == 0 and run("check", project.root).code == 0
    out = tmp_path / "out"
    assert run("export", project.root, out).code == 0
    rows = exported(out)
    assert len(rows) >= 2
    for row in rows:
        assert cv2.absdiff(row["smoky"], plain[row["frame"]]).mean() < 4
        assert cv2.absdiff(row["clean"], plain[row["reference_frame"]]).mean() < 4
        error = row["smoky"].astype(int) - plain[row["frame"]]
        assert abs(error[::2].mean() - error[1::2].mean()) < 2
    (steps,) = (
        take["conversion"]
        for take in json.loads((out / "dataset.json").read_text())["takes"].values()
    )
    assert bool(steps) == bool(conversion)
    for words in (said.out, " ".join(steps), (out / "README.md").read_text("utf-8")):
        assert conversion in words
    assert ("still holds" in said.out) == ("DICOM" in kind)
    for path in (project.index.path, log_file(), *out.rglob("*.*")):
        assert not (path.is_file() and b"Invented" in path.read_bytes())


def test_a_dark_reference_and_bright_smoke_get_the_same_depth(run, project, tmp_path, plain):
    pictures = [plain[0] // 5] * 2 + [plain[0] // 8 + 100]
    parts = []
    for at, part in enumerate((pictures[:2], pictures[2:] * 2)):
        (tmp_path / str(at)).mkdir()
        parts.append(stills(".tif", by_opencv, deep(12))(tmp_path / str(at), part))
    assert "12 bits" in run("import", project.root, *parts, "--join").out
    assert np.array_equal(Labeller(project, FrameId(1, 0)).picture, pictures[0])
    said = run("density", parts[1] / "é 0.tif", "--reference", parts[0] / "é 0.tif", "--json")
    assert 0.3 < said.lines[0]["density"] < 0.6


def test_a_take_that_was_stored_unconverted_keeps_its_decisions_and_labels(
    run, project, tmp_path, plain
):
    run("import", project.root, KINDS["wide pixels"][0](tmp_path, plain))
    review = Review(project, project.take(1))
    review.drop([4])
    review.mark_reviewed()
    mask = np.zeros((108, 144), np.uint8)
    mask[:, :72] = 255
    facts = {"made_by": "brush", "points": [[35.5, 50, True]]}
    store_labels(project, [Label(FrameId(1, 0), 0, "mask", "tip", facts, encode(mask))])
    before = list_frames(project)
    with closing(sqlite3.connect(project.index.path)) as index:
        index.executescript(
            "UPDATE clips SET format = NULL; UPDATE takes SET selected_with = 'old'"
        )
    out = tmp_path / "out"
    assert run("export", project.root, out).code == 0
    row = exported(out)[0]
    assert list_frames(project) == before and row["smoky"].shape == plain[0].shape
    stretched = cv2.imread(str(out / "train" / row["mask1_file"]), 0)
    assert stretched[:, :96].all() and not stretched[:, 96:].any()
    assert load_labels(project)[0].facts["points"] == [[47.5, 50, True]]


@pytest.mark.parametrize(
    ("pages", "options", "cause"),
    [
        (np.zeros((3, 20, 30), np.float32), {"photometric": "minisblack"}, "floating-point"),
        (
            np.zeros((3, 2, 20, 30), np.uint8),
            {"imagej": True, "metadata": {"axes": "TCYX"}},
            "channel",
        ),
        (
            np.zeros((5, 20, 30), np.uint8),
            {"imagej": True, "truncate": True, "metadata": {"axes": "TYX"}},
            "only some",
        ),
    ],
)
def test_a_stack_that_cannot_be_read_whole_is_refused(run, tmp_path, pages, options, cause):
    tifffile.imwrite(tmp_path / "a.tif", pages, **options)
    assert run("import", tmp_path / "lab", tmp_path / "a.tif").refused("a.tif", cause)
    assert not (tmp_path / "lab").exists()


def test_a_stack_that_was_cut_off_is_refused_and_one_heic_is_no_video(run, tmp_path, plain):
    with tifffile.TiffWriter(stack := tmp_path / "a.tif") as file:
        for picture in plain:
            file.write(picture, metadata=None)
    stack.write_bytes(stack.read_bytes()[: stack.stat().st_size // 2 - 5000])
    assert run("import", tmp_path / "lab", stack).refused("a.tif", "cut short")
    as_heic(tmp_path / "a.heic", plain[0])
    assert run("import", tmp_path / "lab", tmp_path / "a.heic").refused("single picture")


def test_no_error_repeats_a_dicom_header(run, tmp_path, plain):
    path = write_dicom(tmp_path / "a.dcm", uid.MPEG4HP41, plain, [bytes(500)])
    unknown = write_dicom(tmp_path / "b.dcm", uid.JPEG2000MC, plain, [bytes(50)] * len(plain))
    assert run("import", tmp_path / "lab", unknown).refused("b.dcm", "not supported")
    whole = path.read_bytes()
    for length in (len(whole), whole.index(b"Invented") + 8, 200):
        path.write_bytes(whole[:length])
        said = run("import", tmp_path / "lab", path)
        assert said.refused("a.dcm") and not re.search("Roe|Invented", said.err)
