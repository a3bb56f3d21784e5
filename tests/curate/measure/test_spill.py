"""Measuring within a limit of scratch disk."""

import os
import tempfile
from contextlib import closing
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from curate.measure.spill import Spill
from curate.project.frames import list_frames
from curate.project.project import Project
from tests.helpers import synthetic_takes as synthetic


@given(st.lists(st.tuples(st.integers(0, 15), st.integers(0, 900)), min_size=1, max_size=80))
def test_a_ring_returns_what_was_put_or_says_that_it_is_gone(puts):
    latest = {}
    with tempfile.TemporaryDirectory() as folder, closing(Spill(Path(folder), 2000)) as ring:
        for key, size in puts:
            latest[key] = os.urandom(size)
            ring.put(key, latest[key])
            assert key in ring
            assert all(ring.get(its) == latest[its] for its in latest if its in ring)
            assert sum(len(latest[its]) for its in latest if its in ring) < 3000


def test_a_take_that_overflows_the_ring_gets_the_same_verdicts(
    project, video, tmp_path, monkeypatch
):
    synthetic.curate_file(project, video)
    monkeypatch.setattr("curate.measure.source.SPILL_BYTES", 1_500_000)
    synthetic.curate_file(tight := Project.open_or_create(tmp_path / "tight"), video)
    assert list_frames(tight) == list_frames(project)
