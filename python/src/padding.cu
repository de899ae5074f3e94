// Zeroing a list's padding after its operation, and not the whole list before, keeps this launch from
// delaying the operation's own.

#include <cuda_runtime.h>

#include <algorithm>

#include "padding.hpp"

namespace muster::python {
namespace {

constexpr unsigned block_threads = 256;
constexpr std::size_t chunk_bytes = sizeof(uint4);
constexpr std::size_t bytes_a_block = 4 * chunk_bytes * block_threads;
constexpr std::size_t most_blocks_a_frame = 1024;

// blockIdx.x is the frame. Its threads share the aligned chunks, and those at the ends go byte by byte.
__global__ void zero_padding(padding slots) {
  const auto frame = static_cast<int>(blockIdx.x);
  const std::size_t first = slots.first_byte(frame);
  const std::size_t end = slots.end_byte(frame);
  const std::size_t thread = blockIdx.y * block_threads + threadIdx.x;
  const std::size_t stride = gridDim.y * block_threads * chunk_bytes;
  for (std::size_t at = (first / chunk_bytes + thread) * chunk_bytes; at < end; at += stride) {
    if (at >= first && at + chunk_bytes <= end) {
      *reinterpret_cast<uint4*>(slots.items + at) = {};
      continue;
    }
    for (std::size_t byte = at; byte < at + chunk_bytes; ++byte)
      if (byte >= first && byte < end) slots.items[byte] = {};
  }
}

}  // namespace

int launch_zeroing(const padding& slots, cuda_stream stream) {
  const std::size_t blocks =
      std::min(slots.capacity * slots.item_bytes / bytes_a_block + 1, most_blocks_a_frame);
  const cudaLaunchConfig_t shape{
      .gridDim = {static_cast<unsigned>(slots.frames), static_cast<unsigned>(blocks)},
      .blockDim = block_threads,
      .dynamicSmemBytes = 0,
      .stream = stream,
      .attrs = nullptr,
      .numAttrs = 0};
  return cudaLaunchKernelEx(&shape, zero_padding, slots);
}

}  // namespace muster::python
