// Vectors work out the cells of a batch of points, and scalar code counts them.

#include "hough_lines/votes_cpu.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "hough_lines/votes_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace muster::detail::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// A batch's runs of points take turns, for the same reason as its angles do.
constexpr std::size_t runs_at_once = 4;
constexpr std::size_t run_points = 64;
constexpr std::size_t batch_points = runs_at_once * run_points;

// normal::biased_step, less a bias of its own, for each of `count` points and some padding.
HWY_INLINE void find_cells(const packed_point* points, std::size_t count, const angle_entry entry,
                           std::int32_t* cells) {
  const hn::CappedTag<float, voter_padding> floats;
  const hn::RebindToSigned<decltype(floats)> integers;
  const hn::RebindToUnsigned<decltype(floats)> words;
  const auto bias = hn::Set(integers, rounder_bits + entry.least_step);
  for (std::size_t index = 0; index < count; index += hn::Lanes(floats)) {
    const auto pair = hn::LoadU(words, &points[index].bits);
    const auto x = hn::ConvertTo(floats, hn::BitCast(integers, hn::And(pair, hn::Set(words, UINT16_MAX))));
    const auto y =
        hn::ConvertTo(floats, hn::BitCast(integers, hn::ShiftRight<packed_point::half_bits>(pair)));
    const auto rho = hn::Add(hn::Mul(x, hn::Set(floats, entry.normal.cosine)),
                             hn::Mul(y, hn::Set(floats, entry.normal.sine)));
    const auto biased = hn::BitCast(integers, hn::Add(rho, hn::Set(floats, rounder)));
    hn::Store(hn::Sub(biased, bias), integers, cells + index);
  }
}

template <int Angles>
void vote_at(std::span<const packed_point> points, const compact_votes& votes, int frame, int first_angle) {
  HWY_ALIGN std::int32_t cells[Angles][batch_points];
  std::uint32_t* rows[Angles];
  for (int angle = 0; angle < Angles; ++angle) rows[angle] = votes.row(frame, first_angle + angle);
  for (std::size_t first = 0; first < points.size(); first += batch_points) {
    const std::size_t count = std::min(batch_points, points.size() - first);
    for (int angle = 0; angle < Angles; ++angle)
      find_cells(&points[first], count, votes.table[first_angle + angle], cells[angle]);
    const auto count_point = [&](std::size_t index) {
      MUSTER_UNROLL
      for (int angle = 0; angle < Angles; ++angle) ++rows[angle][cells[angle][index]];
    };
    if (count < batch_points) {
      for (std::size_t index = 0; index < count; ++index) count_point(index);
      return;
    }
    for (std::size_t index = 0; index < run_points; ++index) {
      MUSTER_UNROLL
      for (std::size_t run = 0; run < runs_at_once; ++run) count_point(run * run_points + index);
    }
  }
}

void vote(std::span<const packed_point> points, const compact_votes& votes, int frame, int first_angle,
          int angles) {
  if (angles == angles_at_once) {
    vote_at<angles_at_once>(points, votes, frame, first_angle);
  } else {
    for (int angle = 0; angle < angles; ++angle) vote_at<1>(points, votes, frame, first_angle + angle);
  }
}

}  // namespace
}  // namespace muster::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muster::detail {

HWY_EXPORT(vote);

void cast_votes(std::span<const packed_point> points, const compact_votes& votes, int frame, int first_angle,
                int angles) {
  HWY_DYNAMIC_DISPATCH(vote)(points, votes, frame, first_angle, angles);
}

}  // namespace muster::detail
#endif
