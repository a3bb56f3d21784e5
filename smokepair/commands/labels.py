"""The commands that label references with depth and masks."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from smokekit.errors import SmokepairError
from smokekit.words import listed
from smokepair.terminal.arguments import (
    ProjectPath,
    TakeName,
)
from smokepair.terminal.output import complain, progress_bar

if TYPE_CHECKING:
    from curate.project.project import Project
    from curate.project.records import FrameId

commands = typer.Typer()

_PANEL = "Labels"

Reference = Annotated[
    int | None, typer.Option("--frame", metavar="N", help="Which reference, if there are several.")
]
Right = Annotated[bool, typer.Option("--right", help="The right eye.")]
MatcherName = Annotated[str, typer.Option("--matcher", metavar="NAME", help="The stereo matcher.")]


def _reference(project: "Project", name: str, frame: int | None) -> "FrameId":
    from curate.project.frames import references_in_use
    from curate.project.labels import load_labels

    take_id = project.take(name).id
    every = references_in_use(project, [take_id], kept=False)
    if frame is not None:  # A frame that was labelled may have stopped being a reference.
        owned = {label.frame for label in load_labels(project) if label.frame.take_id == take_id}
        every = sorted({*every, *owned})
    if not every:
        raise SmokepairError(f"{name} has no reference to label.")
    if len(found := [reference for reference in every if frame in (None, reference.ordinal)]) != 1:
        frames = listed([reference.ordinal for reference in every], 20)
        raise SmokepairError(f"Choose a reference of {name} with --frame: {frames}.")
    return found[0]


@commands.command(rich_help_panel=_PANEL)
def calibrate(
    folder: ProjectPath,
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FILE]...", help="One file or two, of OpenCV, ROS, Kalibr or SCARED."
        ),
    ] = None,
    unit: Annotated[
        str | None, typer.Option(metavar="mm|cm|m", help="Of the baseline in the file.")
    ] = None,
    take: Annotated[
        str | None, typer.Option(metavar="NAME", help="A take of a checkerboard.")
    ] = None,
    corners: Annotated[str, typer.Option(metavar="9x6", help="The board's inner corners.")] = "9x6",
    square_mm: Annotated[float | None, typer.Option(metavar="MM", help="A square's side.")] = None,
) -> None:
    """Set the stereo calibration that `depth` uses, from a file or a checkerboard take."""
    from curate.export.options import size_named
    from curate.labels import depth as depths
    from curate.project.project import Project

    project = Project(folder)
    if files and not take:
        print(depths.calibrate_from_files(project, files, unit))
    elif take and square_mm is not None and not files:
        with progress_bar() as progress:
            board = size_named(corners), square_mm
            print(depths.calibrate_from_take(project, project.take(take), *board, progress))
    else:
        raise SmokepairError("Give a FILE, or else --take with --square-mm.")


@commands.command(rich_help_panel=_PANEL)
def depth(
    folder: ProjectPath,
    takes: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TAKE]...", help="By default every stereo take with no depth."),
    ] = None,
    matcher: MatcherName = "opencv-sgbm",
) -> None:
    """Label stereo references with depth. Their pairs are then exported rectified."""
    from curate.labels.depth import label_depth
    from curate.project.project import Project

    project = Project(folder)
    with progress_bar() as progress:
        outcomes = list(
            label_depth(project, list(map(project.take, takes or [])), matcher, progress)
        )
    for outcome in outcomes:
        (print if isinstance(outcome, str) else complain)(outcome)
    raise typer.Exit(not all(isinstance(outcome, str) for outcome in outcomes))


@commands.command(rich_help_panel=_PANEL)
def disparity(
    left: Annotated[Path, typer.Argument(metavar="LEFT")],
    right: Annotated[Path, typer.Argument(metavar="RIGHT")],
    out: Annotated[
        Path, typer.Argument(metavar="OUT", help="A .tiff of pixels, or a .png to look at.")
    ],
    matcher: MatcherName = "opencv-sgbm",
) -> None:
    """Match two rectified pictures, to try a matcher."""
    import numpy as np

    from curate.labels.matching import coloured, find_matcher
    from smokekit.video.pictures.maps import encode
    from smokekit.video.pictures.reading import read_picture

    eyes = read_picture(left), read_picture(right)
    if eyes[0].shape != eyes[1].shape:
        raise SmokepairError(f"{left} and {right} differ in size.")
    if out.suffix.lower() not in (".png", ".tif", ".tiff") or out.exists():
        raise SmokepairError(f"{out} must be a new file that ends in .tiff or .png.")
    found = find_matcher(matcher)(*eyes)
    if not (valid := np.isfinite(found)).any():
        raise SmokepairError(f"{left} and {right} match nowhere.")
    shown = out.suffix.lower() == ".png"
    out.write_bytes(encode(coloured(found, valid) if shown else found))
    low, high = np.quantile(found[valid], [0.01, 0.99])
    print(f"{valid.mean():.0%} of pixels matched, at disparities from {low:.1f} to {high:.1f} px.")


@commands.command(rich_help_panel=_PANEL)
def mask(
    folder: ProjectPath,
    take: TakeName,
    click: Annotated[
        list[str] | None, typer.Option(metavar="X,Y", help="A pixel inside the thing.")
    ] = None,
    avoid: Annotated[
        list[str] | None, typer.Option(metavar="X,Y", help="A pixel outside it.")
    ] = None,
    brush: Annotated[
        list[str] | None, typer.Option(metavar="X,Y,RADIUS", help="Add a dab.")
    ] = None,
    erase: Annotated[
        list[str] | None, typer.Option(metavar="X,Y,RADIUS", help="Remove one.")
    ] = None,
    file: Annotated[Path | None, typer.Option(metavar="IMAGE", help="Import a mask.")] = None,
    name: Annotated[str, typer.Option("--name", metavar="NAME")] = "instrument",
    show: Annotated[
        Path | None, typer.Option(metavar="PNG", help="Draw the mask in a new file.")
    ] = None,
    frame: Reference = None,
    right: Right = False,
    model: Annotated[
        str, typer.Option(metavar="NAME|FOLDER", help="The SAM 2 model.")
    ] = "facebook/sam2.1-hiera-tiny",
) -> None:
    """Mask a thing in a take's reference: by clicks with SAM, with a brush, or from a file."""
    from curate.export.options import numbers
    from curate.labels.masks import Labeller, Stroke, tinted
    from curate.project.project import Project
    from smokekit.video.pictures.maps import encode

    clicks = [
        (x, y, inside)
        for texts, inside in ((click, True), (avoid, False))
        for x, y in (numbers(text, "320,240") for text in texts or [])
    ]
    strokes = [
        Stroke([(x, y)], radius, adds)
        for texts, adds in ((brush, True), (erase, False))
        for x, y, radius in (numbers(text, "320,240,10") for text in texts or [])
    ]
    if not (clicks or strokes or file) or (clicks and file):
        raise SmokepairError(
            "Give --click or else --file, or correct a mask with --brush or --erase."
        )
    if show and show.exists():
        raise SmokepairError(f"{show} exists; name a new file.")
    project = Project(folder)
    labeller = Labeller(project, _reference(project, take, frame), int(right))
    if file:
        made = labeller.import_mask(name, file)
    if clicks:
        made = labeller.click(name, clicks, model)
    if strokes:
        made = labeller.brush(name, strokes)
    if show:
        show.write_bytes(encode(tinted(labeller.picture, made)))
    print(f"The mask “{name}” covers {made.mean():.1%} of the reference.")


@commands.command("import-depth", rich_help_panel=_PANEL)
def import_depth(
    folder: ProjectPath,
    take: TakeName,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="TIFF, 16-bit PNG or .npy.")],
    unit_mm: Annotated[float, typer.Option(metavar="MM", help="What a value of 1 means.")] = 1.0,
    rectified: Annotated[
        bool, typer.Option("--rectified", help="It was made on the rectified picture.")
    ] = False,
    frame: Reference = None,
    right: Right = False,
) -> None:
    """Label a take's reference with a depth map that was made elsewhere."""
    from curate.labels.masks import Labeller
    from curate.project.project import Project

    project = Project(folder)
    labeller = Labeller(project, _reference(project, take, frame), int(right))
    made = labeller.import_depth(file, unit_mm, rectified)
    print(f"Depth is known at {(made > 0).mean():.0%} of pixels, up to {made.max():,.1f} mm.")


@commands.command(rich_help_panel=_PANEL)
def labels(
    folder: ProjectPath,
    take: Annotated[str | None, typer.Argument(metavar="[TAKE]")] = None,
    remove_mask: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    remove_depth: Annotated[
        bool, typer.Option("--remove-depth", help="And stop rectifying its pairs.")
    ] = False,
    undo: Annotated[
        bool, typer.Option("--undo", help="Undo the last change to its labels.")
    ] = False,
    frame: Reference = None,
) -> None:
    """List the labels, remove one from a take's reference, or undo the last change to them."""
    from curate.project.labels import LabelKind, load_labels, remove_labels, undo_labels
    from curate.project.project import Project
    from smokekit.video.stereo import EYES

    project = Project(folder)
    only = _reference(project, take, frame) if take else None
    if undo:
        if not only:
            raise SmokepairError("Name the TAKE whose labels were changed.")
        undo_labels(project, only)
    removals: list[str | None] = [remove_mask] if remove_mask else []
    if remove_depth:
        removals.append(None)
    for name in removals:
        if not only or not remove_labels(project, only, name):
            raise SmokepairError("Name a TAKE whose reference has that label.")
    takes = {listed_take.id: listed_take for listed_take in project.takes()}
    for label in load_labels(project):
        if only in (None, label.frame) and label.kind != LabelKind.CALIBRATION:
            owner = takes[label.frame.take_id]
            eye = "" if owner.layout == "mono" else f", {EYES[label.eye]} eye"
            what = f"{label.kind} {label.name}".strip()
            print(
                f"{owner.name}, frame {label.frame.ordinal}{eye}: {what} ({label.facts['made_by']})"
            )
