"""Why footage cannot be read."""

from smokekit.errors import SmokepairError

MAX_SIDE_PX = 8192


class VideoError(SmokepairError):
    """A file cannot be read as video, or as a picture."""


class NotFootageError(VideoError):
    """FFmpeg finds no video in a file."""


class FrameMissingError(VideoError):
    """A file does not give the picture that its frame table lists."""


def check_size(path: object, size: tuple[int, int]) -> None:
    """Refuse pictures past the size limit."""
    if max(size) > MAX_SIDE_PX:
        raise VideoError(
            f"{path} is {size[0]}×{size[1]}, and the limit is {MAX_SIDE_PX} pixels a side."
        )
