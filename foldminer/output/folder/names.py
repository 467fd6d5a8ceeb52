"""Everything that foldminer writes in a results folder."""

import re

from foldminer.output.owner import MANIFESTS

MANIFEST = MANIFESTS["fold"]
FOLDS_JSONL = "folds.jsonl"
FOLDS_TSV = "folds.tsv"
DESCRIPTORS = "descriptors.tsv"
PATTERNS = "patterns.tsv"
LOADINGS = "loadings.tsv"
REJECTS = "rejects.tsv"
REPORT = "report.html"
TABLES = (FOLDS_JSONL, FOLDS_TSV, DESCRIPTORS)
SUMMARIES = (PATTERNS, LOADINGS, REPORT)
ALWAYS = TABLES + SUMMARIES
DRAWINGS = "drawings"
STRUCTURES = "structures"
WAITING = ".foldminer-waiting"
PARTIAL = ".foldminer-partial"

_UNSAFE = re.compile(r"[^A-Za-z0-9_-]+")
_LONGEST_ID = 60


def drawing(number: int, id: str, suffix: str, folder: str = DRAWINGS) -> str:
    """The path of a file of the fold on line `number` of folds.jsonl, safe on any system."""
    name = _UNSAFE.sub("_", id)[:_LONGEST_ID].strip("_") or "fold"
    return f"{folder}/{number:06d}_{name}{suffix}"
