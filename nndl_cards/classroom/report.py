"""A class's results, and the one page of HTML that shows them. It loads nothing from outside."""

import math
import statistics
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING

from nndl_cards.classroom.marking import FINISHED, Marks
from nndl_cards.core.files import FilePath, write_text
from nndl_cards.core.tables import format_table

if TYPE_CHECKING:
    from nndl_cards.holdem import Tournament

MOST_MISTAKES = 12
TROUBLES = {
    "not started": "Not started.",
    "missing": "The function is missing, or is not valid Python.",
    "error": "It raised an error, or gave an answer that the game refused.",
    "stopped": "It was stopped: too slow, waiting for input, or a crash.",
    "borrowed": "It calls the package's own version.",
}
STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2330; background: #fff;
       max-width: 64rem; margin: 2rem auto; padding: 0 1rem }
h1 { margin-bottom: 0 } h2 { margin: 2.2rem 0 .4rem } p { color: #4a5568; margin: .3rem 0 }
section { overflow-x: auto } li { overflow-wrap: anywhere }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .6rem; border-bottom: 1px solid #dfe3ea; text-align: right }
th { font-size: 13px; color: #4a5568; vertical-align: bottom }
.text { text-align: left } .none { background: #fbdcd7 } .some { background: #fdf0cd }
.track { position: relative; height: 14px; min-width: 12rem; background: #eef1f5 }
.track div { position: absolute; top: 0; height: 100%; background: #2b6cb0 }
.track .range { top: 5px; height: 4px; background: #7da9d8 }
.track .zero { width: 1px; background: #4a5568 } .track .dot { width: 4px; margin-left: -2px }
"""


@dataclass(frozen=True)
class Grades:
    """The `marks` of each student, and `remarks` on the files that need the teacher's eye."""

    title: str
    seed: int
    marks: dict[str, Marks]
    remarks: tuple[str, ...]
    tournament: "Tournament | None" = None

    def hardest(self) -> list[tuple[str, float, int]]:
        """Each exercise's mean share of its points, lowest first, and how many got them all."""
        rows = [
            (
                marks[0].name,
                statistics.fmean(mark.score / mark.points for mark in marks),
                sum(mark.status == "right" for mark in marks),
            )
            for marks in zip(*self.marks.values())
        ]
        return sorted(rows, key=lambda row: row[1])

    def mistakes(self) -> list[tuple[str, str, int]]:
        """The exercise, the mistake and how many made it, commonest first."""
        counts = Counter(
            (mark.name, mark.mistake or TROUBLES[mark.status])
            for marks in self.marks.values()
            for mark in marks
            if mark.mistake or mark.status not in FINISHED
        )
        return [(*mistake, count) for mistake, count in counts.most_common()]

    def summary(self) -> str:
        totals = [marks.total for marks in self.marks.values()]
        points = next(iter(self.marks.values())).points
        return (
            f"{len(totals)} submission(s). Mean {statistics.fmean(totals):.1f} and median "
            f"{statistics.median(totals):.1f}, out of {points:g}. Seed {self.seed}."
        )

    def __repr__(self) -> str:
        rows = [(name, f"{share:.0%}", right) for name, share, right in self.hardest()]
        table = format_table([("exercise", "mean", "full marks"), *rows])
        standings = [repr(self.tournament)] if self.tournament else []
        return "\n\n".join(
            filter(None, [self.summary(), table, *standings, "\n".join(self.remarks)])
        )


def write_report(path: FilePath, grades: Grades) -> None:
    parts = [f"<h1>{escape(grades.title)}</h1><p>{grades.summary()}</p>"]
    if grades.remarks:
        items = "".join(f"<li>{escape(remark)}</li>" for remark in grades.remarks)
        parts.append(f"<h2>To look at</h2><ul>{items}</ul>")
    parts += [_hardest(grades), _mistakes(grades)]
    if grades.tournament:
        parts.append(_standings(grades.tournament))
    parts.append(_marks(grades))
    with write_text(path) as file:
        file.write(
            '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
            '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
            '<meta http-equiv="Content-Security-Policy" '
            "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
            f"<title>{escape(grades.title)}</title><style>{STYLE}</style></head><body>\n"
            + "\n".join(parts)
            + "\n</body></html>\n"
        )


def _hardest(grades: Grades) -> str:
    rows = (
        [_text(name), _track(f'<div style="width:{share:.1%}"></div>'), f"<td>{share:.0%}</td>"]
        + [f"<td>{right} of {len(grades.marks)}</td>"]
        for name, share, right in grades.hardest()
    )
    return _table("Exercises, hardest first", "", ["Exercise", ""], ["Mean", "Full marks"], rows)


def _mistakes(grades: Grades) -> str:
    mistakes = grades.mistakes()[:MOST_MISTAKES]
    if not mistakes:
        return "<h2>Commonest mistakes</h2><p>None was recognised.</p>"
    rows = ([_text(name), _text(what), f"<td>{count}</td>"] for name, what, count in mistakes)
    note = "Each is given as the hint that the student saw."
    return _table("Commonest mistakes", note, ["Exercise", "Mistake"], ["Students"], rows)


def _marks(grades: Grades) -> str:
    rows = []
    for student, marks in grades.marks.items():
        cells = [_text(student)]
        for mark in marks:
            shade = "all" if mark.status == "right" else "some" if mark.score else "none"
            cells.append(f'<td class="{shade}" title="{mark.status}">{mark.score:g}</td>')
        rows.append([*cells, f"<td><b>{marks.total:g}</b></td>"])
    columns = [f"{mark.name} ({mark.points:g})" for mark in marks]
    return _table("Marks", "", ["Student"], [*columns, f"Total ({marks.points:g})"], rows)


def _standings(tournament: "Tournament") -> str:
    ends = [end for row in tournament if row.points for end in (row.points.low, row.points.high)]
    ends = [-1, 1, *filter(math.isfinite, ends)]
    least, most = min(ends), max(ends)

    def at(value: float) -> float:
        return min(max((value - least) / (most - least), 0), 1)

    rows, faults = [], []
    for row in tournament:
        cells = [_text(f"{row.place}. {row.name}" + " (removed)" * row.removed)]
        if points := row.points:
            low, high = at(points.low), at(points.high)
            cells += [
                _track(
                    f'<div class="zero" style="left:{at(0):.1%}"></div>'
                    f'<div class="range" style="left:{low:.1%};width:{high - low:.1%}"></div>'
                    f'<div class="dot" style="left:{at(points.value):.1%}"></div>'
                ),
                f"<td>{points.value:+.0f}</td><td>{points.low:+.0f} to {points.high:+.0f}</td>",
                f"<td>{row.hands:,}</td><td>{len(row.level_with)}</td>",
            ]
        rows.append(cells)
        if row.faults:
            faults.append(f"<li>{escape(row.name)}: {escape(row.reason)}</li>")
    note = (
        f"Big blinds won per 100 hands, on {tournament.deals:,} simulated duplicate deals each. "
        '"Level with" counts the bots that it cannot be told apart from.'
    )
    figures = ["bb/100", "95% interval", "Hands", "Level with"]
    return _table("Tournament", note, ["Bot", ""], figures, rows) + f"<ul>{''.join(faults)}</ul>"


def _table(
    title: str, note: str, words: Sequence[str], figures: Sequence[str], rows: Iterable[list[str]]
) -> str:
    """A section, with its columns of `words` to the left and of `figures` to the right."""
    head = [f'<th class="text">{name}</th>' for name in words]
    head += [f"<th>{escape(name)}</th>" for name in figures]
    body = "\n".join(f"<tr>{''.join(cells)}</tr>" for cells in [head, *rows])
    return f"<h2>{title}</h2><p>{note}</p><section><table>\n{body}\n</table></section>"


def _text(text: str) -> str:
    return f'<td class="text"><bdi>{escape(text)}</bdi></td>'


def _track(marks: str) -> str:
    return f'<td><div class="track">{marks}</div></td>'
