// The corner response has its own square root on a GPU, which must round as the CPU's does.

#include <bit>
#include <cmath>

#include "corners/response.hpp"
#include "muster/muster.cuh"
#include "support/backends.hpp"

namespace muster::tests {
namespace {

struct is_misrounded {
  std::uint32_t first_bits;

  __device__ bool operator()(std::int64_t index) const {
    const float square = __uint_as_float(first_bits + static_cast<std::uint32_t>(index));
    return detail::root_of_whole_number(square) != __fsqrt_rn(square);
  }
};

using CornersRootCuda = cuda_test;

// Every mantissa, with both an odd and an even exponent, at both ends of the tensor's range.
TEST_F(CornersRootCuda, LargeSweepRoundsCorrectly) {
  const list<std::uint32_t> wrong{gpu(), 0};
  for (const float first : {1.0F, 0x1p123F}) {
    select_indices(gpu(), std::int64_t{1} << 24, wrong.view(),
                   is_misrounded{std::bit_cast<std::uint32_t>(first)});
    EXPECT_EQ(wrong.fetch_partial_sync(gpu()).found, 0U) << first;
  }
}

}  // namespace
}  // namespace muster::tests
