#pragma once

// Copies and fills: their checks, and when the host waits for them.

#include "check/runtime/context.hpp"

namespace muster::check::runtime {

inline layout rows_at(const void* pointer, std::uint64_t pitch) { return {address_of(pointer), pitch, 0}; }
inline cudaExtent one_row(std::uint64_t bytes) { return {bytes, 1, 1}; }

// These check their arguments. The offsets across a row and the widths are in bytes.
[[nodiscard]] layout layout_of(const cudaPitchedPtr& memory, const cudaPos& first, const cudaExtent& size);
[[nodiscard]] layout layout_of(context& gpu, cudaArray_const_t array, const cudaPos& first,
                               const cudaExtent& size);

// These report what is out of bounds, and throw.
[[nodiscard]] operation make_copy(context& gpu, const copy_bytes& copy, cudaMemcpyKind kind);
[[nodiscard]] operation make_copy(context& gpu, void* to, const void* from, std::size_t bytes,
                                  cudaMemcpyKind kind);
[[nodiscard]] operation make_copy(context& gpu, const cudaMemcpy3DParms& parameters);
[[nodiscard]] operation make_copy_to_symbol(context& gpu, const void* symbol, const void* from,
                                            std::size_t bytes, std::size_t offset, cudaMemcpyKind kind);
[[nodiscard]] operation make_copy_from_symbol(context& gpu, void* to, const void* symbol, std::size_t bytes,
                                              std::size_t offset, cudaMemcpyKind kind);
[[nodiscard]] operation make_fill(context& gpu, const fill_bytes& fill);

// Gives a copy or a fill to a stream, and waits for as much as CUDA promises to. Only the calls that end in
// Async have a handle.
void transfer(context& gpu, operation what, std::optional<cudaStream_t> handle);
void transfer_batch(context& gpu, std::vector<operation> copies, cudaStream_t handle);

}  // namespace muster::check::runtime
