import shutil
import sys

import pytest
from outside import ROOT, run


@pytest.fixture(scope="session")
def git_url(tmp_path_factory):
    """A repository of the project's files as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split(
        "\0"
    ):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    run("git", "init", "--initial-branch=main", cwd=folder)
    run("git", "add", "--all", cwd=folder)
    run("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "Test", cwd=folder)
    return folder.as_uri()


@pytest.fixture(params=[False, True], ids=["without_cuda", "with_cuda"])
def has_cuda(request):
    if request.param and "muster_HAS_CUDA ON" not in (ROOT / "build/muster-config.cmake").read_text():
        pytest.skip("the build found no CUDA")
    return request.param


@pytest.fixture
def python(tmp_path):
    """The interpreter of a new, empty environment."""
    run(sys.executable, "-m", "venv", "new environment", cwd=tmp_path)
    return tmp_path / "new environment/bin/python"
