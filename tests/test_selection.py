"""Selection and sampling as pure functions."""

from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from curate.project.records import FrameId, Measurement, Origin
from curate.select.checks import failure
from curate.select.rules import select
from curate.select.sampler import interval_samples
from curate.select.settings import Settings, band_of


def frame(ordinal, density, residual=0, **figures):
    shape = np.linspace(0.8, 1.1, 576) * (1 - density) * 255
    values = {
        "phash": 0,
        "reference": FrameId(1, 0),
        "contrast": 1 - density,
        "airlight": density,
        "transmission": shape.clip(0, 255).astype(np.uint8).tobytes(),
        "residual": bytes([residual]) * 576,
    }
    return Measurement(ordinal, 2.0 * ordinal, Origin.INTERVAL, density=density, **values | figures)


def outcomes(*frames, by_hand=None):
    verdicts = select(1, [frame(0, 0), *frames], Settings(), by_hand or {})
    return [verdicts[one.ordinal].reason or verdicts[one.ordinal].status for one in frames]


def test_a_frame_is_redundant_only_when_hash_and_map_both_agree():
    frames = frame(1, 0.32), frame(2, 0.321), frame(3, 0.322, phash=-1), frame(4, 0.42, phash=-1)
    assert outcomes(*frames) == ["kept", "redundant", "kept", "kept"]


def test_slow_change_is_judged_against_the_last_kept_frame():
    assert outcomes(*(frame(at, 0.3 + 0.002 * at) for at in range(1, 40))).count("kept") >= 4


def test_a_frame_too_thick_to_check_needs_two_neighbours_that_pass():
    thick = frame(2, 0.88, doubt_px=0.6)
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


def test_a_faint_darkening_beside_a_person_is_not_a_pair():
    frames = frame(1, 0.01, changed_share=0.1), frame(2, 0.02, peak=0.4), frame(3, 0.0)
    assert outcomes(*frames) == ["changed", "unverified", "clear"]


figures = st.fixed_dictionaries(
    {"density": st.floats(0, 1)},
    optional={
        "shift_px": st.floats(0, 3),
        "changed_share": st.floats(0, 0.01),
        "light_change": st.floats(0, 0.2),
        "doubt_px": st.floats(0, 0.5),
        "reference": st.none(),
        "fault": st.just("damaged"),
    },
)


@given(st.lists(figures, max_size=25), st.dictionaries(st.integers(1, 25), st.booleans()))
def test_no_failing_frame_is_kept_without_its_check_being_named(values, by_hand):
    frames = [frame(at, **one) for at, one in enumerate(values, 1)]
    verdicts, automatic = (select(1, frames, Settings(), hand) for hand in (by_hand, {}))
    for one in frames:
        verdict, problem = verdicts[one.ordinal], failure(one, Settings())
        if verdict.status == "kept" and problem:
            assert by_hand[one.ordinal] and verdict.failed_check == problem.reason and one.reference
        if by_hand.get(one.ordinal) is False:
            assert verdict.reason == "manual"
        if one.ordinal not in by_hand:
            assert verdict == automatic[one.ordinal]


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
    assert [band_of(one) for one in (0.049, 0.05, 0.15, 0.899, 0.9)] == [None, 0, 2, 16, None]
