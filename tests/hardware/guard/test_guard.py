"""Fog goes off, as seen on the wire. `benchmarks.safety` measures how quickly."""

import os
import signal
import sys
import time
from pathlib import Path

import psutil
import pytest
import serial
from hypothesis import given
from hypothesis import strategies as st

from acquire.protocol.steps import Protocol
from acquire.run.capture import capture
from acquire.run.operator import Controls, NotOffError
from acquire.safety.outputs import RigOutputs
from curate.project.project import Project
from hardware.clock import WallClock
from hardware.guard.armed import left_on
from hardware.guard.client import GuardedOutputs
from hardware.guard.interlock import Interlock
from hardware.outputs import Levels
from hardware.rig import Rig
from smokekit.errors import SmokepairError
from tests.helpers.rigs import (
    LONG_FOG,
    SMALL_CAMERA,
    SOON_S,
    capture_arguments,
    goes_off,
    guard_of,
    kill_app,
    piped,
    wait_until,
    write_toml,
)
from tests.helpers.wire import HAS_PTY, Device


def rig_of(widget, **tables):
    return Rig.model_validate({"camera": SMALL_CAMERA, "fog": widget.table(), **tables})


def fogging(widget):
    return wait_until(lambda: widget.state.get(1), 60)


@given(st.lists(st.tuples(st.floats(0.01, 1.5), st.sampled_from([None, 0, 1, 1, 1])), max_size=200))
def test_no_pattern_of_requests_gets_past_the_lease_or_the_limits(requests):
    interlock, tick_s = Interlock(burst_s=3, take_s=10), 0.02
    now_s = total_s = run_s = asked_s = 0.0
    for seconds, level in requests:
        if level is not None:
            interlock.ask(Levels(fog=level), asked_s := now_s)
        for _ in range(round(seconds / tick_s)):
            on = interlock.allow(now_s)[0].fog
            assert not on or now_s - asked_s < 1
            now_s, total_s, run_s = now_s + tick_s, total_s + on * tick_s, (run_s + tick_s) * on
            assert run_s < 3 + 2 * tick_s and total_s < 10 + 2 * tick_s


@pytest.mark.parametrize("fault", ["Ctrl+C", "kill", "freeze"])
def test_whatever_befalls_the_app_switches_off(launch, run, widget, tmp_path, fault):
    if fault == "Ctrl+C" and not HAS_PTY:
        pytest.skip("It needs a terminal's process group.")
    app = launch(*capture_arguments(tmp_path, widget.table()))
    fogging(widget)
    assert widget.changes[0][2] == 0
    time.sleep(0.3)
    if fault == "Ctrl+C":
        os.killpg(app.pid, signal.SIGINT)
    elif fault == "kill":
        kill_app(app)
    else:
        psutil.Process(app.pid).suspend()
    goes_off(widget)
    if fault == "Ctrl+C":
        assert app.wait(30) == 130 and "stopped by the operator" in app.stdout.read()
    if fault == "freeze":
        psutil.Process(app.pid).resume()
        assert any("stopped answering" in line for line in app.stdout)
        time.sleep(0.5)
        assert [value for _, channel, value in widget.changes if channel == 1] == [0, 255, 0]
    app.kill()
    app.wait()
    recovered = run("curate", tmp_path / "project")
    assert recovered.code == 0 and "MAY STILL BE ON" not in recovered.err
    assert run("frames", tmp_path / "project", "--json").lines[0]["status"] == "reference"


def test_an_exception_switches_off_and_keeps_the_take(project, widget):
    def watch(status):
        if widget.state.get(1):
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        capture(
            project, "bench", rig_of(widget), Protocol(step=LONG_FOG), may_fire=True, watch=watch
        )
    assert goes_off(widget) and not project.take(1).recording
    assert [event.level for event in project.journal(1) if event.subject == "fog"] == [1, 0]


def test_fog_goes_off_when_the_loop_that_handles_stop_stops_answering(project, widget):
    controls = Controls()

    def watch(status):
        if not any(value for _, _, value in widget.changes):
            controls.answer()
        elif widget.state[1] == 0:
            controls.stop.set()

    capture(
        project,
        "bench",
        rig_of(widget),
        Protocol(step=LONG_FOG),
        may_fire=True,
        controls=controls,
        watch=watch,
    )
    on, off = (event.time_s for event in project.journal(1) if event.subject == "fog")
    assert off - on < SOON_S


def test_after_a_stall_the_fog_stays_off_and_recording_reconnects(launch, widget, tmp_path):
    steps = [{"do": "fog", "seconds": 9}]
    app = launch(
        *capture_arguments(tmp_path, widget.table(), piped("--stall", tmp_path / "stall"), steps)
    )
    fogging(widget)
    (tmp_path / "stall").touch()
    goes_off(widget)
    time.sleep(2.2)
    (tmp_path / "stall").unlink()
    assert app.wait(60) == 1 and "camera stalled" in app.stdout.read()
    assert [value for _, channel, value in widget.changes if channel == 1] == [0, 255, 0]
    first, second = Project(tmp_path / "project").clips(1)
    assert second.start_s > 3 and first.start_s == 0


@pytest.mark.parametrize("fault", ["kill", "suspend", "terminate"])
def test_the_app_switches_off_when_the_guard_dies_or_hangs(widget, fault):
    outputs, reports = GuardedOutputs(rig_of(widget)), []

    def holding(condition):
        outputs.hold(Levels(fog=1))
        reports.extend(outputs.reports())
        return condition

    wait_until(lambda: holding(widget.state.get(1)))
    guard = guard_of(os.getpid())
    loaded = [Path(mapping.path).name for mapping in guard.memory_maps()]
    assert not any(word in name for name in loaded for word in ("torch", "cv2", "avcodec", "Qt"))
    getattr(guard, fault)()
    for _ in range(5000):  # More than its pipe holds.
        outputs.hold(Levels(fog=1))
    wait_until(
        lambda: holding(
            widget.state[1] == 0 and any(report.subject == "lost" for report in reports)
        ),
        SOON_S,
    )
    outputs.close()


def test_a_cameras_program_that_ends_in_mid_fog_is_a_lost_view(run, widget, tmp_path, monkeypatch):
    monkeypatch.setattr("acquire.protocol.clearing._BLIND_S", (2, 2))
    camera, suction = piped("--seconds", 5), widget.table(2)
    result = run(*capture_arguments(tmp_path, widget.table(), camera, suction=suction))
    assert result.code == 1 and "program ended" in result.out and "could not confirm" in result.out
    wait_until(lambda: len(widget.changes) == 6)
    assert [change[1:] for change in widget.changes[2:]] == [(1, 255), (1, 0), (2, 255), (2, 0)]


def test_the_guard_cuts_a_burst_at_its_limit_whatever_the_app_asks(widget):
    outputs = GuardedOutputs(rig_of(widget, limits={"burst_s": 0.5}))
    ends_s = time.monotonic() + 3
    while time.monotonic() < ends_s:
        outputs.hold(Levels(fog=1))
        time.sleep(0.05)
    assert [value for _, channel, value in widget.changes if channel == 1] == [0, 255, 0]
    outputs.close()
    assert any("0.5 s a burst" in report.text for report in outputs.reports())


def test_a_pulled_cable_is_loud_and_off_is_sent_when_it_is_back_even_after_the_app(
    launch, widget, tmp_path
):
    app = launch(*capture_arguments(tmp_path, widget.table()))
    fogging(widget)
    widget.unplug()
    assert app.wait(60) == 1 and "FOG MAY STILL BE ON" in app.stdout.read().splitlines()[-1]
    widget.messages.clear()
    widget.plug_in()
    goes_off(widget)
    wait_until(lambda: not left_on(0))
    assert not any(message[5] for message in widget.messages)


def test_one_link_coming_back_does_not_clear_anothers_alarm(widget, tmp_path):
    (tmp_path / "other").mkdir()
    relay = Device("lcus", tmp_path / "other")
    board = RigOutputs(rig_of(widget, suction=relay.table()), WallClock(), Controls())

    def until(condition):
        wait_until(lambda: (board.hold(Levels(1, 1)), board.reports(), condition())[-1])

    until(lambda: widget.state.get(1) and relay.state.get(1))
    widget.unplug()
    relay.unplug()
    until(lambda: "FOG" in board.alarm and "SUCTION" in board.alarm)
    relay.plug_in()
    until(lambda: "SUCTION" not in board.alarm)
    with pytest.raises(NotOffError, match="FOG MAY STILL BE ON"):
        board.require_off()
    widget.plug_in()
    board.switch_off()
    goes_off(widget)
    relay.unplug()


def test_real_hardware_needs_a_yes_before_its_port_is_even_opened(run, project, widget, tmp_path):
    assert run(*capture_arguments(tmp_path, widget.table())[:-1]).refused("--yes")
    with pytest.raises(SmokepairError, match="explicit yes"):
        capture(project, "bench", rig_of(widget), Protocol(step=LONG_FOG))
    assert run("devices").code == 0 and not widget.messages


def test_a_busy_port_or_a_silent_camera_is_refused_before_anything_fires(
    run, widget, tmp_path, monkeypatch
):
    if HAS_PTY:
        with serial.Serial(str(widget.path), exclusive=True):
            assert run(*capture_arguments(tmp_path, widget.table())).refused(
                widget.path, "in use", "rig.toml, line"
            )
    monkeypatch.setattr("acquire.run.session.FIRST_PICTURE_S", 1.5)
    result = run(
        *capture_arguments(
            tmp_path,
            widget.table(),
            {"source": "pipe", "command": [sys.executable, "-c", "import time; time.sleep(20)"]},
        )
    )
    assert result.code == 1 and "sends no picture" in result.err
    assert (
        not any(value for _, _, value in widget.changes)
        and not Project(tmp_path / "project").takes()
    )


def test_a_manual_rig_asks_for_off_until_the_operator_confirms(project):
    rig = Rig.model_validate({"camera": SMALL_CAMERA, "fog": {"driver": "manual"}})
    controls, cues = Controls(), []

    def watch(status):
        cues.append(status.cue)
        if status.cue == "Switch the fog ON.":
            controls.stop.set()
        if status.confirm:
            assert status.levels.fog and not any(event.level == 0 for event in project.journal(1))
            if cues.count(status.cue) == 8:
                time.sleep(3)  # The walk to the machine is no lapse of the app's.
                controls.confirmed.set()

    capture(
        project,
        "bench",
        rig,
        Protocol(step=LONG_FOG),
        may_fire=True,
        controls=controls,
        watch=watch,
    )
    assert cues.count("Switch the fog OFF, then confirm.") == 8
    assert project.take(1).notes == ["It was stopped by the operator."]
    assert [(event.level, event.text) for event in project.journal(1) if event.subject == "fog"][
        -1
    ] == (
        0,
        "confirmed by the operator",
    )


def test_the_app_never_claims_that_a_manual_output_is_off(launch, tmp_path):
    rig = write_toml(tmp_path / "rig.toml", camera=SMALL_CAMERA, fog={"driver": "manual"})
    app = launch("test-rig", rig, "fog", "--yes")
    said = app.communicate("")[0]
    assert app.returncode == 1 and "Nobody confirmed" in said and "was pulsed" not in said


def test_the_rig_test_pulses_one_output(run, widget, tmp_path):
    rig = write_toml(
        tmp_path / "rig.toml", camera=SMALL_CAMERA, fog=widget.table(1), suction=widget.table(2)
    )
    assert run("test-rig", rig, "suction", "--level", "0.5", "--yes").code == 0
    wait_until(lambda: len(widget.changes) == 4)
    assert [change[1:] for change in widget.changes] == [(1, 0), (2, 0), (2, 128), (2, 0)]
    assert run("test-rig", rig, "fog", "--seconds", "60", "--yes").refused("up to 5 s")
