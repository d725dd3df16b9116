import zipfile

import pytest

from nndl_cards import InputError
from nndl_cards.classroom import submissions
from nndl_cards.classroom.submissions import collect


@pytest.fixture
def zipped(tmp_path):
    def write(files, compression=zipfile.ZIP_DEFLATED):
        path = tmp_path / "a" / "b" / "class.zip"  # deep, so that even ../../ is in tmp_path
        path.parent.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(path, "w", compression) as archive:
            for name, text in files:
                archive.writestr(name, text)
        return path

    return write


def found(place):
    handed_in, remarks = collect(place, "lab1")
    return {each.student: each.source.decode() for each in handed_in}, remarks


def test_files_and_folders_named_for_students(put, tmp_path):
    for name in "Zoe\u0308.py", "李雷/lab1.py", "bo/week1/mine.PY", "a.b.py":
        put(f"class/{name}", name[-4:])
    for clutter in ".DS_Store", "bo/.venv/x.py", "李雷/lab1.md", "李雷/lab1.lab.toml":
        put(f"class/{clutter}", "")
    students = {"Zoë": "\u0308.py", "李雷": "1.py", "bo": "e.PY", "a.b": "b.py"}
    assert found(tmp_path / "class") == (students, [])


def test_the_zips_of_canvas_and_moodle(zipped):
    files = {
        "doejane_101_9001_lab1.py": "1",
        "doejane_LATE_102_9002_lab1-1.py": "2",
        "müllerjörg_late_103_9003_my_2_3_work.py": "3",
        "Jane Doe_7_assignsubmission_file/lab1.py": "4",
        "李 雷_8_assignsubmission_file_/lab1.py": "5",
        "Al O'Neil_9_assignsubmission_file_lab1.py": "6",
    }
    names = ["doejane (101)", "doejane (102)", "müllerjörg (103)", "Jane Doe (7)", "李 雷 (8)"]
    assert found(zipped(files.items())) == (dict(zip([*names, "Al O'Neil (9)"], "123456")), [])


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_names_in_a_zip_that_does_not_say_how_they_are_written(zipped, encoding):
    name = "Zoë".encode(encoding)
    path = zipped([("x" * len(name) + ".py", "1")])
    path.write_bytes(path.read_bytes().replace(b"x" * len(name), name))
    assert found(path) == ({"Zoë": "1"}, [])


def test_a_zipped_folder_is_not_taken_for_a_student(zipped):
    files = [("class/", ""), ("class/ann.py", "1"), ("class/bo/lab1.py", "2"), ("__MACOSX/x", "")]
    assert found(zipped(files)) == ({"ann": "1", "bo": "2"}, [])
    assert found(zipped([("ann/lab1.py", "1")])) == ({"ann": "1"}, [])


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_duplicate_and_unmatched_files_are_reported(zipped):
    files = [("ann.py", "1"), ("ann.py", "2"), ("Ann/lab1.py", "3"), ("readme.txt", "")]
    files += [("bo/lab1.py", "4"), ("bo/scratch.py", ""), ("cy_5_6_lab1.ipynb", "")]
    files += [("di_7_text.html", "")]
    students, remarks = found(zipped(files))
    expected = {"Ann": "3", "Ann [2]": "1", "Ann [3]": "2", "bo": "4", "cy (5)": "", "di (7)": ""}
    assert students == expected
    for words in "duplicate", "readme.txt", "bo/scratch.py", "lab1.ipynb", "text.html":
        assert sum(words in remark for remark in remarks) == 1


def test_an_archive_writes_nothing_wherever_its_names_point(zipped, tmp_path, monkeypatch):
    outside = (tmp_path / "absolute.py").as_posix().split(":")[-1]
    path = zipped([("../up.py", "x"), ("ann/../../up2.py", "x"), (outside, "x"), ("ok.py", "1")])
    monkeypatch.chdir(path.parent)
    students, remarks = found(path)
    assert (students, len(remarks)) == ({"ok": "1"}, 3)
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [path]


def test_an_archive_is_read_only_within_limits(zipped, monkeypatch):
    students, remarks = found(zipped([("big.py", "#" * 5_000_000), ("ok.py", "1")]))
    assert students == {"big": "", "ok": "1"} and "over the limit of 1 MB" in remarks[0]
    assert "unusual" in found(zipped([("ann.py", "1")], zipfile.ZIP_BZIP2))[1][0]
    path = zipped([(f"{n}.py", "#" * 100) for n in range(20)])
    monkeypatch.setattr(submissions, "MAX_TOTAL", 1000)
    with pytest.raises(InputError, match="Grade it in parts"):
        found(path)
    monkeypatch.setattr(submissions, "MAX_FILES", 10)
    with pytest.raises(InputError, match="over 10 files"):
        found(path)


def test_a_damaged_file_costs_one_student_and_a_damaged_zip_is_refused(zipped, tmp_path):
    path = zipped([("ann.py", "first"), ("bo.py", "second")], zipfile.ZIP_STORED)
    path.write_bytes(path.read_bytes().replace(b"first", b"worst"))
    students, remarks = found(path)
    assert students == {"ann": "", "bo": "second"} and "cannot be read" in remarks[0]
    path.write_bytes(path.read_bytes()[:50])
    for place in path, tmp_path / "absent":
        with pytest.raises(InputError, match="neither a folder nor a whole zip"):
            found(place)
    with pytest.raises(InputError, match="holds no submission"):
        found(zipped([("notes.txt", "")]))
