// The ready-made tests, run through the same kernels as a user's.

#include "muster/select.cuh"
#include "select/in_range.cuh"

namespace muster::detail {
namespace {

// Turns levels into keys once, which spares the selecting kernels the arithmetic and its registers.
__global__ void find_ranges(key_test test, int batch, bit_range* ranges) {
  const auto frame = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (frame < batch) ranges[frame] = bit_range::of(test.range_of(frame));
}

__global__ void mark_losses(key_test test, int batch, list_state* states) {
  const auto frame = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (frame < batch) test.pass_on_losses(frame, states);
}

template <class Bits, class Source>
void select_from(call& call, const Source& source, const selection& job, const in_range<Bits>& test) {
  if (job.kind == output_kind::values) {
    select_values_on_gpu(call, source, typed_list<Bits>(job.output), test);
  } else {
    select_by_marks(call, source, job, test);
  }
}

template <class Bits>
void select_bits(call& call, const selection& job, const key_range& fixed, const bit_range* ranges) {
  const in_range<Bits> test{bit_range::of(fixed), ranges};
  const region& input = job.input.items;
  const auto* data = reinterpret_cast<const Bits*>(input.data);
  const bool packed =
      input.rows_touch() && (input.batch == 1 || input.frame_stride == input.flattened().row_bytes());
  if (packed && job.input.mask.data() == nullptr) {
    const run_source<Bits> values{{data, nullptr, input.memory, input.frame_items(), input.batch}};
    select_from<Bits>(call, values, job, test);
  } else {
    const extent size{static_cast<int>(input.width), input.height, input.batch};
    const pixel_source<Bits> pixels{{size, job.input.mask},
                                    {data, input.memory, size, input.row_stride, input.frame_stride}};
    select_from<Bits>(call, pixels, job, test);
  }
}

}  // namespace

void select_keys_on_gpu(call& call, const selection& job, const key_test& test) {
  constexpr int threads = 128;
  const int batch = job.input.items.batch;
  const launch_shape thread_per_frame{divide_up(batch, threads), threads};
  bit_range* ranges = nullptr;
  if (test.has_levels()) {
    // This writes only scratch, so the output is untouched if the selection can't then get its own.
    ranges = call.scratch<bit_range>(batch);
    launch(call, find_ranges, thread_per_frame, test, batch, ranges);
  }
  if (job.input.items.item_size == 1) {
    select_bits<std::uint8_t>(call, job, test.fixed, ranges);
  } else if (job.input.items.item_size == 2) {
    select_bits<std::uint16_t>(call, job, test.fixed, ranges);
  } else {
    select_bits<std::uint32_t>(call, job, test.fixed, ranges);
  }
  if (test.has_levels()) launch(call, mark_losses, thread_per_frame, test, batch, job.output.states);
}

}  // namespace muster::detail
