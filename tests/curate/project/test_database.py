"""Stored projects open whole, and migrations lose nothing."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from acquire.protocol.steps import Protocol
from acquire.run.capture import capture
from curate.project import database, schema
from curate.project.database import Database
from curate.project.frames import list_frames
from curate.project.project import Project
from curate.review.review import Review
from hardware.rig import simulated_rig
from smokekit.errors import SmokepairError
from tests.helpers.contents import contents
from tests.helpers.exports import exported

FIXTURES = Path(__file__).parents[2] / "fixtures"
VERSIONS = sorted(path.name[:4] for path in database.MIGRATIONS.glob("versions/0*.py"))

LATER = """
import sqlalchemy as sa
from alembic import op
revision, down_revision = "9000", "{head}"
def upgrade():
    with op.batch_alter_table("takes", recreate="always") as takes:
        takes.add_column(sa.Column("extra", sa.Text))
    {more}
"""


def copy_of(version, tmp_path):
    return shutil.copytree(FIXTURES / f"schema-{version}", tmp_path / "moved")


def dump(index):
    with closing(sqlite3.connect(index)) as connection:
        return list(connection.iterdump())


def expected(version):
    return json.loads((FIXTURES / f"schema-{version}.json").read_text())


@pytest.mark.parametrize("version", VERSIONS)
def test_the_project_of_every_schema_opens_whole(run, tmp_path, version):
    project = Project(copy_of(version, tmp_path))
    assert contents(project) == expected(version)
    assert run("export", project.root, tmp_path / "out").code == 0
    rows = {(row["take"], row["frame"]): row for row in exported(tmp_path / "out")}
    assert rows["first", 59]["failed_check"] == "saturated" and ("first", 40) not in rows
    assert rows["late", 20]["reference_take"] == "first"
    assert Review(project, project.take("first")).redo() == "drop"


def test_the_migrations_build_todays_tables(tmp_path):
    index = Database(tmp_path / "index.sqlite")
    index.migrate()
    with index.read() as connection:
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == schema.VERSION == VERSIONS[-1]
        assert not compare_metadata(context, schema.metadata)


def with_later_migration(tmp_path, monkeypatch, more=""):
    migrations = shutil.copytree(database.MIGRATIONS, tmp_path / "migrations")
    (migrations / "versions/9000_later.py").write_text(LATER.format(head=VERSIONS[-1], more=more))
    monkeypatch.setattr(database, "MIGRATIONS", migrations)
    monkeypatch.setattr(schema, "VERSION", "9000")
    return copy_of(VERSIONS[-1], tmp_path)


def test_rebuilding_a_table_keeps_its_children_and_leaves_a_backup(tmp_path, monkeypatch):
    folder = with_later_migration(tmp_path, monkeypatch)
    before = dump(folder / "index.sqlite")
    assert contents(Project(folder)) == expected(VERSIONS[-1])
    assert dump(folder / f"index-{VERSIONS[-1]}.backup.sqlite") == before


def test_a_migration_that_breaks_a_link_changes_nothing(tmp_path, monkeypatch):
    folder = with_later_migration(tmp_path, monkeypatch, 'op.execute("DELETE FROM scenes")')
    before = (folder / "index.sqlite").read_bytes()
    with pytest.raises(SmokepairError, match="left as it was"):
        Project(folder)
    assert (folder / "index.sqlite").read_bytes() == before


def test_a_take_whose_frame_is_another_takes_reference_cannot_be_deleted(tmp_path):
    project = Project(copy_of(VERSIONS[-1], tmp_path))
    with pytest.raises(SmokepairError, match="late uses a frame of first"):
        project.delete_take(project.take("first"))
    (late := Review(project, project.take("late"))).undo()
    project.delete_take(project.take("first"))
    with pytest.raises(SmokepairError, match="nothing to redo"):
        late.redo()


def test_a_folder_that_is_no_project_is_named(run, tmp_path):
    assert run("frames", tmp_path).refused(tmp_path, "not a Smokepair project")
    (tmp_path / "index.sqlite").write_text("not a database, but long enough to be read as one" * 9)
    assert run("frames", tmp_path).refused("index.sqlite", "not a database")


@pytest.mark.parametrize("version", ["0001", "0002"])
def test_a_new_meter_measures_again_but_leaves_reviewed_takes_and_says_so(run, tmp_path, version):
    project = Project(copy_of(version, tmp_path))
    reviewed = list_frames(project, project.take("first").id)
    said = run("curate", project.root).out
    assert list_frames(project, project.take("first").id) == reviewed
    assert "reviewed with an older meter" in said and "measured again with a new meter" in said
    decisions = [
        [take["decisions"] for take in held["takes"]]
        for held in (contents(project), expected(version))
    ]
    assert decisions[0] == decisions[1]
    assert "measured again" in run("reviewed", project.root, "first", "--reopen").out
    rows = {row.ordinal: row for row in list_frames(project, project.take("first").id)}
    assert rows[59].failed_check == "saturated" and rows[40].reason == "manual"


def test_programs_that_open_an_older_project_at_once_all_succeed(tmp_path):
    code = (
        "import sys, pathlib, alembic.command, curate.project.project as p; "
        "print(flush=True); input(); p.Project(pathlib.Path(sys.argv[1]))"
    )
    folder = copy_of(VERSIONS[0], tmp_path)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    programs = [subprocess.Popen([sys.executable, "-c", code, folder], **pipes) for _ in range(6)]
    for program in programs:
        program.stdout.readline()
    for program in programs:
        program.stdin.write(b"\n")
        program.stdin.flush()
    for program in programs:
        program.communicate()
    assert [program.returncode for program in programs] == [0] * 6
    assert contents(Project(folder)) == expected(VERSIONS[0])
    (folder / f"index-{VERSIONS[0]}.backup.sqlite").replace(folder / "index.sqlite")
    assert contents(Project(folder)) == expected(VERSIONS[0])


def test_a_take_that_is_being_recorded_cannot_be_deleted(project):
    refusals = []

    def watch(status):
        if status.frames and not refusals:
            with pytest.raises(SmokepairError, match="being recorded") as refusal:
                project.delete_take(project.take(1))
            refusals.append(refusal)

    project.describe_scene("Bench", {})
    steps = Protocol(step=[{"do": "wait", "seconds": 2}])
    take = capture(project, "bench", simulated_rig(size=(128, 72)), steps, watch=watch).take
    assert refusals and take.name == "Bench take 1" and list(project.scenes()) == ["Bench"]
    project.delete_take(take)
    assert not project.takes()
