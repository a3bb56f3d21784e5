"""Rig files."""

import pytest

from hardware.rig import load_rig

RIG = """[camera]
source = "simulated"

[fog]
driver = "enttec-pro"
port = "/dev/ttyUSB0"
profile = "antari-z1500"
channel = 1

[suction]
driver = "lcus"
port = "COM4"
channel = 1
"""


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ('"enttec-pro"', '"entec"', 5, "unknown driver “entec”"),
        ("profile =", "profil =", 7, "unknown key “profil”"),
        ('"antari-z1500"', '"antari"', 7, "unknown profile"),
        ("channel = 1\n\n", "channel = 513\n\n", 8, "512"),
        ('"COM4"\nchannel = 1', '"COM4"\nchannel = 17', 13, "1 to 16"),
        ('port = "COM4"\n', "", 10, "needs “port”"),
        (
            '"lcus"\nport = "COM4"',
            '"enttec-pro"\nport = "/dev/ttyUSB0"',
            13,
            "share /dev/ttyUSB0 and a channel",
        ),
        ('"COM4"', "COM4", 12, "not valid TOML"),
        ('"antari-z1500"', "{ low = 0, high = 9 }", 7, "“low”"),
    ],
)
def test_a_bad_rig_file_is_refused_with_its_line(run, tmp_path, old, new, line, cause):
    (tmp_path / "rig.toml").write_text(RIG.replace(old, new), "utf-8")
    assert run(
        "capture", tmp_path / "p", "--scene", "a", "--rig", tmp_path / "rig.toml", "--yes"
    ).refused("rig.toml", f"line {line}", cause)
    assert not (tmp_path / "p").exists()


def test_a_rig_file_as_windows_saves_it_reads_the_same(tmp_path):
    (tmp_path / "a.toml").write_text(RIG)
    (tmp_path / "b.toml").write_bytes(RIG.replace("\n", " \r\n").encode("utf-8-sig"))
    assert load_rig(tmp_path / "a.toml") == load_rig(tmp_path / "b.toml")
