"""Write the course into a reader's folder: each tutorial, its notebook, the pictures and bots."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from nndl_cards import datasets
from nndl_cards.classroom.notebooks import notebook
from nndl_cards.core.errors import InputError
from nndl_cards.core.files import FilePath, as_path, read_bytes, write_binary

EXTRAS = ("pictures/*.png", "bots/*.py", "bots/*.js")
OUTSIDE_LINK = re.compile(r"\[([^\]]+)\]\(\.\./([^)#]+)[^)]*\)")


class Written(NamedTuple):
    new: list[Path]
    kept: list[Path]  # those that were there already


def write_course(folder: FilePath) -> Written:
    """Make `folder` if need be, and write what it lacks. A file that is there is never touched."""
    files = {as_path(folder) / name: contents for name, contents in course_files().items()}
    folders = sorted({parent for path in files for parent in path.parents})
    for place in folders:
        if os.path.lexists(place) and not place.is_dir():
            raise InputError(f"{place} is not a folder. Move it, or name another folder.")
    written = Written([], [path for path in files if os.path.lexists(path)])
    for path, contents in files.items():
        if path not in written.kept:
            _make_folder(path.parent)
            with write_binary(path) as file:
                file.write(contents)
            written.new.append(path)
    return written


def course_files() -> dict[str, bytes]:
    """The contents of each file of the course, by its name within the folder."""
    home, files = datasets.bundled("", "tutorials"), {}
    for path in sorted(home.glob("*.md")):
        # docs/ and the source do not come along, so a link to them becomes their address.
        page = OUTSIDE_LINK.sub(r"\1 (`\2` in the project)", path.read_text(encoding="utf-8"))
        files[path.name] = page.encode()
        if path.name != "README.md":
            files[f"{path.stem}.ipynb"] = notebook(page).encode()
    for pattern in EXTRAS:
        for path in sorted(home.glob(pattern)):
            files[path.relative_to(home).as_posix()] = read_bytes(path)
    return files


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make {folder}: {error.strerror}. Name another folder.") from None
