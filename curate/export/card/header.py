"""The card's header, which the Hugging Face Hub reads."""

import json
import re

_LICENCES = """
mit apache-2.0 bsd-2-clause bsd-3-clause gpl-3.0 cc0-1.0 odbl odc-by pddl cdla-permissive-2.0
cc-by-3.0 cc-by-4.0 cc-by-sa-3.0 cc-by-sa-4.0 cc-by-nc-3.0 cc-by-nc-4.0 cc-by-nd-4.0
cc-by-nc-sa-3.0 cc-by-nc-sa-4.0 cc-by-nc-nd-3.0 cc-by-nc-nd-4.0
"""
_SIZES = ("n<1K", "1K<n<10K", "10K<n<100K", "100K<n<1M", "1M<n<10M", "10M<n<100M")


def header(title: str, licence: str, pairs: int) -> str:
    """Return the header. The Hub refuses a licence that it does not list, unless as `other`."""
    facts: dict[str, object] = {"pretty_name": title, "task_categories": ["image-to-image"]}
    name = re.sub(r"[^a-z0-9.]+", "-", licence.lower()).strip("-.")
    name = re.sub(r"-(licen[cs]e|international)\b", "", name)
    if (listed := {"cc0": "cc0-1.0"}.get(name, name)) in _LICENCES.split():
        facts["license"] = listed
    elif licence:
        facts |= {"license": "other", "license_name": name[:100] or "other"}
    facts["size_categories"] = [_SIZES[max(len(str(pairs)) - 3, 0)]]
    return "\n".join(["---", *(f"{key}: {json.dumps(its)}" for key, its in facts.items()), "---"])
