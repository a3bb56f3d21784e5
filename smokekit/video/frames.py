"""Decoded video frames: what their tags say, and turning them into ordinary, upright pictures."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from smokekit.arrays import Field, Picture
from smokekit.video.colour_tags import to_bt709
from smokekit.video.conversion import PRIMARIES, TRANSFERS, Conversion

FIELDS_TAG = "fields"
"""NUT has no place for the order of fields, so a recording holds it as metadata of this name."""

_FIELD_ORDERS = {2: "tff", 3: "bff", 4: "tff", 5: "bff"}
_NEARLY_SQUARE = 0.002


def field_order(stream: av.VideoStream) -> str:
    """Return `tff` or `bff` if a stream's header says that it is interlaced."""
    tagged = stream.metadata.get(FIELDS_TAG, "")
    return (
        tagged
        if tagged in ("tff", "bff")
        else _FIELD_ORDERS.get(stream.codec_context.field_order, "")
    )


def conversion_of(stream: av.VideoStream | None, frames: Sequence[av.VideoFrame]) -> Conversion:
    """Read the tags of a stream and of its first frames."""
    first, aspect, fields = frames[0], 1.0, ""
    if stream:
        aspect = float(stream.sample_aspect_ratio or 1)
        fields = field_order(stream)
    if any(frame.interlaced_frame for frame in frames):
        fields = "auto"
    bits = max(8, *(component.bits for component in first.format.components))
    return Conversion(
        transfer=first.color_trc if first.color_trc in TRANSFERS else 0,
        primaries=first.color_primaries if first.color_primaries in PRIMARIES else 0,
        stored_bits=bits,
        used_bits=bits,
        pixel_aspect=1.0 if abs(aspect - 1) < _NEARLY_SQUARE else aspect,
        fields=fields,
    )


def may_have_spare_bits(frame: av.VideoFrame) -> bool:
    """Whether a frame has 16 bits of grey or RGB, of which a camera may use only the low ones."""
    plain = frame.format.is_rgb or len(frame.format.components) == 1
    return plain and frame.format.components[0].bits == 16


def deep_pixels(frame: av.VideoFrame, converter: VideoReformatter, step: int = 1) -> Field:
    """Return 16-bit RGB, of one row and column in `step`."""
    size = frame.width // step, max(1, frame.height // step)
    how = "POINT" if step > 1 else None
    return converter.reformat(frame, *size, "rgb48le", interpolation=how, threads=1).to_ndarray()


def first_field(
    before: av.VideoFrame, frame: av.VideoFrame, after: av.VideoFrame, fields: str
) -> av.VideoFrame:
    """Return the moment of a frame's first field. Where nothing moves, both fields give detail."""
    graph = av.filter.Graph()
    source = graph.add_buffer(
        width=frame.width, height=frame.height, format=frame.format, time_base=Fraction(1)
    )
    deinterlacer = graph.add("bwdif", f"mode=send_frame:parity={fields}:deint=all")
    graph.link_nodes(source, deinterlacer, graph.add("buffersink")).configure()
    for neighbour in (before, frame, after):
        alike = (neighbour.width, neighbour.height, neighbour.format.name) == (
            frame.width,
            frame.height,
            frame.format.name,
        )
        graph.push(neighbour if alike else frame)
    graph.push(None)
    graph.vpull()
    return graph.vpull()


class FrameConverter:
    """Applies a conversion, apart from its `fields`. For one thread at a time."""

    def __init__(self, conversion: Conversion) -> None:
        self._conversion = conversion
        # Each is slow to change from one size to another.
        self._to_deep = defaultdict[int, VideoReformatter](VideoReformatter)
        self._to_bgr = defaultdict[int, VideoReformatter](VideoReformatter)

    def picture(self, frame: av.VideoFrame, width: int = 0) -> Picture:
        """Return a frame upright, in BGR. With `width`, take only about that many columns."""
        conversion, display = self._conversion, frame.side_data.get("DISPLAYMATRIX")
        columns, rows = conversion.square_width(frame.width), frame.height
        step = max(1, columns // width) if width else 1
        spare_bits = conversion.stored_bits - conversion.used_bits
        if conversion.transfer or conversion.primaries or spare_bits:
            deep = deep_pixels(frame, self._to_deep[step], min(step, frame.width))
            if spare_bits:
                deep = np.minimum(deep, 0xFFFF >> spare_bits) << spare_bits
            if conversion.transfer or conversion.primaries:
                bgr = to_bt709(deep, conversion.transfer, conversion.primaries)
            else:
                bgr = (deep[..., ::-1] >> 8).astype(np.uint8)
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(bgr), "bgr24")
        how = "POINT" if step > 1 else "LANCZOS" if columns != frame.width else None
        picture: Picture = (
            self._to_bgr[step]
            .reformat(
                frame, columns // step, max(1, rows // step), "bgr24", interpolation=how, threads=1
            )
            .to_ndarray()
        )
        if display is not None:
            (a, b, _), (c, d, _), _ = np.frombuffer(bytes(display), np.int32).reshape(3, 3).tolist()
            if abs(b) > abs(a):
                picture, a, d = picture.transpose(1, 0, 2), c, b
            picture = picture[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
        return np.ascontiguousarray(picture)
