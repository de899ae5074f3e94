// The points and the indices of a plane of marks.

#include "select/scatter.cuh"

namespace muster::detail {
namespace {

constexpr int most_rounds = 8;
using shape = scatter_shape<most_rounds, threads_at_48_registers>;

struct emit_point {
  divider rows;

  __device__ point operator()(int /*frame*/, std::int64_t position) const {
    const auto [y, x] = rows.divide(position);
    return {static_cast<std::int32_t>(x), static_cast<std::int32_t>(y)};
  }
};

template <class Index>
struct emit_index {
  __device__ Index operator()(int /*frame*/, std::int64_t position) const {
    return static_cast<Index>(position);
  }
};

}  // namespace

mark_plane reserve_marks(call& call, const selection& job) {
  return shape::reserve(call, job.input.items.frame_items(), job.input.items.batch);
}

void scatter_on_gpu(const call& call, const selection& job, const mark_plane& marks) {
  const marked_list input{job.input.states, job.input.items.width};
  if (job.kind == output_kind::points) {
    scatter<shape>(call, marks, emit_point{divider{job.input.items.width}}, typed_list<point>(job.output),
                   input);
  } else if (job.output.items.item_size == sizeof(std::uint32_t)) {
    scatter<shape>(call, marks, emit_index<std::uint32_t>{}, typed_list<std::uint32_t>(job.output), input);
  } else {
    scatter<shape>(call, marks, emit_index<std::uint64_t>{}, typed_list<std::uint64_t>(job.output), input);
  }
}

}  // namespace muster::detail
