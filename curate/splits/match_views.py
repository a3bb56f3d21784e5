"""Which clean pictures show the same view. Each is compared closely with only a shortlist."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import TypeVar

from curate.splits.features import FeatureIndex, Features, features_of, same_by_features
from curate.splits.outlines import SAME_VIEW, OutlineIndex, outlines_of
from smokekit.arrays import Field, Picture
from smokekit.imaging.borders import without_bars
from smokekit.parallel import in_order

Member = TypeVar("Member")

CHECKED = (
    "Views were compared by their outlines, which a change of light keeps, and by features, which "
    "find a mirrored, turned, squeezed, letterboxed or zoomed copy. The same place from another "
    "side, or tissue that has changed its shape, may not be recognised."
)

_SHORTLIST = 6


@dataclass(frozen=True)
class View:
    """What is compared of a picture."""

    outlines: Field
    features: Features


def view_of(picture: Picture) -> View:
    """Describe a picture."""
    picture = without_bars(picture)
    return View(outlines_of(picture), features_of(picture))


def match_views(pictures: Iterable[Picture]) -> list[tuple[int, int]]:
    """Return pairs of places of pictures: enough to connect all those of one view."""
    return link_views(list(in_order(partial(view_of, picture) for picture in pictures)))


def link_views(views: Sequence[View], known: int = 0) -> list[tuple[int, int]]:
    """Do the same for described views, of which the first `known` need no links among them."""
    links, outlines, distinct = [], OutlineIndex(len(views)), list[int]()
    for at, view in enumerate(views):
        # Copies would crowd the shortlists, so the first of them stands for all.
        if (twin := outlines.twin(view.outlines)) is not None:
            links.append((at, distinct[twin]))
            continue
        found = outlines.closest(view.outlines, _SHORTLIST) if at >= known else []
        links += [(at, distinct[other]) for other, score in found if score > SAME_VIEW]
        outlines.add(view.outlines)
        distinct.append(at)
    if len(distinct) < 2 or distinct[-1] < known:
        return links
    index = FeatureIndex([views[at].features for at in distinct])
    group_of = {at: group[0] for group in connected(range(len(views)), links) for at in group}

    def by_features(place: int, at: int) -> list[tuple[int, int]]:
        others = (distinct[other] for other in index.candidates(place))
        apart = islice((its for its in others if group_of[its] != group_of[at]), _SHORTLIST)
        mine = views[at].features
        return [(at, other) for other in apart if same_by_features(mine, views[other].features)]

    jobs = (partial(by_features, *both) for both in enumerate(distinct) if both[1] >= known)
    return links + [link for found in in_order(jobs) for link in found]


def connected(
    members: Iterable[Member], links: Iterable[tuple[Member, Member]]
) -> list[list[Member]]:
    """Return the groups that links make of some members, each in the members' order."""
    group = {member: [member] for member in members}
    for first, other in links:
        small, large = sorted((group[first], group[other]), key=len)
        if small is not large:
            large += small
            group |= dict.fromkeys(small, large)
    ordered: dict[int, list[Member]] = {}
    for member, its in group.items():
        ordered.setdefault(id(its), []).append(member)
    return list(ordered.values())
