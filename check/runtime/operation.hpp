#pragma once

// What a stream or a graph's node can be asked to do.

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "check/detectors/work.hpp"
#include "check/machine/launch.hpp"
#include "check/runtime/call.hpp"

namespace muster::check::runtime {

using instant = std::chrono::steady_clock::time_point;

// Where rows and slices of bytes lie. Their number and length is a cudaExtent, whose width is in bytes.
struct layout {
  std::uint64_t address = 0;
  std::uint64_t pitch = 0;
  std::uint64_t slice_pitch = 0;

  [[nodiscard]] region slice(const cudaExtent& size, std::uint64_t index) const {
    return {address + index * slice_pitch, size.width, size.height, pitch};
  }
};

struct run_kernel {
  launch config;
  const void* function = nullptr;  // the host's name for it
  bool is_cooperative = false;
  bool may_start_early = false;  // a programmatic dependent launch
};

struct copy_bytes {
  layout to;
  layout from;
  cudaExtent size{};
  std::shared_ptr<std::vector<std::uint8_t>> staged = {};  // what `from` points into, if it was staged
};

struct fill_bytes {
  layout to;
  cudaExtent size{};
  std::uint32_t value = 0;
  int value_bytes = 1;
};

struct call_host {
  std::function<void(cudaError_t)> function;  // is given the device's status
};

// A graph's allocation has the same address at every launch, so it outlives each free.
struct begin_allocation {
  std::uint64_t address = 0;
  allocation* of_graph = nullptr;
};

struct end_allocation {
  std::uint64_t address = 0;
  allocation* of_graph = nullptr;
};

struct stamp_time {
  std::shared_ptr<instant> time;
};

struct operation {
  std::variant<std::monostate, run_kernel, copy_bytes, fill_bytes, call_host, begin_allocation,
               end_allocation, stamp_time>
      action;
  std::string call = calling_thread().call;
  host_stack issued_at = stack_here();

  template <class Action>
  [[nodiscard]] const Action* as() const {
    return std::get_if<Action>(&action);
  }
};

inline operation host_call(cudaHostFn_t function, void* data) {
  require(function != nullptr);
  return {call_host{[=](cudaError_t status) {
    if (status == cudaSuccess) function(data);
  }}};
}

}  // namespace muster::check::runtime
