"""Never firing by mistake, a crash that leaves fog on, clearing the room, and the doctor."""

import os
import socket
import sys
from importlib.metadata import version
from itertools import repeat
from pathlib import Path
from urllib.parse import unquote

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from acquire.rig.choice import SecretsNeededError, choose_rig, remember_rig
from acquire.run.operator import Controls, NotOffError
from acquire.safety.outputs import RigOutputs
from hardware.cameras.passwords import encode_login, hidden_parts, with_secrets, without_secrets
from hardware.clock import WallClock
from hardware.guard.armed import left_on
from hardware.outputs import Levels
from hardware.rig import Rig
from hardware.simulated.chamber import Chamber
from smokekit.log import log_file
from tests.helpers.rigs import (
    SMALL_CAMERA,
    capture_arguments,
    guard_of,
    piped,
    wait_until,
    write_toml,
)

SIMULATED = {"driver": "simulated"}


def test_a_rig_with_no_camera_source_is_refused_before_a_port_is_opened(run, widget, tmp_path):
    arguments = capture_arguments(tmp_path, widget.table(), {"fps": 10})
    assert run(*arguments).refused("“source” is missing", "line 1") and not widget.messages


def test_whatever_is_simulated_is_said_to_be(run, widget, tmp_path):
    steps = [{"do": "wait", "seconds": 2}, {"do": "fog", "seconds": 3}]
    said = run(*capture_arguments(tmp_path, widget.table(), steps=steps)).out
    assert "camera is simulated: real outputs fire" in said and "pictures are simulated" in said
    assert "simulated" in run("export", tmp_path / "project", tmp_path / "out").out
    assert "fog is simulated" in Rig(camera={"source": "cam"}, fog=SIMULATED).simulation


@pytest.mark.parametrize(
    ("driver", "key", "one", "other"),
    [
        ("artnet", "host", "127.0.0.1", "127.0.0.1:6454"),
        ("artnet", "host", "LocalHost:6454", " 127.0.0.1"),
        ("sacn", "host", "localhost", "127.0.0.1:05568"),
        ("lcus", "port", "com4 ", r"\\.\COM4"),
        ("lcus", "port", "socket://localhost:7001", "socket://127.0.0.1:7001"),
        pytest.param(
            *("lcus", "port", "/dev/tty.usbserial-1", "/dev/../dev/cu.usbserial-1"),
            marks=pytest.mark.skipif(os.name == "nt", reason="These are macOS' names."),
        ),
    ],
)
def test_two_spellings_of_one_link_cannot_share_a_channel(driver, key, one, other):
    fog, suction = ({"driver": driver, key: name} for name in (one, other))
    with pytest.raises(ValidationError, match="and a channel"):
        Rig(camera=SMALL_CAMERA, fog=fog, suction=suction)
    rig = Rig(camera=SMALL_CAMERA, fog=fog, suction=suction | {"channel": 2})
    assert rig.fog.link == rig.suction.link


def test_art_net_is_sent_from_its_own_port_but_never_to_itself(run, tmp_path):
    for address, own_port in (("127.0.0.1", False), ("127.0.0.2", True)):
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as node:
            node.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            node.bind((address, 6454))
            node.settimeout(5)
            fog = {"driver": "artnet", "host": address}
            rig = write_toml(tmp_path / "rig.toml", camera=SMALL_CAMERA, fog=fog)
            assert run("off", "--rig", rig).code == 0
            packet, (_, port) = node.recvfrom(1000)
            assert (port == 6454) == own_port and not any(packet[18:])


def test_after_a_double_death_the_next_start_warns_first_and_off_can_be_sent(
    launch, run, widget, tmp_path
):
    app = launch(*capture_arguments(tmp_path, widget.table()))
    wait_until(lambda: widget.state.get(1), 60)
    wait_until(lambda: "fog 1.0" in log_file().read_text())
    assert not left_on(0)
    both = psutil.Process(app.pid), guard_of(app.pid)
    for action in ("suspend", "kill"):
        for process in both:
            getattr(process, action)()
    app.wait()
    said = launch("curate", tmp_path / "project").communicate("")[0].splitlines()
    assert "THE FOG MAY STILL BE ON" in said[0] and "smokepair off" in said[1] and widget.state[1]
    widget.unplug()
    assert run("off").refused("NOT delivered") and left_on(0)
    widget.plug_in()
    assert "OFF was sent" in run("off").out and wait_until(lambda: not widget.state[1], 5)
    assert not left_on(0) and "MAY STILL" not in run("curate", tmp_path / "project").err


def test_a_manual_fog_that_nobody_confirmed_is_remembered(launch, run, tmp_path):
    rig = write_toml(tmp_path / "rig.toml", camera=SMALL_CAMERA, fog={"driver": "manual"})
    assert "Nobody confirmed" in launch("test-rig", rig, "fog", "--yes").communicate("")[0]
    assert "by hand" in run("devices", "--json").err and run("off").refused("--confirm")
    assert run("off", "--confirm").code == 0 and not left_on(0)


def test_no_off_is_promised_once_the_guard_is_dead(widget):
    board = RigOutputs(Rig(camera=SMALL_CAMERA, fog=widget.table()), WallClock(), Controls())
    wait_until(lambda: board.hold(Levels(fog=1)) or widget.state.get(1))
    (guard := guard_of(os.getpid())).suspend()
    widget.unplug()
    guard.kill()
    wait_until(lambda: board.reports() is None or board.alarm)
    with pytest.raises(NotOffError, match="nothing will send OFF"):
        board.require_off()
    widget.plug_in()
    board.switch_off()
    assert wait_until(lambda: not widget.state[1])


def test_clearing_runs_the_suction_until_the_view_matches_its_reference(
    run, widget, tmp_path, monkeypatch
):
    steps = [{"do": "wait", "seconds": 2}, {"do": "fog", "seconds": 2}]
    assert run(*capture_arguments(tmp_path, SIMULATED, steps=steps)).code == 0
    assert run("clear", tmp_path / "project").refused("no suction")
    start = Chamber.__init__

    def smoky(chamber, *arguments):
        start(chamber, *arguments)
        vars(chamber)["_smoke"] += 0.12

    monkeypatch.setattr(Chamber, "__init__", smoky)
    monkeypatch.setattr("hardware.simulated.chamber._SUCTION_PER_S", 0.8)
    outputs = {"fog": widget.table(1), "suction": widget.table(2)}
    rig = write_toml(tmp_path / "wired.toml", camera=SMALL_CAMERA, **outputs)
    assert run("clear", tmp_path / "project", "--rig", rig).refused("--yes")
    assert "The room is clear" in run("clear", tmp_path / "project", "--rig", rig, "--yes").out
    wait_until(lambda: len(widget.changes) == 4)
    assert [change[1:] for change in widget.changes[2:]] == [(2, 255), (2, 0)]
    assert 2 < widget.changes[3][0] - widget.changes[2][0] < 15


def test_the_doctor_times_each_output_once_confirmed(run, widget, tmp_path, monkeypatch):
    monkeypatch.setattr("hardware.simulated.chamber._SUCTION_PER_S", 0.8)
    outputs = {"fog": widget.table(1), "suction": widget.table(2)}
    rig = write_toml(tmp_path / "rig.toml", camera=SMALL_CAMERA | {"delay_s": 1.5}, **outputs)
    result = run("doctor", "--rig", rig, "--out", tmp_path / "report.txt", "--yes")
    lines = dict(line[2:].split(": ", 1) for line in result.out.splitlines()[:-1])
    assert result.code == 0 and {"Install", "Disk", "Meter", "Picture"} < lines.keys()
    assert 1.5 < float(lines["Fog"].split()[3]) < 4 and "showed after" in lines["Suction"]
    assert lines["Fog"] in (tmp_path / "report.txt").read_text("utf-8")
    assert wait_until(lambda: widget.state == {1: 0, 2: 0})


def test_the_doctor_fires_nothing_unasked_and_its_report_holds_no_password(run, widget, tmp_path):
    camera = piped("--password", "s3cr3t") | {"fps": 60}
    rig = write_toml(tmp_path / "rig.toml", camera=camera, fog=widget.table())
    result = run("doctor", "--rig", rig, "--out", report := tmp_path / "report.txt")
    text = report.read_text("utf-8")
    assert result.code == 0 and "not confirmed" in text and "and not 60" in text
    assert "s3cr3t" not in text + result.out and not widget.messages
    assert run("doctor", "--out", rig).refused("no earlier report")


@pytest.mark.parametrize(
    ("stored", "parts"),
    [
        ("rtsp://admin:***@10.0.0.5/cam?channel=1&subtype=0", ["password"]),
        ("http://cam.lab/video?user=ann&pwd=***", ["“pwd”"]),
        ("rtsp://***@10.0.0.5/cam", ["user:password"]),
    ],
)
def test_only_the_secret_parts_of_an_address_are_asked_for(stored, parts):
    assert hidden_parts(stored) == parts
    assert parts != ["password"] or without_secrets(with_secrets(stored, repeat("x"))) == stored


@given(st.text("ab1#/?%@:&= ü", min_size=1, max_size=12).map(lambda text: f"Zq{text}Zq"))
def test_any_password_is_hidden_and_reaches_the_camera_as_typed(password):
    stored = without_secrets(typed := f"rtsp://admin:{password}@10.0.0.5:554/cam")
    assert stored == "rtsp://admin:***@10.0.0.5:554/cam"
    for address in (typed, with_secrets(stored, repeat(password))):
        login, rest = encode_login(address).removeprefix("rtsp://").split("@")
        assert rest == "10.0.0.5:554/cam" and not set(login) & set("#/?")
        assert unquote(login) == f"admin:{password}" or (address == typed and "%" in password)


def test_a_shared_project_asks_only_for_the_password(run, project, tmp_path):
    camera = {"source": "rtsp://ann:s3cr3t@127.0.0.1:9/cam?channel=2", "fps": 25}
    rig = Rig(camera=camera, fog={"driver": "lcus", "port": "COM4"}, limits={"burst_s": 5})
    remember_rig(project, rig, tmp_path / "gone.toml")
    assert b"s3cr3t" not in b"".join(file.read_bytes() for file in project.root.glob("index*"))
    with pytest.raises(SecretsNeededError) as needed:
        choose_rig(project, None)
    assert len(needed.value.questions) == 1 and needed.value.answered(["s3cr3t"]) == rig
    assert run("capture", project.root, "--scene", "a").refused("password", "--rig")


def test_the_version_and_the_choice_of_device(launch, run):
    assert run("--version").out == f"smokepair {version('smokepair')}\n"
    assert "no device “tpu”" in launch("--device", "tpu", "devices").communicate()[0]


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere it would change the user's menu.")
def test_the_menus_entry_starts_the_app_and_has_its_icon(run, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("SUDO_USER", raising=False)
    assert run("shortcut").code == 0
    text = (tmp_path / ".local/share/applications/Smokepair.desktop").read_text()
    entry = dict(line.split("=", 1) for line in text.splitlines()[1:])
    assert entry["Exec"] == f'"{sys.executable}" -P -m smokepair' and entry["Terminal"] == "false"
    assert Path(entry["Icon"]).is_file()
