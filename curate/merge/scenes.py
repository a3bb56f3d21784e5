"""Whether a scene of the other project is the scene of the same name in this one."""

from itertools import count

from curate.project.clean_frames import clean_thumbnails
from curate.project.project import MAX_NAME_LENGTH, Project
from curate.project.records import Take
from curate.splits.match_views import match_views
from smokekit.video.pictures.maps import decode
from smokekit.words import folded


def match_scenes(
    project: Project, source: Project, arriving: list[Take], known: dict[int, int]
) -> tuple[dict[str, str], list[str]]:
    """Return the name here of each scene that is brought in, and a sentence on each clash."""
    ours, our_takes, their_takes = project.scenes(), project.takes(), source.takes()
    scene_of = {take.id: take.scene for take in our_takes}
    earlier = {take.scene: scene_of[known[take.id]] for take in their_takes if take.id in known}
    shot, wanted = {take.scene for take in their_takes}, {take.scene for take in arriving}
    used = {name.casefold() for name in (*ours, *source.scenes())}
    names, remarks = {}, []
    for name, attributes in source.scenes().items():
        if name in shot and name not in wanted:
            continue
        here = project.spelling_of(name)
        names[name] = earlier.get(name, here)
        if name in earlier or here not in scene_of.values() or name not in shot:
            continue
        levels = {folded(key): folded(level) for key, level in ours[here].items()}
        agree = all(
            levels.get(folded(key), folded(level)) == folded(level)
            for key, level in attributes.items()
        )
        if agree and _share_a_view(_references(project, here), _references(source, name)):
            remarks.append(
                f"Both projects have the scene {name}, with the same view. It is one scene."
            )
            continue
        numbered = (f"{name[: MAX_NAME_LENGTH - 10]} ({number})" for number in count(2))
        names[name] = next(free for free in numbered if free.casefold() not in used)
        used.add(names[name].casefold())
        differs = "view" if agree else "attributes"
        remarks.append(
            f"Both projects have a scene {name}, but not the same {differs}. "
            f"Theirs is now {names[name]}."
        )
    return names, remarks


def _references(project: Project, scene: str) -> list[bytes]:
    takes = {take.id for take in project.takes() if take.scene == scene}
    with project.index.read() as connection:
        return [
            jpeg for frame, jpeg in clean_thumbnails(connection).items() if frame.take_id in takes
        ]


def _share_a_view(ours: list[bytes], theirs: list[bytes]) -> bool:
    links = match_views(map(decode, ours + theirs))
    return any(min(link) < len(ours) <= max(link) for link in links)
