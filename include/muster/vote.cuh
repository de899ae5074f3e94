#pragma once

// vote on a GPU. vote.hpp has the contract. The function is a __device__ lambda or a function object, and is
// copied to the GPU.

#include <cstdint>

#include "muster/detail/launch.cuh"
#include "muster/tally.cuh"
#include "muster/vote.hpp"

namespace muster {

namespace detail {

inline constexpr int vote_threads = 512;

template <class Source, class Voter>
__global__ void __launch_bounds__(vote_threads)
    cast_votes(Source source, Voter voter, bin_counts_view counts, int counter_count, int blocks_per_frame) {
  extern __shared__ std::uint32_t vote_counters[];
  const block_place place = place_of(blockIdx.x, blocks_per_frame);
  const std::int64_t size = source.size(place.frame);
  const int first = place.part * vote_threads;
  if (place.part == 0 && threadIdx.x == 0 && lost_items(source.states(), place.frame, source.limit())) {
    counts.row(0, place.frame)[counts.bins() + bin_counts_view::incomplete_word] = 1;
  }
  if (first >= size) return;  // past the end of a list: the whole block leaves

  tally votes{vote_counters, counter_count, counts.frame(place.frame)};
  const int step = blocks_per_frame * vote_threads;
  auto cursor = source.at(place.frame, first + threadIdx.x, step);
  for (std::int64_t index = first + threadIdx.x; index < size; index += step, cursor.advance()) {
    if (cursor.admitted()) detail::apply_on_gpu(voter, cursor.item(), static_cast<ballot&>(votes));
  }
  votes.merge();
}

}  // namespace detail

template <class Input, class Voter>
void vote(cuda_context& gpu, const Input& input, bin_counts_view counts, const Voter& voter,
          const vote_options& options = {}) {
  constexpr int most_blocks_per_multiprocessor = 4;
  const detail::call call{gpu, "vote"};
  const auto source = detail::source_of(call, input, options.mask);
  detail::check_vote(call, detail::raw_source_of(source), counts);

  const int room = call.gpu().shared_bytes_per_block / static_cast<int>(sizeof(std::uint32_t));
  const int counter_count = detail::smaller(counts.bins(), room);
  const int blocks = detail::looping_blocks_per_frame(
      call, detail::divide_up(source.limit(), detail::vote_threads), source.batch(),
      detail::smaller(room / counter_count, most_blocks_per_multiprocessor));
  if (!options.accumulate) clear(gpu, counts);
  detail::launch(
      call, detail::cast_votes<std::remove_const_t<decltype(source)>, Voter>,
      {std::int64_t{blocks} * source.batch(), detail::vote_threads, counter_count * sizeof(std::uint32_t)},
      source, voter, counts, counter_count, blocks);
}

}  // namespace muster
