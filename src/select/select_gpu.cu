// The ready-made tests, run through the same kernels as a user's.

#include "muster/select.cuh"
#include "select/select_paths.hpp"

namespace muster::detail {
namespace {

template <class Bits>
struct in_range {
  using light = void;

  key_range range;

  __device__ bool operator()(Bits bits) const { return range.contains(bits); }

  // Four bytes to an instruction. Each subtraction has its top bits set aside, so no borrow crosses a byte.
  __device__ unsigned test_whole_chunk(const chunk& samples) const
    requires(sizeof(Bits) == 1)
  {
    constexpr std::uint32_t top = chunk::top_bits;
    const std::uint32_t first = static_cast<Bits>(range.first ^ range.keys.sign_bit) * chunk::in_every_byte;
    const std::uint32_t span = range.span * chunk::in_every_byte;
    return samples.test_bytes([&](std::uint32_t word) {
      const std::uint32_t offset = ((word | top) - (first & ~top)) ^ ((word ^ ~first) & top);
      const std::uint32_t low_bits_fit = (span | top) - (offset & ~top);
      return (span & ~offset) | (~(span ^ offset) & low_bits_fit);
    });
  }
};

template <class Bits, class Source>
void select_from(call& call, const Source& source, const selection& job, const key_range& range) {
  if (job.kind == output_kind::values) {
    select_values_on_gpu(call, source, typed_list<Bits>(job.output), in_range<Bits>{range});
  } else {
    select_by_marks(call, source, job, in_range<Bits>{range});
  }
}

template <class Bits>
void select_bits(call& call, const selection& job, const key_range& range) {
  const region& input = job.input.items;
  const auto* data = reinterpret_cast<const Bits*>(input.data);
  const bool packed =
      input.rows_touch() && (input.batch == 1 || input.frame_stride == input.flattened().row_bytes());
  if (packed && job.input.mask.data() == nullptr) {
    const run_source<Bits> values{{data, nullptr, input.memory, input.frame_items(), input.batch}};
    select_from<Bits>(call, values, job, range);
  } else {
    const extent size{static_cast<int>(input.width), input.height, input.batch};
    const pixel_source<Bits> pixels{{size, job.input.mask},
                                    {data, input.memory, size, input.row_stride, input.frame_stride}};
    select_from<Bits>(call, pixels, job, range);
  }
}

}  // namespace

void select_keys_on_gpu(call& call, const selection& job, const key_range& range) {
  if (job.input.items.item_size == 1) {
    select_bits<std::uint8_t>(call, job, range);
  } else if (job.input.items.item_size == 2) {
    select_bits<std::uint16_t>(call, job, range);
  } else {
    select_bits<std::uint32_t>(call, job, range);
  }
}

}  // namespace muster::detail
