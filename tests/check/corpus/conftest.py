"""End-to-end tests of the program that MUSTER_CHECK names."""

import pytest

pytest.register_assert_rewrite("verdict")


def pytest_addoption(parser):
    parser.addoption("--source", help="a file of cases")
    parser.addoption("--program", help="the program built from it")
    parser.addoption("--device-debug", action="store_true", help="the program was built with -G")
    parser.addoption("--architecture", default="90", help="the compute capability to check it for")
