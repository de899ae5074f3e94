"""End-to-end tests of the program that MUSTER_BIN names."""

import pytest

pytest.register_assert_rewrite("harness", "scenes")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
