#include "device.hpp"

#include <fmt/core.h>

#include "console.hpp"

namespace muster::cli {
namespace {

std::unique_ptr<context> open_named_gpu(int index) {
  if (cuda_devices().empty()) {
    throw std::runtime_error{
        fmt::format("--device cuda: {}; --device cpu gives the same results", why_no_gpu())};
  }
  return std::make_unique<cuda_context>(index);
}

std::unique_ptr<context> open_best_device(int threads) {
  for (const cuda_device& gpu : cuda_devices()) {
    try {
      return std::make_unique<cuda_context>(gpu.index);
    } catch (const error& refusal) {
      say(fmt::format("--device auto passes over cuda:{}: {}", gpu.index, refusal.what()));
    }
  }
  return std::make_unique<cpu_context>(threads);
}

}  // namespace

std::unique_ptr<context> open_device(const device_choice& choice, int threads) {
  if (choice.wanted == device_choice::kind::cpu) return std::make_unique<cpu_context>(threads);
  if (choice.wanted == device_choice::kind::cuda) return open_named_gpu(choice.gpu_index);
  return open_best_device(threads);
}

const char* why_no_gpu() {
  return built_with_cuda() ? "no GPU was found that is Turing or later and has a driver for CUDA 13"
                           : "no GPU can be used, as this muster was built without CUDA";
}

}  // namespace muster::cli
