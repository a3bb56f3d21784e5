"""Scene plans and their files."""

import pytest

from curate.plan.plan_file import load_plan, save_plan
from curate.plan.plans import Coverage, load_factors, use_preset
from curate.project.project import Project
from tests.helpers.small_takes import add_take, small_pictures


def test_suggestions_cover_every_level_before_they_repeat_one(project):
    use_preset(project, "surveillance")
    for view in range(4):
        suggestion = Coverage(project).suggest()
        project.describe_scene(suggestion.scene, suggestion.attributes)
        assert Coverage(project).suggest().scene == suggestion.scene
        add_take(project, suggestion.scene, small_pictures(view, (0, 0, 0.3)))
    coverage = Coverage(project)
    assert coverage.headline() == "4 of 48 combinations covered."
    for factor, levels in coverage.factors.items():
        assert all(coverage.with_level(factor, level) for level in levels)


def test_a_plan_survives_a_spreadsheet(project, tmp_path):
    use_preset(project, "surveillance")
    scenes = {name: {"light": "2700 K"} for name in ("=1+1", "../x", "'=a", 'a, "b"', "é")}
    project.describe_scenes(scenes)
    save_plan(project, tmp_path / "plan.csv")
    assert "\n'=1+1," in (tmp_path / "plan.csv").read_text()
    other = Project.open_or_create(tmp_path / "other")
    assert "5 scenes" in load_plan(other, tmp_path / "plan.csv") and other.scenes() == scenes
    assert {name: set(its) for name, its in load_factors(other).items()} == {
        name: set(its) for name, its in load_factors(project).items()
    }


CLEAN = "scene,light,angle\nHall é,natural,low\nLab,2700 K,\n"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        "\n" + CLEAN.replace("\n", ",,\n") + ",,,,\n\n",
        CLEAN.replace(",", " , ").replace("scene", "Scene").replace("2700 K", "2700\xa0K"),
        'light,"scene",angle\nnatural,"Hall é",low\n2700 K,Lab',
    ],
)
def test_a_plan_as_it_is_really_saved_reads_the_same(project, tmp_path, text):
    (tmp_path / "plan.csv").write_bytes(text.encode())
    load_plan(project, tmp_path / "plan.csv")
    assert load_factors(project) == {"light": ["natural", "2700 K"], "angle": ["low"]}
    assert project.scenes() == {
        "Hall é": {"light": "natural", "angle": "low"},
        "Lab": {"light": "2700 K"},
    }


@pytest.mark.parametrize(
    ("stored", "words"),
    [
        (CLEAN.encode("cp1252"), "UTF-8"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (b"", "headings"),
        (b"light,angle\nnatural,low\n", "headings"),
        (b"scene,light,Light\n", "two columns"),
        (b"scene,light\nHall, east,natural\n", "line 2"),
        (b'scene,light\n"Hall,natural\nLab,dim\n', "quote"),
        (b"scene,light\nHall,natural\nHall,dim\n", "twice"),
        (b"scene,light\n7,dim\n", "007"),
        (b"scene,pairs\nHall,4\nTotal,4\n", "Total"),
        (b"scene\n" + b"x\n" * 600_000, "1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_ambiguous_plan_is_refused_and_changes_nothing(run, project, tmp_path, stored, words):
    project.describe_scene("007", {})
    (tmp_path / "plan.csv").write_bytes(stored)
    assert run("plan", project.root, "--from-csv", tmp_path / "plan.csv").refused("plan.csv", words)
    assert project.scenes() == {"007": {}} and not load_factors(project)
