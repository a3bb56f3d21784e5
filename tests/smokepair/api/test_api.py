"""The Python API, and its manual page."""

import os
import pickle
import re
import subprocess
import sys
from pathlib import Path

import pytest
import torch

import smokepair
from curate.export.files.layouts import FORMATS
from tests.helpers import synthetic_takes as synthetic
from tests.helpers.small_takes import small_pictures, write_frames

ROOT = Path(smokepair.__file__).parents[1]


@pytest.fixture
def footage(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    synthetic.write_video(Path("take1.mp4"), small_pictures(0, [0] * 3 + [0.2, 0.3, 0.5, 0.6]), 1)
    write_frames(Path("frames"), small_pictures(1))


def test_the_manuals_examples_run_beside_a_users_own_modules(footage):
    for name in ("main", "cli", "common", "video", "smoke"):
        Path(f"{name}.py").write_text("raise SystemExit('the wrong module')")
    examples = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.S
    )
    Path("script.py").write_text("\n".join(examples), "utf-8")
    options = {"env": os.environ | {"PYTHONPATH": str(ROOT)}, "text": True}
    said = subprocess.check_output([sys.executable, "script.py"], **options)
    assert len(examples) == 4 and "['take1', 'frames']" in said and "[3, 108, 192]" in said
    version = subprocess.check_output([sys.executable, "-m", "smokepair", "--version"], **options)
    assert version.split()[1] == said.split()[0] == smokepair.__version__


def test_importing_the_package_loads_nothing_heavy():
    code = "import smokepair, sys; print({'numpy', 'sqlalchemy', 'torch'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT).strip() == b"set()"


def test_measuring_leaves_a_scripts_torch_with_all_its_threads(footage):
    code = "import smokepair as s; s.open_project('p').add('frames'); import torch; "
    options = {"env": os.environ | {"PYTHONPATH": str(ROOT), "OMP_NUM_THREADS": "2"}}
    after, plain = (
        subprocess.check_output(
            [sys.executable, "-c", f"{start}print(torch.get_num_threads())"], **options
        )
        for start in (code, "import torch; ")
    )
    assert after == plain


def test_frames_are_those_of_the_command_and_a_source_comes_in_once(footage, run):
    project = smokepair.open_project("lab")
    takes = project.add(["take1.mp4"], Path("frames"), scene="Bench")
    assert [take.id for take in project.add("frames", scene="bench")] == [takes[1].id]
    assert project.frames() == run("frames", "lab", "--json").lines
    assert pickle.loads(pickle.dumps(project.frames()))[0].take == "take1"
    with pytest.raises(smokepair.SmokepairError, match=r"gone\.mp4 does not exist"):
        project.add("gone.mp4", "frames", scene="BENCH", again=True)
    assert [take.scene for take in project.takes()] == ["Bench"] * 3


def test_a_dataset_gives_the_same_pairs_from_every_layout(footage):
    project = smokepair.open_project("lab")
    project.add("frames")
    pictures = small_pictures(1)
    for layout in FORMATS:
        assert project.export(layout, layout, transmission=True).pairs == 3
        pairs = smokepair.PairDataset(layout, "train")
        assert len(pairs) == 3 and pairs[0]["transmission"].shape == (1, 108, 192)
        for pair in pairs:
            for side, at in (("smoky", pair["frame"]), ("clean", pair["reference_frame"])):
                rgb = torch.from_numpy(pictures[at][..., ::-1].copy()).permute(2, 0, 1)
                assert pair[side].dtype == torch.float32 and torch.equal(pair[side], rgb / 255)
    with pytest.raises(smokepair.SmokepairError, match="It has: train"):
        smokepair.PairDataset("default", "val")
    with pytest.raises(smokepair.SmokepairError, match="not an export"):
        smokepair.PairDataset("lab")
