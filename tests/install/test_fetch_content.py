"""Another CMake project takes muster in by its git URL."""

from outside import ROOT, run


def test_it_builds_only_the_library(tmp_path, git_url, has_cuda):
    def build(*settings):
        run("cmake", "-S", ROOT / "tests/install", "-B", ".", "-G", "Ninja", *settings, cwd=tmp_path)
        run("cmake", "--build", ".", cwd=tmp_path)
        assert "tests passed" in run("ctest", "--output-on-failure", "--no-tests=error", cwd=tmp_path)
        for name in "CMakeCache.txt", "build.ninja":
            text = (tmp_path / name).read_text().lower().replace("cmake/opencv.cmake", "")
            assert [word for word in ("opencv", "gdal", "nanobind") if word in text] == []

    cuda = ["-DCMAKE_CUDA_ARCHITECTURES=75-virtual"] if has_cuda else ["-DMUSTER_CUDA=OFF"]
    build(f"-DFETCH_FROM={git_url}", *cuda)
    assert "-O3" in (tmp_path / "build.ninja").read_text()
    if has_cuda:
        build("-DWITH_CUDA=ON")
