#include "device.hpp"

#include <fmt/core.h>

#if MUSTER_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

#include "console.hpp"

namespace muster::cli {
namespace {

// Files that are worked on side by side each have a thread, and so a stream.
cuda_stream stream_of_each_thread() {
#if MUSTER_HAS_CUDA
  return cudaStreamPerThread;
#else
  return nullptr;
#endif
}

}  // namespace

device_choice settled(const device_choice& choice) {
  if (choice.wanted == device_choice::kind::cuda && cuda_devices().empty()) {
    throw std::runtime_error{
        fmt::format("--device cuda: {}; --device cpu gives the same results", why_no_gpu())};
  }
  if (choice.wanted != device_choice::kind::automatic) return choice;
  for (const cuda_device& gpu : cuda_devices()) {
    try {
      return {device_choice::kind::cuda, cuda_context{gpu.index}.device()};
    } catch (const error& refusal) {
      say(fmt::format("--device auto passes over cuda:{}: {}", gpu.index, refusal.what()));
    }
  }
  return {device_choice::kind::cpu};
}

std::unique_ptr<context> open_device(const device_choice& choice, int threads) {
  if (choice.wanted == device_choice::kind::cpu) return std::make_unique<cpu_context>(threads);
  return std::make_unique<cuda_context>(choice.gpu_index, stream_of_each_thread());
}

const char* why_no_gpu() {
  return built_with_cuda() ? "no GPU was found that is Turing or later and has a driver for CUDA 13"
                           : "no GPU can be used, as this muster was built without CUDA";
}

}  // namespace muster::cli
