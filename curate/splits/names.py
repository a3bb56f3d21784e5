"""The names of the splits."""

SPLITS = TRAIN, VALIDATION, TEST = "train", "validation", "test"

SPLIT_WORDS = {
    **dict.fromkeys(("train", "training"), TRAIN),
    **dict.fromkeys(("val", "valid", "validation", "dev"), VALIDATION),
    **dict.fromkeys(("test", "testing", "eval", "evaluation", "held"), TEST),
}
"""The words that other datasets use for them."""
