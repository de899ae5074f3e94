#pragma once

// vote is a histogram over whatever bins the user's function emits, none or many for each item.
//
//   input                                        the user's function
//   extent                                       (x, y, ballot&) or (x, y, frame, ballot&)
//   image_view<T>, array_view<T>, list_view<T>   (T value, ballot&)
//   a count                                      (std::int64_t index, ballot&)
//
// The counts have one channel and a frame for each of the input's, and are marked incomplete if the input is
// a list that had lost items. The function runs exactly once for each item that the mask admits, on any
// thread and in any order. vote.cuh has the GPU's form.

#include <cstdint>

#include "muster/ballot.hpp"
#include "muster/detail/sources.hpp"

namespace muster {

struct vote_options {
  /// For an image or an extent.
  mask_view mask = {};

  /// Add to the counts already there instead of replacing them.
  bool accumulate = false;
};

namespace detail {

// Checks the counts against the input, which is already checked.
void check_vote(const call& call, const raw_source& input, const bin_counts_view& counts);

// cast(frame, first, count, ballot) casts the votes of `count` items from `first` on.
using cast_function = function_ref<void(int, std::int64_t, std::int64_t, ballot&)>;

void vote_on_cpu(call& call, const raw_source& input, const bin_counts_view& counts, bool accumulate,
                 cast_function cast);

}  // namespace detail

template <class Input, class Voter>
void vote(cpu_context& cpu, const Input& input, bin_counts_view counts, const Voter& voter,
          const vote_options& options = {}) {
  detail::call call{cpu, "vote"};
  const auto source = detail::source_of(call, input, options.mask);
  detail::check_vote(call, detail::raw_source_of(source), counts);
  detail::vote_on_cpu(call, detail::raw_source_of(source), counts, options.accumulate,
                      [&](int frame, std::int64_t first, std::int64_t count, ballot& votes) {
                        auto cursor = source.at(frame, first, 1);
                        for (std::int64_t done = 0; done < count; ++done, cursor.advance()) {
                          if (cursor.admitted()) detail::apply_on_cpu(voter, cursor.item(), votes);
                        }
                      });
}

}  // namespace muster
