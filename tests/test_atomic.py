import os

import pytest

from ifisl_fast.atomic import Inputs, remove_leftovers, replacing, write


def test_the_old_file_stays_until_the_new_one_is_whole(tmp_path):
    target = tmp_path / "a.txt"
    target.write_text("old")
    with replacing(target) as temporary:
        temporary.write_text("new")
        assert target.read_text() == "old"
    assert target.read_text() == "new"
    assert list(tmp_path.iterdir()) == [target]


def test_a_failure_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "a.txt") as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


def test_files_get_ordinary_permissions_and_may_have_the_longest_names(tmp_path):
    plain, written = tmp_path / "plain", tmp_path / "new" / ("a" * 251 + ".png")
    plain.touch()
    write(written, b"x")
    assert written.stat().st_mode == plain.stat().st_mode


def test_only_leftovers_are_removed(tmp_path):
    (tmp_path / ".hidden").touch()
    unfinished = replacing(tmp_path / "a.png")
    unfinished.__enter__().touch()
    remove_leftovers(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == [".hidden"]


def test_inputs_are_known_under_any_name(tmp_path):
    source = tmp_path / "a"
    source.touch()
    (tmp_path / "soft").symlink_to(source)
    os.link(source, tmp_path / "hard")
    inputs = Inputs([source, tmp_path / "missing"])
    assert [tmp_path / name in inputs for name in ("a", "soft", "hard", "missing")] == [True] * 3 + [False]
