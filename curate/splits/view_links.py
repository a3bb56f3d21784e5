"""The scenes of a project that show the same view. What was compared is kept in its cache."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields
from functools import partial
from pathlib import Path

import sqlalchemy as sa
from safetensors import SafetensorError
from safetensors.numpy import load, save

from curate.project.project import Project
from curate.project.records import Status
from curate.project.schema import frames, thumbnails, verdicts
from curate.splits.features import Form
from curate.splits.match_views import View, link_views, view_of
from smokekit.parallel import in_order
from smokekit.video.pictures.maps import decode

_PARTS = [part.name for part in fields(Form)]


def view_links(project: Project) -> Iterator[tuple[str, str]]:
    """Yield the scenes whose references look alike, or are one and the same frame."""
    scene_of = {take.id: take.scene for take in project.takes()}
    same = [frames.c[name] == thumbnails.c[name] for name in ("take_id", "ordinal")]
    references = (
        sa.select(frames.c.take_id, thumbnails.c.jpeg)
        .select_from(frames.join(verdicts).join(thumbnails, sa.and_(*same)))
        .where(verdicts.c.status == Status.REFERENCE, frames.c.take_id.in_(scene_of))
        .order_by(frames.c.take_id, frames.c.ordinal)
    )
    lent = sa.select(frames.c.take_id, frames.c.reference_take_id).distinct()
    with project.index.read() as connection:
        found = connection.execute(references).all()
        pairs = connection.execute(lent.where(frames.c.reference_take_id != frames.c.take_id)).all()
    yield from ((scene_of[borrower], scene_of[other]) for borrower, other in pairs)
    if len({scene_of[row.take_id] for row in found}) > 1:
        for link in _links(project.cache / "views", [row.jpeg for row in found]):
            yield scene_of[found[link[0]].take_id], scene_of[found[link[1]].take_id]


def _links(folder: Path, jpegs: list[bytes]) -> list[tuple[int, int]]:
    """Compare thumbnails, going on from an earlier result if that was about the first of them."""
    keys = [hashlib.sha256(jpeg).hexdigest()[:16] for jpeg in jpegs]
    memo, compared, links = folder / "links.json", [], []
    with suppress(OSError, ValueError):
        compared, links = json.loads(memo.read_bytes())
    if compared != keys[: len(compared)]:
        compared, links = [], []
    if compared != keys:
        jobs = (partial(_view, folder / key, jpeg) for key, jpeg in zip(keys, jpegs, strict=True))
        links += link_views(list(in_order(jobs)), len(compared))
        _keep(memo, json.dumps([keys, links]).encode())
    return links


def _view(memo: Path, jpeg: bytes) -> View:
    with suppress(OSError, SafetensorError):
        held = load(memo.read_bytes())
        own, square = (Form(**{key: held[f"{at} {key}"] for key in _PARTS}) for at in (0, 1))
        return View(held["outlines"], (own, square))
    view = view_of(decode(jpeg))
    parts = {f"{at} {key}": getattr(view.features[at], key) for at in (0, 1) for key in _PARTS}
    _keep(memo, save(parts | {"outlines": view.outlines}))
    return view


def _keep(memo: Path, data: bytes) -> None:
    with suppress(OSError):  # Without a cache, the views are compared again.
        memo.parent.mkdir(parents=True, exist_ok=True)
        memo.write_bytes(data)
