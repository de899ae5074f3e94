#pragma once

// Turns a tile's bits and runs into the output's bytes.

#include <cstdint>
#include <cuda/std/bit>

#include "canny/tile_forest.cuh"
#include "muster/detail/chunks.cuh"

namespace muster::detail {

// Writes every pixel of a tile, 16 at a time wherever a row has so many aligned.
class tile_writer {
 public:
  __device__ tile_writer(const edge_output& output, tile_place place)
      : output_(output),
        place_(place),
        corner_(&output.edges(place.left(), place.top(), place.frame)),
        width_(smaller(tile_width, output.edges.width() - place.left())),
        height_(smaller(tile_height, output.edges.height() - place.top())) {}

  __device__ void write(const tile_rows& tile) const {
    constexpr int chunks_per_row = tile_width / chunk_bytes;
    const auto thread = static_cast<int>(threadIdx.x);
    for (int row = thread / chunks_per_row; row < height_; row += tile_threads / chunks_per_row) {
      const int column = head_of(row) + thread % chunks_per_row * chunk_bytes;
      if (column + chunk_bytes <= width_)
        write_chunk(row, column, static_cast<unsigned>(tile.edges(row) >> column));
    }
    if ((head_of(0) | output_.edges.row_stride() | width_) % chunk_bytes == 0) return;
    for (int row = thread / chunk_bytes; row < height_; row += tile_threads / chunk_bytes)
      write_ends(row, thread % chunk_bytes, tile.edges(row));
  }

 private:
  [[nodiscard]] __device__ std::uint8_t* start_of(int row) const {
    return corner_ + row * output_.edges.row_stride();
  }

  // How many pixels come before the row's first aligned chunk.
  [[nodiscard]] __device__ int head_of(int row) const {
    return static_cast<int>(-reinterpret_cast<std::uintptr_t>(start_of(row)) % chunk_bytes);
  }

  __device__ void write_chunk(int row, int column, unsigned bits) const {
    if (output_.has_mask()) {
      const std::uint8_t* admits = &output_.mask(place_.left() + column, place_.top() + row, place_.frame);
#pragma unroll 4
      for (int index = 0; index < chunk_bytes; ++index)
        bits &= ~(__ldg(admits + index) == 0 ? 1U << index : 0);
    }
    const auto bytes = [&](int word) {
      constexpr unsigned bit_to_each_byte = 0x0020'4081;
      return ((bits >> 4 * word & 0xF) * bit_to_each_byte & chunk::in_every_byte) * edge_level;
    };
    *reinterpret_cast<uint4*>(start_of(row) + column) = {bytes(0), bytes(1), bytes(2), bytes(3)};
  }

  // The pixels before the first chunk and after the last, which 16 threads share.
  __device__ void write_ends(int row, int turn, row_bits bits) const {
    const int head = head_of(row);
    const int in_chunks = larger(width_ - head, 0) / chunk_bytes * chunk_bytes;
#pragma unroll 1
    for (int index = turn; index < width_ - in_chunks; index += chunk_bytes) {
      const int column = index < head ? index : index + in_chunks;
      const bool is_edge = (bits >> column & 1) != 0 &&
                           output_.admits(place_.left() + column, place_.top() + row, place_.frame);
      start_of(row)[column] = is_edge ? edge_level : 0;
    }
  }

  const edge_output& output_;
  tile_place place_;
  std::uint8_t* corner_;
  int width_;
  int height_;
};

// Each lane writes its own run, and the whole warp any long one.
__device__ inline void write_runs(const edge_output& output, tile_place tile, pending_run own) {
  constexpr int longest_alone = 4;
  const auto write = [&](pending_run run, int first, int step) {
#pragma unroll 1
    for (int index = first; index < run.length; index += step)
      output.write(tile.left() + run.first + index, tile.top() + run.row, tile.frame, true);
  };
  if (own.length <= longest_alone) write(own, 0, 1);
  for (unsigned lanes = lanes_where(own.length > longest_alone); lanes != 0; lanes &= lanes - 1) {
    const unsigned run =
        __shfl_sync(all_lanes, cuda::std::bit_cast<unsigned>(own), __ffs(static_cast<int>(lanes)) - 1);
    write(cuda::std::bit_cast<pending_run>(run), lane_index(), warp_size);
  }
}

}  // namespace muster::detail
