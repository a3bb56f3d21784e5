"""The protocol that gives a scene the pairs which the project's target still lacks."""

from acquire.protocol.steps import FILL, Protocol, Step, load_protocol
from curate.plan.counts import count_scenes
from curate.plan.target import load_target
from curate.project.project import Project
from smokekit.errors import SmokepairError
from smokekit.words import count

_SECONDS_A_PAIR = 12
_LEAST_S, _MOST_S = 1800, 11 * 3600


def filling_protocol(project: Project, scene: str) -> Protocol:
    """Return a sweep for just the pairs that are missing, band by band."""
    if not (target := load_target(project)).per_scene:
        raise SmokepairError(
            f"The protocol “{FILL}” needs a target of pairs for each scene, in the plan."
        )
    name = project.spelling_of(scene)
    held = next((known.densities for known in count_scenes(project) if known.name == name), [])
    if not any(missing := target.missing(held)):
        raise SmokepairError(f"{name} already has its {count(target.per_scene, 'pair')}.")
    limit_s = min(max(_LEAST_S, _SECONDS_A_PAIR * sum(missing)), _MOST_S)
    sweep = Step(do="sweep", seconds=limit_s, pairs_by_band=tuple(missing))
    return Protocol(
        name=FILL,
        description=f"Short bursts of fog, until this scene has {count(sum(missing), 'more pair')} "
        "in the bands that lack them.",
        step=tuple(sweep if step.do == "sweep" else step for step in load_protocol("sweep").step),
    )
