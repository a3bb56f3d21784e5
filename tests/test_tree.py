"""Rules of the tree that no linter holds."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def matches(pattern, *folders):
    files = (path for folder in folders for path in (ROOT / folder).rglob("*.py"))
    return [path for path in files if re.search(pattern, path.read_text("utf-8"), re.M)]


def test_tests_import_neither_each_other_nor_the_benchmarks():
    assert not matches(r"^ *(from|import) (benchmarks|tests\.(?!helpers))", "tests")


def test_each_folder_of_tests_has_its_folder_of_source():
    for path in (ROOT / "tests").rglob("test_*.py"):
        assert (ROOT / path.parent.relative_to(ROOT / "tests")).is_dir(), path


def test_the_core_tells_nobody_to_type_a_command():
    assert not matches(r'["f ]`smokepair [a-z]', "acquire", "curate", "desmoke", "hardware")


def test_the_files_that_the_architecture_page_names_exist():
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    named = re.findall(r"`(\w+/[\w/]+\.py)`", page)
    assert len(named) > 10 and [name for name in named if not (ROOT / name).exists()] == []
