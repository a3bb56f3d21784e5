"""Croissant 1.0 metadata, from which a program can load the pairs."""

import re
from pathlib import PurePosixPath
from typing import Any

from curate.export.card.about import About
from curate.export.files.writer import RECORDS, Writer

_TERMS = """
citeAs column equivalentProperty extract field fileObject fileProperty fileSet format includes
isLiveDataset jsonPath key md5 parentField path recordSet references regex repeated replace
samplingRate separator source subField transform
"""
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    **{term: f"cr:{term}" for term in _TERMS.split()},
}
_TYPES = {str: "sc:Text", int: "sc:Integer", float: "sc:Float"}


def croissant(writer: Writer, title: str, about: About, date: str) -> dict[str, Any]:
    """Describe the record set `pairs`: every column of the records, and the pictures."""
    shards = list(dict.fromkeys(record["shard"] for record in writer.records if "shard" in record))
    files = [_file(writer, RECORDS, "application/jsonlines")]
    files += [_file(writer, shard, "application/x-tar") for shard in shards]
    columns = {name: _TYPES[type(value)] for name, value in writer.records[0].items()}
    sources = {
        name: {"fileObject": {"@id": RECORDS}, "extract": {"column": name}} for name in columns
    }
    roles = [role for role in writer.roles if role in ("smoky", "clean", "pair")]
    record_sets: list[dict[str, Any]] = []
    # mlcroissant makes one join in a record set, so each side's pictures are joined on in turn.
    for role in roles:
        folders = {PurePosixPath(record[f"{role}_file"]).parent for record in writer.records}
        found: dict[str, Any] = {"includes": sorted(f"{folder}/*.png" for folder in folders)}
        if shards:
            found = {
                "includes": f"*.{role}.png",
                "containedIn": [{"@id": shard} for shard in shards],
            }
        pictures = f"{role}-pictures"
        files.append(_node("FileSet", pictures) | {"encodingFormat": "image/png", **found})
        of_set = {"fileSet": {"@id": pictures}}
        columns[role], sources[role] = (
            "sc:ImageObject",
            of_set | {"extract": {"fileProperty": "content"}},
        )
        name = "pairs" if role == roles[-1] else f"{role}-rows"
        fields = {
            column: _node("Field", f"{name}/{column}")
            | {"dataType": kind, "source": sources[column]}
            for column, kind in columns.items()
        }
        path = of_set | {"extract": {"fileProperty": "fullpath"}, "transform": {"regex": "^(.*)$"}}
        fields[f"{role}_file"] |= {"source": path, "references": sources[f"{role}_file"]}
        record_sets.insert(0, _node("RecordSet", name) | {"field": list(fields.values())})
        sources = {column: {"field": {"@id": f"{name}/{column}"}} for column in columns}
    authors = [" ".join(name.split()) for name in about.authors.split(";") if name.strip()]
    stated = {
        "creator": [{"@type": "sc:Person", "name": name} for name in authors],
        "license": about.licence,
        "citeAs": about.citation,
        "version": ".".join([*about.version.split("."), "0", "0"][:3]) if about.version else "",
        "datePublished": date,
    }
    return {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": re.sub(r"[^A-Za-z0-9]+", "-", title).strip("-")[:200] or "pairs",
        "alternateName": title,
        "description": about.description
        or "Smoky pictures, each with a clean one of the same view.",
        **{key: value for key, value in stated.items() if value},
        "distribution": files,
        "recordSet": record_sets,
    }


def _node(kind: str, name: str) -> dict[str, Any]:
    return {"@type": f"cr:{kind}", "@id": name, "name": name}


def _file(writer: Writer, path: str, kind: str) -> dict[str, Any]:
    facts = {"contentUrl": path, "encodingFormat": kind, "sha256": writer.checksums[path]}
    return _node("FileObject", path) | facts
