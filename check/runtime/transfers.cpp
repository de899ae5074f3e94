#include "check/runtime/transfers.hpp"

#include <fmt/core.h>

#include <cstring>

namespace muster::check::runtime {
namespace {

enum class timing { synchronous, asynchronous };
enum class side { pageable, pinned, managed, device };

side side_of(context& gpu, const layout& bytes) {
  const allocation* holder = gpu.device.global_memory().find(bytes.address);
  if (memory::is_device_address(bytes.address)) return side::device;
  if (holder == nullptr) return side::pageable;
  if (holder->kind == memory_kind::managed) return side::managed;
  return holder->kind == memory_kind::pinned ? side::pinned : side::device;
}

bool is_on_host(side where) { return where == side::pageable || where == side::pinned; }
bool is_empty(const cudaExtent& size) { return size.width == 0 || size.height == 0 || size.depth == 0; }

void check_region(context& gpu, const operation& what, const layout& bytes, const cudaExtent& size,
                  bool writes) {
  require(bytes.address != 0);
  std::uint64_t span = 0;
  require(!__builtin_mul_overflow(bytes.pitch, size.height, &span) &&
          !__builtin_mul_overflow(bytes.slice_pitch, size.depth, &span));
  work place;
  place.call = what.call;
  place.stream = "host code";
  place.issued_at = what.issued_at;
  for (std::uint64_t index = 0; index < size.depth; ++index)
    require(gpu.device.check_bounds(place, bytes.slice(size, index), writes));
}

void* symbol_bytes(context& gpu, const void* symbol, std::size_t offset) {
  return pointer_to(gpu.program.variable_at(symbol).address + offset);
}

// The program may reuse pageable memory as soon as the call returns.
void stage(copy_bytes& copy) {
  const cudaExtent& size = copy.size;
  copy.staged = std::make_shared<std::vector<std::uint8_t>>(size.width * size.height * size.depth);
  std::uint8_t* next = copy.staged->data();
  for (std::uint64_t slice = 0; slice < size.depth; ++slice)
    for (std::uint64_t row = 0; row < size.height; ++row, next += size.width)
      std::memcpy(next, pointer_to(copy.from.slice(size, slice).address + row * copy.from.pitch), size.width);
  copy.from = {address_of(copy.staged->data()), size.width, size.width * size.height};
}

void transfer_copy(context& gpu, operation what, timing call, stream& chosen) {
  auto& copy = std::get<copy_bytes>(what.action);
  const side from = side_of(gpu, copy.from);
  const side to = side_of(gpu, copy.to);
  bool waits = to == side::pageable || (is_on_host(from) && is_on_host(to));
  if (from == side::pageable && to == side::device) {
    // Even cudaMemcpy returns once the bytes are staged, which may be before they reach the device. On an
    // H100 a kernel in another stream then reads stale data at 256 KiB, but never at 64 KiB or less.
    constexpr std::size_t largest_prompt_copy = std::size_t{64} << 10;
    if (call == timing::synchronous) gpu.queue.wait(gpu.streams.backlog(chosen));
    waits = call == timing::synchronous &&
            copy.size.width * copy.size.height * copy.size.depth <= largest_prompt_copy;
  } else if (call == timing::synchronous) {
    waits = from != side::device || to != side::device;
  }
  if (from == side::pageable && !waits && !gpu.queue.is_over(gpu.streams.horizon(chosen))) stage(copy);
  gpu.streams.submit(chosen, std::move(what));
  if (waits) gpu.queue.wait(chosen.tail);
}

void transfer_fill(context& gpu, operation what, timing call, stream& chosen) {
  const bool waits = call == timing::synchronous && side_of(gpu, what.as<fill_bytes>()->to) != side::device;
  gpu.streams.submit(chosen, std::move(what));
  if (waits) gpu.queue.wait(chosen.tail);
}

}  // namespace

layout layout_of(const cudaPitchedPtr& memory, const cudaPos& first, const cudaExtent& size) {
  if (size.height > 1 || size.depth > 1)
    require(first.x + size.width <= memory.pitch, cudaErrorInvalidPitchValue);
  if (size.depth > 1) require(first.y + size.height <= memory.ysize);
  const std::uint64_t slice_pitch = memory.pitch * memory.ysize;
  return {address_of(memory.ptr) + first.z * slice_pitch + first.y * memory.pitch + first.x,
          std::max(memory.pitch, size.width), slice_pitch};
}

layout layout_of(context& gpu, cudaArray_const_t array, const cudaPos& first, const cudaExtent& size) {
  const image& elements = gpu.made.arrays.at(array).elements;
  const auto fits = [](std::uint64_t start, std::uint64_t count, std::uint64_t most) {
    return start <= most && count <= most - start;
  };
  if (!is_empty(size) &&
      !(fits(first.x, size.width, elements.row_bytes) && fits(first.y, size.height, elements.extent[1]) &&
        fits(first.z, size.depth, elements.extent[2]))) {
    gpu.blocks.report(
        fmt::format("reaches ({},{},{}) in an array of ({},{},{}), counting bytes, rows and slices",
                    first.x + size.width, first.y + size.height, first.z + size.depth, elements.row_bytes,
                    elements.extent[1], elements.extent[2]),
        "give the 2D calls widths in bytes, and the 3D calls widths in elements",
        gpu.device.global_memory().find(elements.address));
    throw api_error{cudaErrorInvalidValue};
  }
  return layout_of({pointer_to(elements.address), elements.row_bytes, 0, elements.extent[1]}, first, size);
}

operation make_copy(context& gpu, const copy_bytes& copy, cudaMemcpyKind kind) {
  require(kind >= cudaMemcpyHostToHost && kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  if (is_empty(copy.size)) return {};
  require(copy.size.width <= std::min(copy.to.pitch, copy.from.pitch), cudaErrorInvalidPitchValue);
  operation what{copy};
  check_region(gpu, what, copy.to, copy.size, true);
  check_region(gpu, what, copy.from, copy.size, false);
  if (kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice)
    require(side_of(gpu, copy.to) != side::pageable);
  if (kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice)
    require(side_of(gpu, copy.from) != side::pageable);
  return what;
}

operation make_copy(context& gpu, void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  return make_copy(gpu, {rows_at(to, bytes), rows_at(from, bytes), one_row(bytes)}, kind);
}

// Across a row, an array's side counts in its elements, and the width does too if either side is an array.
operation make_copy(context& gpu, const cudaMemcpy3DParms& parameters) {
  const auto element_bytes = [&](cudaArray_t array) -> std::size_t {
    return array == nullptr ? 1 : gpu.made.arrays.at(array).element_bytes();
  };
  cudaExtent size = parameters.extent;
  size.width *= std::max(element_bytes(parameters.dstArray), element_bytes(parameters.srcArray));
  const auto locate = [&](cudaArray_t array, const cudaPitchedPtr& memory, cudaPos first) {
    require((array == nullptr) != (memory.ptr == nullptr));
    first.x *= element_bytes(array);
    return array == nullptr ? layout_of(memory, first, size) : layout_of(gpu, array, first, size);
  };
  return make_copy(gpu,
                   {locate(parameters.dstArray, parameters.dstPtr, parameters.dstPos),
                    locate(parameters.srcArray, parameters.srcPtr, parameters.srcPos), size},
                   parameters.kind);
}

operation make_copy_to_symbol(context& gpu, const void* symbol, const void* from, std::size_t bytes,
                              std::size_t offset, cudaMemcpyKind kind) {
  require(kind != cudaMemcpyHostToHost && kind != cudaMemcpyDeviceToHost, cudaErrorInvalidMemcpyDirection);
  return make_copy(gpu, symbol_bytes(gpu, symbol, offset), from, bytes, kind);
}

operation make_copy_from_symbol(context& gpu, void* to, const void* symbol, std::size_t bytes,
                                std::size_t offset, cudaMemcpyKind kind) {
  require(kind != cudaMemcpyHostToHost && kind != cudaMemcpyHostToDevice, cudaErrorInvalidMemcpyDirection);
  return make_copy(gpu, to, symbol_bytes(gpu, symbol, offset), bytes, kind);
}

operation make_fill(context& gpu, const fill_bytes& fill) {
  if (is_empty(fill.size)) return {};
  require(fill.size.width <= fill.to.pitch);
  operation what{fill};
  check_region(gpu, what, fill.to, fill.size, true);
  require(side_of(gpu, fill.to) != side::pageable);
  return what;
}

void transfer(context& gpu, operation what, std::optional<cudaStream_t> handle) {
  if (what.as<std::monostate>() != nullptr) return;
  const timing call = handle ? timing::asynchronous : timing::synchronous;
  const auto chosen = handle ? gpu.streams.use(*handle) : gpu.streams.use_uncaptured(nullptr);
  if (chosen->capturing)
    gpu.streams.submit(*chosen, std::move(what));
  else if (what.as<copy_bytes>() != nullptr)
    transfer_copy(gpu, std::move(what), call, *chosen);
  else
    transfer_fill(gpu, std::move(what), call, *chosen);
}

// The copies have no order among themselves, like the nodes of a graph with no edges.
void transfer_batch(context& gpu, std::vector<operation> copies, cudaStream_t handle) {
  const auto chosen = gpu.streams.use_uncaptured(handle);
  executable_graph batch;
  for (operation& what : copies) {
    auto* copy = std::get_if<copy_bytes>(&what.action);
    if (copy != nullptr && side_of(gpu, copy->from) == side::pageable) stage(*copy);
    batch.nodes.add(node_of(std::move(what)), {});
  }
  gpu.streams.launch(*chosen, batch);
}

}  // namespace muster::check::runtime
