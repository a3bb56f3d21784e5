"""ICC colour profiles, through Pillow's Little CMS."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms

from smokekit.arrays import Picture

_SAME_LEVELS = 3  # The sRGB profiles of different makers differ by about this much.


def adobe_rgb() -> bytes:
    """Return a profile of Adobe RGB (1998)."""
    import imagecodecs

    return bytes(imagecodecs.cms_profile("adobergb"))


@lru_cache(16)
def _transform(profile: bytes) -> tuple[str, ImageCms.ImageCmsTransform] | None:
    """Return a profile's name and its transform to sRGB, unless that would change nothing."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        transform = ImageCms.buildTransform(
            source,
            ImageCms.createProfile("sRGB"),
            "RGB",
            "RGB",
            ImageCms.Intent.RELATIVE_COLORIMETRIC,
            flags=ImageCms.Flags.NOCACHE,
        )
    except (OSError, ImageCms.PyCMSError):  # It is damaged, or is for grey or for print.
        return None
    cube = np.moveaxis(np.mgrid[:256:51, :256:51, :256:51], 0, -1).reshape(1, -1, 3)
    shown = np.asarray(transform.apply(Image.fromarray(cube.astype(np.uint8))))
    if np.abs(shown - cube).max() <= _SAME_LEVELS:
        return None
    name = " ".join((source.profile.profile_description or "").split())[:60]
    return f"the profile “{name}”" if name else "a colour profile", transform


def name_unless_srgb(profile: bytes | None) -> str:
    """Return words for a profile that `to_srgb` would apply, or else nothing."""
    found = _transform(profile) if profile else None
    return found[0] if found else ""


def to_srgb(picture: Picture, profile: bytes | None) -> Picture:
    """Return a BGR picture in sRGB. One that is in sRGB already keeps its values."""
    if not profile or not (found := _transform(profile)):
        return picture
    rgb = found[1].apply(Image.fromarray(np.ascontiguousarray(picture[..., ::-1])))
    return np.ascontiguousarray(np.asarray(rgb)[..., ::-1])
