"""The pages print what they show. The dearer tutorials run once, in test_notebooks.py."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from nndl_cards import cli
from nndl_cards.classroom.notebooks import PICTURE, blocks

PROJECT = Path(__file__).resolve().parents[2]
COURSE = PROJECT / "tutorials"
TUTORIALS = sorted(COURSE.glob("[0-9]*.md"))
MANUAL = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/**/*.md"))]


def text(path):
    return path.read_text(encoding="utf-8")


def name(path):
    return path.relative_to(PROJECT).as_posix()


@pytest.mark.parametrize(
    "page",
    TUTORIALS[:2]
    + [pytest.param(page, marks=pytest.mark.slow) for page in MANUAL if "```pycon" in text(page)],
    ids=name,
)
def test_a_page_prints_what_it_shows(page):
    command = [sys.executable, Path(__file__).with_name("checker.py"), page]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("page", TUTORIALS, ids=name)
def test_a_tutorial_has_its_parts(page, checker):
    source, found = text(page), list(blocks(text(page)))
    assert "**Predict" in source and PICTURE.search(source)
    assert f"({page.name})" in text(COURSE / "README.md")
    assert all(checker.MARK.fullmatch(block.mark) for block in found)
    # No code escapes the checker, and nothing leans on an answer that a notebook does not run.
    assert len(found) == len(re.findall(r"```(pycon|python|js)", source))
    folded = [block.folded for block in found]
    assert folded == sorted(folded) and any(folded)


def test_no_empty_line_would_end_a_definition_at_the_prompt():
    """A formatter adds such lines, and a notebook does not mind them."""
    assert [page.name for page in TUTORIALS if "\n...\n... " in text(page)] == []


def test_every_picture_is_used_and_small():
    used = [COURSE / picture for page in TUTORIALS for picture in PICTURE.findall(text(page))]
    assert sorted(used) == sorted((COURSE / "pictures").iterdir())
    assert max(picture.stat().st_size for picture in used) < 100_000


def test_links_lead_somewhere():
    for page in COURSE.glob("*.md"):
        for link in re.findall(r"\]\((?!http)([^)#]+)", re.sub(r"(?s)```.*?```", "", text(page))):
            assert (COURSE / link).exists(), f"{page.name} links to {link}"


def test_the_commands_that_the_course_gives_exist():
    pages = "".join(map(text, COURSE.glob("*.md")))
    commands = re.findall(r"(?m)(?:^|`)nndl-cards ([^`\n]+)", pages)
    assert len(commands) > 5
    for words in map(shlex.split, commands):
        cli._parser(words).parse_args(words)  # exits if it does not know them
