import gzip

import pytest

from nndl_cards import InputError
from nndl_cards.core import files, tables


def test_a_write_that_is_interrupted_leaves_the_old_file_and_no_litter(tmp_path):
    path = tmp_path / "log.csv"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), files.write_text(path) as file:
        file.write("new")
        raise KeyboardInterrupt
    assert [(each, each.read_bytes()) for each in tmp_path.iterdir()] == [(path, b"old")]


def test_the_size_limit_counts_unzipped_bytes(tmp_path):
    (tmp_path / "big").write_bytes(gzip.compress(bytes(2_000_000)))
    with pytest.raises(InputError, match="limit of 1 MB"):
        files.read_bytes(tmp_path / "big", limit=1_000_000)


def test_a_bad_path_names_its_cause(tmp_path):
    with pytest.raises(InputError, match="Cannot read .*absent"):
        files.read_text(tmp_path / "absent")
    with pytest.raises(InputError, match="it is a folder"):
        files.check_writable(tmp_path)
    with pytest.raises(InputError, match="there is no folder"):
        files.check_writable(tmp_path / "absent" / "net.json")


def test_text_stays_text_in_csv(tmp_path):
    tables.write_rows(tmp_path / "t.csv.gz", [("=1+1", "李, 四", -2)])
    assert list(tables.read_rows(tmp_path / "t.csv.gz")) == [(1, ["'=1+1", "李, 四", "-2"])]
