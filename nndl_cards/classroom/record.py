"""The record of a grading run: a line of JSON as each submission is marked, so none is lost."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from nndl_cards import __version__
from nndl_cards.classroom.labs import Lab, check_format
from nndl_cards.classroom.marking import Mark, Marks
from nndl_cards.classroom.runner import Marked
from nndl_cards.classroom.submissions import Submission
from nndl_cards.core.errors import InputError
from nndl_cards.core.files import read_bytes, read_text, write_text

FORMAT = 1
KIND = "nndl-cards grades"

Line = dict[str, Any]


def heading(lab: Lab, seed: int) -> Line:
    checks = hashlib.sha256(read_bytes(lab.folder / "checks.py")).hexdigest()
    about = {"kind": KIND, "format": FORMAT, "release": __version__}
    return about | {"lab": lab.name, "checks": checks, "seed": seed}


def key(submission: Submission) -> tuple[str, str]:
    return submission.student, hashlib.sha256(submission.source).hexdigest()


def to_line(submission: Submission, marked: Marked) -> Line:
    student, digest = key(submission)
    line: Line = {"student": student, "file": submission.origin, "sha256": digest}
    line |= {"marks": [mark._asdict() for mark in marked.marks], "notes": marked.marks.notes}
    return line | {"skipped": marked.skipped}


def from_line(line: Line, lab: Lab, seed: int) -> Marked:
    marks = tuple(Mark(**mark) for mark in line["marks"])
    return Marked(Marks(lab.title, seed, marks, tuple(line["notes"])), line["skipped"])


def unfinished(path: Path, lab: Lab, seed: int | None) -> list[Line]:
    """The lines of an interrupted run of this lab, heading first, unless `seed` is another's."""
    if not path.exists():
        return []
    try:
        *whole_lines, _ = read_text(path).split("\n")  # a power cut may have torn the last
        first, *others = map(json.loads, filter(str.strip, whole_lines))
        is_ours = first["kind"] == KIND
    except (ValueError, LookupError, TypeError, RecursionError):
        is_ours = False
    if not is_ours:
        raise InputError(f"{path} is not a whole record of grades. Move it, or change --out.")
    check_format(path, first.get("format"), FORMAT)
    wanted = heading(lab, first.get("seed") if seed is None else seed)
    same_run = all(first.get(name) == wanted[name] for name in ("lab", "checks", "seed"))
    return [first, *others] if same_run and {"finished": True} not in others else []


def begin(path: Path, lines: list[Line]) -> None:
    with write_text(path) as file:
        file.writelines(json.dumps(line) + "\n" for line in lines)


def append(path: Path, line: Line) -> None:
    with path.open("a", encoding="utf-8", newline="") as file:
        file.write(json.dumps(line) + "\n")
        file.flush()
        os.fsync(file.fileno())
