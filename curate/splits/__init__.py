"""Train, validation and test, with no view in two of them."""
