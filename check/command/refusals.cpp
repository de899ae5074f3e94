#include "check/command/refusals.hpp"

#include <fmt/core.h>

#include <array>

namespace muster::check {
namespace {

struct closed_library {
  std::string_view prefix;
  std::string_view name;
};

constexpr auto closed_libraries = std::to_array<closed_library>({
    {"libcublas", "cuBLAS"},
    {"libnvblas", "NVBLAS"},
    {"libcufft", "cuFFT"},
    {"libcudnn", "cuDNN"},
    {"libcusparse", "cuSPARSE"},
    {"libcusolver", "cuSOLVER"},
    {"libcudss", "cuDSS"},
    {"libcurand", "cuRAND's host API"},
    {"libnpp", "NPP"},
    {"libnccl", "NCCL"},
    {"libcutensor", "cuTENSOR"},
    {"libnvjpeg", "nvJPEG"},
    {"libnvinfer", "TensorRT"},
    {"libnvshmem", "NVSHMEM"},
    {"libcufile", "cuFile"},
    {"libnvcomp", "nvCOMP"},
});

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace

std::optional<std::string> refusal_of_library(std::string_view path) {
  const std::string_view file = file_name(path);
  if (file.starts_with("libcudart.so.") && !file.starts_with("libcudart.so.13")) {
    return fmt::format(
        "The program uses {}, and muster-check stands in only for libcudart.so.13. Rebuild it with CUDA 13's "
        "nvcc "
        "and -cudart shared.",
        file);
  }
  if (file.starts_with("libnvrtc")) return refusal_of_driver_call(file);
  for (const auto& [prefix, name] : closed_libraries) {
    if (!file.starts_with(prefix)) continue;
    return fmt::format(
        "The program uses {} ({}), which needs a real GPU. Rebuild it with those calls left out, or replaced "
        "by "
        "host code, to check your own kernels.",
        name, file);
  }
  return std::nullopt;
}

std::string refusal_of_driver_call(std::string_view call) {
  const bool compiles = call.find("nvrtc") != std::string_view::npos;
  return fmt::format(
      "The program uses {}{}), and muster-check stands in only for the runtime API. Rebuild it with its "
      "kernels "
      "compiled by nvcc, launched with <<<>>>, and linked with -cudart shared.",
      compiles ? "NVRTC and the driver API (" : "the driver API (libcuda.so.1: ", call);
}

std::string refusal_of_own_runtime(std::string_view path) {
  if (file_name(path).starts_with("libcudart")) {
    return fmt::format("The program loads {} by its path, past the stand-in. Rebuild it with -cudart shared.",
                       path);
  }
  return fmt::format(
      "{} has the static CUDA runtime (cudart_static) or another of CUDA's static libraries linked in, which "
      "muster-check can't replace. Rebuild it with `nvcc -cudart shared -lineinfo`, or in CMake with "
      "CUDA_RUNTIME_LIBRARY Shared; or give muster-check the source.",
      file_name(path));
}

}  // namespace muster::check
