"""The teacher's side: mark a whole class, and write its marks, feedback and report."""

import re
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import NamedTuple

from nndl_cards.classroom import record
from nndl_cards.classroom.contest import DEALS, hold_tournament
from nndl_cards.classroom.labs import Lab, LabName, find_lab
from nndl_cards.classroom.marking import Marks, nothing
from nndl_cards.classroom.report import Grades, write_report
from nndl_cards.classroom.runner import Marked, mark_apart
from nndl_cards.classroom.student import short_seed
from nndl_cards.classroom.submissions import Submission, collect
from nndl_cards.core.errors import InputError, check_whole
from nndl_cards.core.files import FilePath, check_writable, write_text
from nndl_cards.core.tables import write_rows

MAX_NAME = 50  # characters of a feedback file's name: 200 bytes at most
UNFIT = re.compile(r'[<>:"/\\|?*]|^\.|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.IGNORECASE)


class Outputs(NamedTuple):
    marks: Path
    report: Path
    record: Path
    feedback: Path


def outputs(out: FilePath) -> Outputs:
    """The files that go with grades.csv: grades.html, grades.jsonl and grades-feedback/."""
    path = check_writable(out)
    if path.suffix.lower() != ".csv":
        raise InputError(f"The marks are a CSV file, not {out}. End the name with .csv.")
    report, lines = (check_writable(path.with_suffix(end)) for end in (".html", ".jsonl"))
    return Outputs(path, report, lines, path.with_name(f"{path.stem}-feedback"))


def grade(
    lab: LabName,
    submissions: FilePath,
    out: FilePath = "grades.csv",
    seed: int | None = None,
    workers: int = 2,
    *,
    deals: int = DEALS,
    verbose: bool = True,
) -> Grades:
    """Mark every submission in a folder or zip, each in its own process. It is not a sandbox.

    An interrupted run goes on from where it stopped when it is started again. A lab with a
    tournament then plays `deals` deals a bot, or none if that is 0.
    """
    found, paths = find_lab(lab), outputs(out)
    workers, deals = check_whole("workers", workers), check_whole("deals", deals, least=0)
    handed_in, remarks = collect(submissions, found.name, [path.resolve() for path in paths])

    def say(text: str) -> None:
        if verbose:
            print(text, flush=True)

    lines = record.unfinished(paths.record, found, seed)
    seed = lines[0]["seed"] if lines else short_seed(seed)
    earlier = {(line["student"], line["sha256"]): line for line in lines[1:]}
    kept = {each: earlier[record.key(each)] for each in handed_in if record.key(each) in earlier}
    done = {each: record.from_line(line, found, seed) for each, line in kept.items()}
    paths.feedback.mkdir(exist_ok=True)
    record.begin(paths.record, [record.heading(found, seed), *kept.values()])
    say(f"{found.title}: {len(handed_in)} submission(s), seed {seed}.")
    if done:
        say(f"Going on from an interrupted run, in which {len(done)} were marked.")

    names = _feedback_names(handed_in)
    waiting = [each for each in handed_in if each not in done]
    try:
        with closing(_mark_all(found, waiting, seed, workers)) as results:
            for each, marked in results:
                with write_text(paths.feedback / names[each.student]) as file:
                    file.write(f"{each.student}\n{marked.marks}\n")
                record.append(paths.record, record.to_line(each, marked))
                done[each] = marked
                say(f"{len(done):>4}  {each.student}: {marked.marks.total:g}")
    finally:
        marks = {each.student: done[each].marks for each in handed_in if each in done}
        _write_marks(paths.marks, found, marks)

    grades = Grades(found.title, seed, marks, tuple(remarks))
    write_report(paths.report, grades)
    if found.tournament and deals:
        say(f"The marks are in {paths.marks}. The tournament is starting.")
        standings, absent = hold_tournament({e: done[e] for e in handed_in}, deals, seed, workers)
        grades = replace(grades, tournament=standings, remarks=(*remarks, *absent))
        write_report(paths.report, grades)
    record.append(paths.record, {"finished": True})
    return grades


def mark_submission(
    lab: Lab, submission: Submission, seed: int, cancel: Event | None = None
) -> Marked:
    if submission.problem:
        zeros = tuple(nothing(exercise, "missing") for exercise in lab.exercises)
        return Marked(Marks(lab.title, seed, zeros, (submission.problem,)), [])
    return mark_apart(lab, submission.source, seed, cancel)


def _mark_all(
    lab: Lab, submissions: list[Submission], seed: int, workers: int
) -> Generator[tuple[Submission, Marked], None, None]:
    """Each result as soon as it is ready. The threads only wait for their processes."""
    cancel, threads = Event(), ThreadPoolExecutor(workers)
    try:
        jobs = {threads.submit(mark_submission, lab, s, seed, cancel): s for s in submissions}
        for job in as_completed(jobs):
            yield jobs[job], job.result()
    finally:
        cancel.set()
        threads.shutdown(cancel_futures=True)


def _write_marks(path: Path, lab: Lab, marks: dict[str, Marks]) -> None:
    header = ["student", *(exercise.name for exercise in lab.exercises), "total"]
    rows = (
        [student, *(f"{mark.score:g}" for mark in theirs), f"{theirs.total:g}"]
        for student, theirs in marks.items()
    )
    write_rows(path, [header, *rows])


def _feedback_names(submissions: list[Submission]) -> dict[str, str]:
    """A file name for each student that every system allows, and that no other has."""
    names, taken = {}, set()
    for submission in submissions:
        name = UNFIT.sub("_", submission.student)[:MAX_NAME]
        while name.casefold() in taken:
            name += "_"
        taken.add(name.casefold())
        names[submission.student] = f"{name}.txt"
    return names
