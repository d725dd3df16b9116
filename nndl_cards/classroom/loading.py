"""Run a student's file one statement at a time, so that a fault costs only what depends on it."""

import __future__

import ast
import dis
import inspect
import linecache
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from types import CodeType, ModuleType
from typing import Any

from nndl_cards.classroom.guard import RESUME, Guard, Raised, Stop
from nndl_cards.classroom.statements import UNREADABLE, as_text, describe_flaw, split

SECONDS = 5.0  # for each top-level statement
HURRIED, HURRY_AFTER = 0.5, 2  # the seconds for each, once this many have been stopped
MODULE = "student_work"  # not "__main__", so the student's own experiments do not run

# Told the name and time limit of each step. It answers with a reason to skip the step, or "".
Begin = Callable[[str, float], str]


@dataclass
class Work:
    """What a student's file defined, and what went wrong on the way."""

    namespace: dict[str, Any]
    notes: list[str] = field(default_factory=list)
    broken: dict[str, str] = field(default_factory=dict)  # why a name is not defined
    skipped: list[int] = field(default_factory=list)  # the lines of statements that failed
    made_by: dict[str, set[str]] = field(default_factory=dict)  # our functions behind each name

    def stored_calls(self, name: str) -> set[str]:
        """The package's functions that filled any top-level value which `name` depends on."""
        reached, waiting = set(), [name]
        while waiting:
            reached.add(name := waiting.pop())
            if inspect.isfunction(value := self.namespace.get(name)):
                waiting += set(_globals_used(value.__code__)) - reached
        return {call for name in reached for call in self.made_by.get(name, ())}


def load(source: bytes, filename: str, seed: int, begin: Begin = lambda *_: "") -> Work:
    module = sys.modules[MODULE] = ModuleType(MODULE)
    module.__file__ = filename
    work, text = Work(vars(module)), as_text(source)
    if reason := begin("reading", SECONDS):
        work.notes.append(f"The file could not be read. {reason}")
        return work
    lines = text.split("\n")
    linecache.cache[filename] = (len(text), None, [line + "\n" for line in lines], filename)
    with warnings.catch_warnings(action="ignore"):
        statements, flaws = split(text)
    for names, message in flaws:
        work.notes.append(message)
        work.broken |= dict.fromkeys(names, message)

    stops = 0
    for statement in statements:
        guard = Guard(work.namespace, SECONDS if stops < HURRY_AFTER else HURRIED)
        heading = f"The statement at line {statement.lineno} was skipped."
        try:
            if reason := begin(f"line {statement.lineno}", guard.seconds):
                raise Stop(reason)
            with guard.watching(seed):
                _run(statement, filename, guard, work)
            continue
        except UNREADABLE as error:  # such as a `return` outside any function
            note = describe_flaw(error, lines, statement.lineno)
        except Stop as stop:
            note, stops = f"{heading} {stop}", stops + 1
        except Raised as raised:
            note = f"{heading}\n{raised}"
        work.notes.append(note)
        work.skipped.append(statement.lineno)
        if isinstance(statement, ast.FunctionDef):
            work.broken[statement.name] = note
    return work


def _run(statement: ast.stmt, filename: str, guard: Guard, work: Work) -> None:
    filled = set()  # the names of tables that it puts something into
    for node in list(ast.walk(statement)):
        if isinstance(node, ast.ExceptHandler):  # a bare `except:` in a loop must not outlast us
            place = {"lineno": node.lineno, "col_offset": node.col_offset}
            call = ast.Expr(ast.Call(ast.Name(RESUME, ast.Load()), [], []))
            vars(call).update(place, end_lineno=node.lineno, end_col_offset=node.col_offset)
            node.body.insert(0, ast.fix_missing_locations(call))
        elif isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
            filled.add(ast.unparse(node).partition("[")[0])
    lazy_annotations = __future__.annotations.compiler_flag
    code = compile(ast.Module([statement], []), filename, "exec", lazy_annotations)
    before = dict(work.namespace)
    guard.call(exec, code, work.namespace)
    for name, value in work.namespace.items():
        if name not in before or value is not before[name]:
            work.made_by[name] = guard.calls
        elif name in filled:
            work.made_by[name] = work.made_by.get(name, set()) | guard.calls


def _globals_used(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _globals_used(inner)
