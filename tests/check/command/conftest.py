"""End-to-end tests of the program that MUSTER_CHECK_BIN names."""

import pytest

pytest.register_assert_rewrite("harness")


@pytest.fixture(autouse=True)
def temporary(tmp_path, tmp_path_factory, monkeypatch):
    """Starts every test in an empty folder, and fails it if the command leaves temporary files behind."""
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.chdir(tmp_path)
    yield folder
    assert not list(folder.iterdir())
