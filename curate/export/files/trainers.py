"""What each layout's trainer needs: the lines to change in it, and the sizes that it can load."""

from collections.abc import Collection
from dataclasses import dataclass

from smokekit.arrays import Size
from smokekit.words import listed


@dataclass(frozen=True)
class Trainer:
    """`FOLDER` stands for the export in its texts."""

    name: str
    advice: str
    lines: str
    patch_px: int = 0
    """The side that its usual settings cut from each picture."""
    one_size: bool = False


TRAINERS = {
    "default": Trainer(
        "BasicSR",
        'Load it with `datasets.load_dataset("imagefolder", data_dir=FOLDER)`. For BasicSR, set '
        "these in the options file:",
        """\
scale: 1
datasets:
  train:
    type: PairedImageDataset
    dataroot_lq: FOLDER/train/smoky
    dataroot_gt: FOLDER/train/clean
    # Remove meta_info_file. gt_size must not be over the pictures' shorter side.
  val:
    type: PairedImageDataset
    dataroot_lq: FOLDER/validation/smoky
    dataroot_gt: FOLDER/validation/clean""",
        128,
    ),
    "restormer": Trainer(
        "Restormer",
        "In `Deraining/Options/Deraining_Restormer.yml`, set:",
        """\
datasets:
  train:
    dataroot_lq: FOLDER/train/smoke/input
    dataroot_gt: FOLDER/train/smoke/target
  val:
    dataroot_lq: FOLDER/val/smoke/input
    dataroot_gt: FOLDER/val/smoke/target""",
        384,
    ),
    "dehazeformer": Trainer(
        "DehazeFormer",
        "DehazeFormer validates on `test` while it trains, so `smoke/test` is the validation "
        "split, and `smoke-held-out` the test split. Its `patch_size` is in `configs/indoor`.",
        """\
python train.py --model dehazeformer-t --exp indoor --data_dir FOLDER --dataset smoke
python test.py --model dehazeformer-t --exp indoor --data_dir FOLDER --dataset smoke-held-out""",
        256,
    ),
    "ffa-net": Trainer(
        "FFA-Net",
        "`RESIDE/ITS` is the train split, `RESIDE/SOTS/indoor` the validation split, and "
        "`held-out` the test split. `RESIDE/OTS` and `RESIDE/SOTS/outdoor` hold one train pair, "
        "only because FFA-Net opens them as it starts.",
        """\
# In net/data_utils.py, set: path='FOLDER'
python main.py --net ffa --crop --crop_size 240 --trainset its_train --testset its_test""",
        240,
        one_size=True,
    ),
    "uformer": Trainer(
        "Uformer",
        "Uformer pairs by position, so never delete a file from one side. Use this script, "
        "because `train_denoise.py` validates on whole pictures, which it takes for squares.",
        """\
python train/train_motiondeblur.py --arch Uformer_B --mode deblur --dataset smoke \\
    --train_ps 256 --train_dir FOLDER/train --val_ps 256 --val_dir FOLDER/val""",
        256,
    ),
    "pix2pix": Trainer(
        "pix2pix",
        "Each picture is the smoky one and then the clean one.",
        "python train.py --dataroot FOLDER --name smoke --model pix2pix --direction AtoB",
    ),
    "webdataset": Trainer(
        "WebDataset",
        "A sample has `smoky.png`, `clean.png` and `json`.",
        """\
shards = sorted(glob.glob("FOLDER/train/*.tar"))
webdataset.WebDataset(shards).decode("rgb").to_tuple("smoky.png", "clean.png")""",
    ),
}


def describe_sizes(sizes: Collection[Size]) -> str:
    """Return "640×360 and 1280×720"."""
    return listed([f"{width}×{height}" for width, height in sorted(sizes)])


def size_remarks(layout: str, sizes: Collection[Size]) -> list[str]:
    """Say if a layout's trainer would fail on pictures of these sizes."""
    trainer, remarks = TRAINERS[layout], []
    if small := [size for size in sizes if min(size) < trainer.patch_px]:
        remarks.append(
            f"Pictures of {describe_sizes(small)} are too small for {trainer.name}'s usual patch "
            f"of {trainer.patch_px} px. Export at a larger size, or give it a smaller patch."
        )
    if trainer.one_size and len(sizes) > 1:
        remarks.append(
            f"{trainer.name} cannot batch whole pictures of mixed sizes "
            f"({describe_sizes(sizes)}). Export at one size, or train it with a crop."
        )
    return remarks
