"""Reading the TOML files that users write, with errors that name the line."""

import re
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from smokekit.errors import SmokepairError
from smokekit.text_files import read_text
from smokekit.words import guess


class Strict(BaseModel):
    """Settings that refuse unknown keys and never change."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, str_strip_whitespace=True
    )


class KeyedError(ValueError):
    """Raised by a check of a whole table, to put the blame on one key inside it."""

    def __init__(self, message: str, *key: str | int) -> None:
        super().__init__(message)
        self.key = key


Model = TypeVar("Model", bound=Strict)


def load_toml(path: Path, model: type[Model], context: object = None) -> Model:
    """Read and check a file. `context` is handed to the model's checks."""
    return parse_toml(read_text(path), path, model, context)


def parse_toml(text: str, path: Path, model: type[Model], context: object = None) -> Model:
    """Check a file's text."""
    try:
        return model.model_validate(tomllib.loads(text), context=context)
    except tomllib.TOMLDecodeError as error:
        hint = " Put a path with backslashes in 'single quotes'." if "\\" in text else ""
        hint = " Use straight quotes, not curly ones." if re.search("[“”‘’]", text) else hint
        raise SmokepairError(f"{path} is not valid TOML: {error}.{hint}") from error
    except ValidationError as error:
        key, cause = first_problem(error)
        raise SmokepairError(f"{place_of(key, path, text)}: {cause}") from error


def place_of(key: tuple[str | int, ...], path: Path, text: str) -> str:
    """Return a file's name, with the line that holds a key."""
    line = _line_of(text, key)
    return f"{path}, line {line}" if line else str(path)


def first_problem(error: ValidationError) -> tuple[tuple[str | int, ...], str]:
    """Return the key at fault and a sentence about it."""
    problems = error.errors()
    # A misspelt key is reported as unknown and as missing, and the first says more.
    problem = min(problems, key=lambda item: item["type"] != "extra_forbidden")
    key: tuple[Any, ...] = problem["loc"]
    name = next((part for part in reversed(key) if isinstance(part, str)), "")
    if problem["type"] == "extra_forbidden":
        missing = [str(item["loc"][-1]) for item in problems if item["type"] == "missing"]
        return key, f"unknown key “{name}”{guess(name.lower(), missing)}"
    if problem["type"] == "missing":
        return key, f"“{name}” is missing."
    if problem["type"] == "value_error":
        cause = problem["ctx"]["error"]
        return key + getattr(cause, "key", ()), f"{cause}."
    wanted = problem["msg"].replace("Input should", "should")
    return key, f"“{name}” {wanted[0].lower()}{wanted[1:]}."


def _line_of(text: str, key: tuple[str | int, ...]) -> int | None:
    """Return the line of a key, or else of the closest table that would hold it."""
    lines: dict[tuple[str | int, ...], int] = {}
    counts: Counter[tuple[str | int, ...]] = Counter()
    table: tuple[str | int, ...] = ()
    for number, line in enumerate(text.splitlines(), 1):
        if header := re.match(r"\s*(\[\[?)([^\]=]+)\]", line):
            table, names = (), header[2].split(".")
            for depth, name in enumerate(names, 1):
                table += (name.strip(" \"'"),)
                counts[table] += header[1] == "[[" and depth == len(names)
                table += (counts[table] - 1,) if counts[table] else ()
            lines[table] = number
        elif assignment := re.match(r"\s*[\"']?([\w -]+?)[\"']?\s*=", line):
            lines[(*table, assignment[1])] = number
    return next(
        (lines[key[:depth]] for depth in range(len(key), 0, -1) if key[:depth] in lines), None
    )
