"""Selection and sampling as pure functions."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curate.project.decisions import Decisions
from curate.project.records import FrameId, Origin
from curate.select.by_hand import apply_decisions
from curate.select.checks.frame_checks import failure, own_verdict
from curate.select.checks.neighbour_checks import (
    doubt_hidden_changes,
    doubt_hints,
    doubt_thick_frames,
)
from curate.select.checks.redundancy import thin_out
from curate.select.comparison import Comparison
from curate.select.result import selected
from curate.select.sampler import interval_samples
from curate.select.settings import Settings, band_of
from smokekit.meter.reading import Finding, Reading

REFERENCE = FrameId(1, 0)


def frame(ordinal, density, residual=0, **figures):
    shape = (36, 64)
    opacity = 255 * (1 - np.linspace(0.8, 1.1, 64) * (1 - density)) * np.ones(shape)
    findings = np.full(shape, Finding.SMOKE, np.uint8)
    findings[:2, :2] |= int(Finding.OBJECT) * ("changed_share" in figures)
    none, left = np.zeros(shape, np.uint8), np.full(shape, residual, np.uint8)
    maps = opacity.clip(0, 255).astype(np.uint8), findings, none, none, left
    reading = Reading(*maps, 0, 0, 1, 1 - density, 1, 0, 0)
    values = {"phash": 0, "reference": REFERENCE, "fault": None, "smoke_share": 1} | figures
    return Comparison(ordinal, 2.0 * ordinal, readings=[reading], density=density, **values)


def judged(frames):
    problems = [own_verdict(judged_frame, Settings()) for judged_frame in frames]
    doubt_hidden_changes(frames, problems, Settings())
    doubt_thick_frames(frames, problems, Settings())
    return thin_out(frames, problems, Settings())


def outcomes(*frames):
    return [verdict.reason or verdict.status for verdict in judged([frame(0, 0), *frames])[1:]]


def test_a_frame_is_redundant_only_when_hash_and_map_both_agree():
    frames = frame(1, 0.32), frame(2, 0.321), frame(3, 0.322, phash=-1), frame(4, 0.42, phash=-1)
    assert outcomes(*frames) == ["kept", "redundant", "kept", "kept"]


def test_slow_change_is_judged_against_the_last_kept_frame():
    assert outcomes(*(frame(at, 0.3 + 0.002 * at) for at in range(1, 40))).count("kept") >= 4


def test_a_frame_too_thick_to_check_needs_two_neighbours_that_pass():
    thick = frame(2, 0.88, widest_stderr_px=0.6)
    assert outcomes(frame(1, 0.7), thick, frame(3, 0.95), frame(4, 0.6))[1] == "kept"
    assert outcomes(frame(1, 0.7), thick, frame(3, 0.6, shift_px=3))[1] == "unverified"
    assert outcomes(frame(1, 0.7), thick)[1] == "unverified"


def test_a_small_change_that_fades_into_the_smoke_is_not_taken_for_gone():
    seen = [frame(at, density, 20, changed_share=0.003) for at, density in ((1, 0.4), (2, 0.5))]
    assert outcomes(*seen, frame(3, 0.7, 11), frame(4, 0.8, 8))[2:] == ["unverified"] * 2
    assert outcomes(*seen, frame(3, 0.7, 2), frame(4, 0.8, 2))[2:] == ["kept"] * 2


def test_a_momentary_artefact_casts_no_doubt_on_the_thicker_frames_after_it():
    seen = [replace(frame(at, 0.45, 20, changed_share=0.002), time_s=2 + at / 5) for at in (1, 2)]
    assert outcomes(*seen, frame(3, 0.7, 11)) == ["changed", "changed", "kept"]


def test_lost_contrast_that_the_meter_does_not_call_smoke_is_left_for_review():
    assert outcomes(frame(1, 0.2, smoke_share=0.03)) == ["unverified"]


figures = st.fixed_dictionaries(
    {"density": st.floats(0, 1)},
    optional={
        "shift_px": st.floats(0, 3),
        "changed_share": st.floats(0, 0.01),
        "light_jump": st.floats(0, 0.2),
        "light_share": st.floats(0, 0.2),
        "sharpness": st.floats(0, 3),
        "shift_stderr_px": st.floats(0, 0.5),
        "reference": st.none(),
        "fault": st.just("damaged"),
    },
)


@given(
    st.lists(figures, max_size=25),
    st.dictionaries(st.integers(1, 25), st.booleans()),
    st.sampled_from([REFERENCE, FrameId(1, 99)]),
)
def test_no_failing_frame_is_kept_unless_that_was_confirmed_for_its_reference(
    values, by_hand, confirmed_for
):
    frames = [frame(at, **value) for at, value in enumerate(values, 1)]
    automatic = judged(frames)
    stored = [
        selected(*pair, Settings(), Origin.INTERVAL) for pair in zip(frames, automatic, strict=True)
    ]
    decisions = Decisions(by_hand, kept_against=dict.fromkeys(by_hand, confirmed_for))
    verdicts = apply_decisions(stored, decisions)
    for judged_frame, own in zip(frames, automatic, strict=True):
        verdict, problem = verdicts[judged_frame.ordinal], failure(judged_frame, Settings())
        if verdict.status == "kept" and problem:
            assert by_hand[judged_frame.ordinal] and verdict.failed_check == problem.reason
            assert judged_frame.reference == confirmed_for
        if by_hand.get(judged_frame.ordinal) is False:
            assert verdict.reason == "manual"
        if judged_frame.ordinal not in by_hand:
            assert verdict == own


@given(st.sampled_from([10, 25, 29.97, 60]), st.integers(1, 300), st.floats(1, 5))
def test_samples_stay_within_a_tenth_of_the_interval(fps, keyframe_every, interval_s):
    ordinals = np.arange(int(90 * fps))
    times = ordinals / fps
    picks = interval_samples(times, ordinals % keyframe_every, interval_s)
    assert picks[0] == 0 and times[-1] - times[picks[-1]] < 1.2 * interval_s
    assert np.abs(np.diff(times[picks]) - interval_s).max() <= 0.1 * interval_s + 1e-6


def test_samples_follow_keyframes_that_are_nearly_an_interval_apart():
    ordinals = np.arange(3600)
    assert interval_samples(ordinals / 29.97, ordinals % 60, 2) == list(range(0, 3600, 60))


def test_there_are_seventeen_bands_from_five_to_ninety_percent():
    assert [band_of(density) for density in (0.049, 0.05, 0.15, 0.899, 0.9)] == [
        None,
        0,
        2,
        16,
        None,
    ]


@pytest.mark.parametrize(
    ("hints", "doubted"), [([0.05, 0.5, 0.3, 0.05], [1, 2]), ([0.3, 0.5, 0.6, 0.4], [])]
)
def test_a_hint_of_an_object_counts_only_if_smoke_as_thick_gives_none(hints, doubted):
    frames = [frame(at, 0.8, object_hint=hint) for at, hint in enumerate(hints)]
    doubt_hints(frames, verdicts := [None] * len(frames))
    assert [at for at, verdict in enumerate(verdicts) if verdict] == doubted
