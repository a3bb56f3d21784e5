"""Sun under smoke, by the physics alone. The network sees it only through thin smoke.

Smoke adds its own light just as far as it weakens the scene's texture. A place that is crisper than
the rest, and yet has no less of the smoke's light, is therefore more strongly lit.
"""

import cv2
import numpy as np

from smokekit.arrays import Field, Mask, Picture, size_of

# From the optics and rooms benchmarks.
_LEAST_EXCESS = {1.0: 0.06, 2.2: 0.15}
"""For each curve on which smoke may be mixed: by how much t must exceed what the veil leaves."""
_BLOCK = np.ones((3, 3), np.uint8)
_WINDOW_CELLS = (5, 5)
_FAINTEST_TEXTURE = 1.5  # In grey levels.
_LEAST_FIT = 0.6  # The share of a window's texture that the reference's must explain.
_LEAST_LOSS = 0.15


def sunlit_cells(small: Picture, reference: Picture, usable: Mask) -> Mask:
    """Return the cells that are lit more than smoke of one brightness can explain."""
    greys = [cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) for picture in (small, reference)]
    lit = usable = cv2.erode(usable.astype(np.uint8), np.ones((7, 7), np.uint8)) > 0
    for gamma, least in _LEAST_EXCESS.items():
        curve = ((np.arange(256) / 255) ** gamma).astype(np.float32)
        seen, known = (cv2.LUT(grey, curve) for grey in greys)
        if not (lit := lit & (_excess(seen, known, gamma, usable) > least)).any():
            return lit
    # An edge between near and far things can fill a few cells, but no block.
    return np.asarray(cv2.morphologyEx(lit.astype(np.uint8), cv2.MORPH_OPEN, _BLOCK) > 0)


def _excess(seen: Field, known: Field, gamma: float, usable: Mask) -> Field:
    def around(field: Field) -> Field:
        cells = cv2.resize(field, size_of(usable), interpolation=cv2.INTER_AREA)
        return cv2.blur(cells, _WINDOW_CELLS)

    smoky, clean = (
        cv2.GaussianBlur(picture, (3, 3), 0) - cv2.blur(picture, (9, 9))
        for picture in (seen, known)
    )
    together, energy, own = around(smoky * clean), around(clean * clean), around(smoky * smoky)
    level = around(known)
    faintest = _FAINTEST_TEXTURE / 255 * gamma * (level + 1e-4) ** (1 - 1 / gamma)
    telling = usable & (energy > faintest**2) & (together**2 > _LEAST_FIT * energy * own)
    through = together / (energy + 1e-12)
    veiled = telling & (through < 1 - _LEAST_LOSS)
    if veiled.sum() < max(20, 0.3 * telling.sum()):
        return np.zeros_like(level)
    added = around(seen) - through * level
    light = np.median(added[veiled] / (1 - through[veiled]))
    if light < np.median(level):  # Under dark smoke, more light and less smoke look the same.
        return np.zeros_like(level)
    # Glow round a lamp adds more than the smoke's usual light, and is no sun.
    return np.asarray(telling * (through + np.minimum(added, np.median(added[veiled])) / light - 1))
