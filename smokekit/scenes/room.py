"""Rooms: walls, a floor and furniture, cast as boxes in perspective under one lamp."""

import itertools
import math

import cv2
import numpy as np

from smokekit.arrays import Field, Size
from smokekit.imaging.noise import pixel_grid
from smokekit.scenes import materials
from smokekit.scenes.scene import Scene

LIGHTS = {
    "daylight": (1.0, 1.0, 0.99),
    "2700k": (0.66, 0.86, 1.05),
    "6000k": (1.05, 1.0, 0.94),
    "infrared": (1.0, 1.0, 1.0),
}
"""Each light's colour after a camera's fixed white balance, as BGR factors."""

_HEIGHT_M = 2.8
_FACE_AXES = ((2, 1), (0, 2), (0, 1))  # The axes along a face, by the axis that it faces.
_Window = tuple[slice, slice]


class _View:
    """What a pinhole camera sees of the surfaces added so far. Axes: right, up, away."""

    def __init__(self, size: Size, eye: Field, yaw: float, pitch: float, zoom: float) -> None:
        self.eye = eye.astype(np.float32)
        self._size, self._focal = size, zoom * size[0]
        turn = cv2.Rodrigues(np.array([0, yaw, 0]))[0] @ cv2.Rodrigues(np.array([pitch, 0, 0]))[0]
        self._turn = turn.astype(np.float32)
        columns, rows = pixel_grid(size)
        ahead = np.full_like(rows, self._focal)
        rays = np.dstack([columns - size[0] / 2, size[1] / 2 - rows, ahead]) @ self._turn.T
        rays /= np.linalg.norm(rays, axis=2, keepdims=True)
        self.rays = np.where(np.abs(rays) < 1e-6, np.float32(1e-6), rays)
        self.distance = np.full_like(rows, np.inf)
        self.albedo = np.zeros_like(self.rays)
        self.facing = np.zeros(rows.shape, np.intp)

    def add_box(self, low: Field, high: Field, tile: Field) -> None:
        """Add the faces of a box that turn towards the camera."""
        for axis in range(3):
            if not low[axis] < self.eye[axis] < high[axis]:
                level = low[axis] if self.eye[axis] < low[axis] else high[axis]
                self.add_face(axis, level, low, high, tile)

    def add_face(
        self, axis: int, level: float, low: Field, high: Field, tile: Field, repeat_m: float = 0
    ) -> None:
        """Add the rectangle at `level` on `axis`. The tile repeats, or is stretched over it."""
        window = self._window(axis, level, low, high)
        rays = self.rays[window]
        if not rays.size:
            return
        reach = np.float32(level - self.eye[axis]) / rays[..., axis]
        hit = (reach > 0) & (reach < self.distance[window])
        lookup = []
        for along in _FACE_AXES[axis]:
            span = float(high[along] - low[along])
            place = float(high[along] - self.eye[along]) - reach * rays[..., along]
            place = place if along else span - place
            hit &= (place >= -0.01) & (place <= span + 0.01)
            lookup.append(np.clip(place, 0, span) * ((materials.TILE_PX - 1) / (repeat_m or span)))
        seen = cv2.remap(tile, lookup[0], lookup[1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
        np.copyto(self.albedo[window], seen, where=hit[..., None])
        np.copyto(self.distance[window], reach, where=hit)
        self.facing[window][hit] = axis

    def _window(self, axis: int, level: float, low: Field, high: Field) -> _Window:
        corners = np.array(list(itertools.product(*zip(low, high, strict=True))))
        corners[:, axis] = level
        x, y, z = ((corners - self.eye) @ self._turn).T
        if z.min() < 0.05:
            return slice(None), slice(None)
        columns = self._size[0] / 2 + self._focal * x / z
        rows = self._size[1] / 2 - self._focal * y / z
        down, across = (
            slice(max(0, int(line.min()) - 2), max(0, int(line.max()) + 3))
            for line in (rows, columns)
        )
        return down, across


def make_room(rng: np.random.Generator, size: Size, light: str) -> Scene:
    """Return a furnished room under one of `LIGHTS`."""
    room = np.array([rng.uniform(3.5, 7), _HEIGHT_M, rng.uniform(4, 8)])
    eye = np.array([room[0] * rng.uniform(0.25, 0.75), rng.uniform(0.9, 2.5), 0.2])
    yaw = math.atan2(room[0] / 2 - eye[0], room[2]) + rng.uniform(-0.25, 0.25)
    view = _View(size, eye, yaw, math.atan2(eye[1] - 0.7, room[2] * 0.7), rng.uniform(0.6, 0.9))
    _build_shell(rng, view, room)
    for _ in range(rng.integers(5, 16)):
        _furnish(rng, view, room)
    infrared = light == "infrared"
    lamp = eye if infrared else room * [rng.uniform(0.2, 0.8), 0.9, rng.uniform(0.1, 0.6)]
    linear = view.albedo**2.2 * _illumination(rng, view, lamp)[..., None]
    linear *= rng.uniform(0.55, 1.0) / np.quantile(linear[::4, ::4], 0.98)
    clean: Field = 255 * linear ** (1 / 2.2) * np.array(LIGHTS[light], np.float32)
    clean = cv2.GaussianBlur(np.minimum(clean, 255).astype(np.float32), (0, 0), 0.6)
    depth = cv2.GaussianBlur(view.distance, (0, 0), 0.6)
    return Scene(clean, depth / depth.mean(), LIGHTS[light], grey=infrared)


def _build_shell(rng: np.random.Generator, view: _View, room: Field) -> None:
    corner = np.array([0.0, 0.0, -3.0])
    wall = materials.paint if rng.uniform() < 0.75 else materials.tiles
    walls = wall(rng, materials.colour(rng, 0.25, 0.55))
    floor = (materials.planks, materials.tiles, materials.paint)[rng.integers(3)]
    view.add_face(1, 0, corner, room, floor(rng, materials.colour(rng, 0.4, 0.3)), 1.8)
    view.add_face(1, _HEIGHT_M, corner, room, materials.tiles(rng, np.full(3, 0.85)), 2.4)
    for axis, level in ((0, 0), (0, room[0]), (2, room[2]), (2, corner[2])):
        view.add_face(axis, level, corner, room, walls, 1.5)
    for _ in range(rng.integers(2, 7)):
        centre = room * [rng.uniform(), rng.uniform(0.4, 0.7), rng.uniform(0.4, 1)]
        half = rng.uniform(0.2, 0.55, 3)
        axis = int(rng.choice([0, 2]))
        centre[axis] = room[axis] * (1 if axis else rng.integers(2))
        half[axis] = rng.uniform(0.02, 0.05)
        poster = materials.leaves(rng)
        poster[:4] = poster[-4:] = poster[:, :4] = poster[:, -4:] = rng.uniform(0.05, 0.4)
        view.add_box(centre - half, centre + half, poster)


def _furnish(rng: np.random.Generator, view: _View, room: Field) -> None:
    spot = room * [rng.uniform(0.03, 0.9), 0, rng.uniform(0.4, 0.93)]
    base = materials.colour(rng, 0.8)
    form = rng.uniform()
    if form < 0.25:
        spot[2] = room[2] - 0.4
        extent = np.array([rng.uniform(0.7, 1.3), rng.uniform(1.1, 2.1), 0.35])
        view.add_box(spot, spot + extent, materials.shelves(rng, base))
        return
    if form < 0.55:
        top = np.array([rng.uniform(0.7, 1.5), rng.uniform(0.45, 0.8), rng.uniform(0.5, 0.8)])
        legs = materials.paint(rng, base * 0.4)
        for right, away in itertools.product((0, top[0] - 0.05), (0, top[2] - 0.05)):
            foot = spot + np.array([right, 0, away])
            view.add_box(foot, foot + np.array([0.05, top[1], 0.05]), legs)
        view.add_box(spot + top * [0, 0.93, 0], spot + top, materials.planks(rng, base))
        spot = spot + top * [0.2, 1, 0.2]
    extent = rng.uniform(0.25, 0.5 if spot[1] else 0.9, 3)
    for _ in range(rng.integers(1, 4)):
        cover = materials.label if rng.uniform() < 0.7 else materials.paint
        view.add_box(spot, spot + extent, cover(rng, materials.colour(rng, 0.9)))
        spot, extent = spot + extent * [0.1, 1, 0.1], extent * rng.uniform(0.5, 0.85, 3)


def _illumination(rng: np.random.Generator, view: _View, lamp: Field) -> Field:
    towards = (lamp - view.eye).astype(np.float32) - view.rays * view.distance[..., None]
    reach = np.linalg.norm(towards, axis=2)
    squareness = np.abs(np.take_along_axis(towards, view.facing[..., None], 2)[..., 0]) / reach
    direct = 9 * squareness / (reach**2 + 4)
    # What lies behind its surroundings on the picture is in their shade.
    nearby = cv2.blur(view.distance, (view.distance.shape[1] // 24 + 1,) * 2)
    shade = np.exp(-9 * np.clip(view.distance / nearby - 1, 0, 0.15))
    return np.asarray((direct + rng.uniform(0.03, 0.25)) * shade, np.float32)
