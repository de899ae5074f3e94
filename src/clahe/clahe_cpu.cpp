// CLAHE on the CPU. Once every tile has its table, a frame is blended a patch at a time: a patch's pixels all
// lie between the same four tiles.

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>

#include "clahe/tile_counts_cpu.hpp"
#include "core/work_split.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "clahe/clahe_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace muster::detail::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::int64_t grain = 1 << 15;
constexpr int most_lanes = 16;
constexpr int widest_patch = 32 * most_lanes;

template <class Pixel>
void fill_table(double clip_limit, std::uint32_t* HWY_RESTRICT counts, Pixel* HWY_RESTRICT table) {
  constexpr int levels = level_count<Pixel>;
  const std::uint32_t area = std::accumulate(counts, counts + levels, 0U);
  if (area == 0) {
    std::iota(table, table + levels, Pixel{0});
    return;
  }
  const std::uint32_t limit = clipped_count<Pixel>(clip_limit, area);
  std::uint32_t kept = 0;
  for (int level = 0; level < levels; ++level) {
    counts[level] = std::min(counts[level], limit);
    kept += counts[level];
  }
  const tile_rule<Pixel> rule{area, kept};
  for (std::size_t given = 0; given < rule.rest; ++given) ++counts[given * rule.stride];
  std::uint32_t through = 0;
  for (int level = 0; level < levels; ++level) {
    through += counts[level] + rule.each;
    counts[level] = through;
  }
  for (int level = 0; level < levels; ++level) table[level] = rule.entry(counts[level]);
}

template <class Pixel>
class patch_blender {
 public:
  patch_blender(const clahe_job<Pixel>& job, int frame) : job_(job), frame_(frame) {}

  void blend_rows(int top, int end) {
    while (top < end) {
      const tile_pair rows = job_.down.around(top);
      int bottom = top + 1;
      while (bottom < end && job_.down.around(bottom).gap == rows.gap) ++bottom;
      for (int left = 0; left < job_.image.width();) left += blend_patch(left, top, bottom, rows);
      top = bottom;
    }
  }

 private:
  // A level's entries in the upper left, upper right, lower left and lower right tables fill one word or two.
  static constexpr int bits = 8 * sizeof(Pixel);
  static constexpr int words = sizeof(Pixel);
  using float_tag = hn::CappedTag<float, most_lanes>;
  using word_tag = hn::RebindToSigned<float_tag>;

  // Returns the patch's width.
  int blend_patch(int left, int top, int bottom, const tile_pair& rows) {
    const tile_pair columns = job_.across.around(left);
    int width = 0;
    for (const int widest = std::min(widest_patch, job_.image.width() - left); width < widest; ++width) {
      const tile_pair own = job_.across.around(left + width);
      if (own.gap != columns.gap) break;
      weights_[width] = own.weight;
    }
    const auto table = [&](int row, int column) {
      return job_.table(frame_, row * job_.across.tiles + column);
    };
    tables_ = {table(rows.first, columns.first), table(rows.first, columns.second),
               table(rows.second, columns.first), table(rows.second, columns.second)};

    const bool is_joined = words == 1 && std::int64_t{width} * (bottom - top) >= level_count<std::uint8_t>;
    if (is_joined) join_tables();
    for (int y = top; y < bottom; ++y) {
      prefetch_below(job_.image, frame_, left, y, width);
      prefetch_below(job_.output, frame_, left, y, width);
      const Pixel* pixels = job_.image.row(y, frame_) + left;
      if (is_joined) {
        HWY_UNROLL(8)
        for (int x = 0; x < width; ++x) entries_[0][x] = joined_[static_cast<std::uint8_t>(pixels[x])];
      } else {
        gather_entries(pixels, width);
      }
      blend_entries(width, job_.down.around(y).weight, job_.output.row(y, frame_) + left);
    }
    return width;
  }

  [[nodiscard]] std::uint32_t pair_at(int corner, int level) const {
    return tables_[corner][level] | std::uint32_t{tables_[corner + 1][level]} << bits;
  }

  // At 8 bits, a patch with more pixels than levels does better with one table in place of four.
  void join_tables() {
    for (int level = 0; level < level_count<std::uint8_t>; ++level)
      joined_[level] = pair_at(0, level) | pair_at(2, level) << 16;
  }

  void gather_entries(const Pixel* pixels, int width) {
    for (int x = 0; x < width; ++x) {
      const std::uint32_t upper = pair_at(0, pixels[x]);
      const std::uint32_t lower = pair_at(2, pixels[x]);
      if constexpr (words == 1) {
        entries_[0][x] = upper | lower << 16;
      } else {
        entries_[0][x] = upper;
        entries_[1][x] = lower;
      }
    }
  }

  template <int Corner>
  [[nodiscard]] HWY_INLINE hn::Vec<float_tag> entry(int x) const {
    const word_tag tag;
    const auto all = hn::LoadU(tag, reinterpret_cast<const std::int32_t*>(&entries_[Corner * bits / 32][x]));
    return hn::ConvertTo(
        float_tag{}, hn::And(hn::ShiftRight<Corner * bits % 32>(all), hn::Set(tag, level_count<Pixel> - 1)));
  }

  HWY_INLINE static hn::Vec<float_tag> mix(hn::Vec<float_tag> first, hn::Vec<float_tag> second,
                                           hn::Vec<float_tag> weight) {
    return hn::Add(hn::Mul(first, hn::Sub(hn::Set(float_tag{}, 1), weight)), hn::Mul(second, weight));
  }

  void blend_entries(int width, float row_weight, Pixel* output) const {
    const float_tag tag;
    const hn::Rebind<Pixel, float_tag> pixel_tag;
    const auto lanes = static_cast<int>(hn::Lanes(tag));
    for (int x = 0; x < width; x += lanes) {
      const auto weight = hn::LoadU(tag, &weights_[x]);
      const auto value = mix(mix(entry<0>(x), entry<1>(x), weight), mix(entry<2>(x), entry<3>(x), weight),
                             hn::Set(tag, row_weight));
      const auto pixels = hn::DemoteTo(pixel_tag, hn::NearestInt(value));
      if (x + lanes <= width) {
        hn::StoreU(pixels, pixel_tag, output + x);
      } else {
        std::array<Pixel, most_lanes> last;
        hn::StoreU(pixels, pixel_tag, last.data());
        std::copy_n(last.begin(), width - x, output + x);
      }
    }
  }

  const clahe_job<Pixel>& job_;
  int frame_;
  std::array<const Pixel*, 4> tables_{};
  std::array<std::uint32_t, level_count<std::uint8_t>> joined_{};
  // A vector reads past a patch's width, so these start as zeros.
  std::array<float, widest_patch> weights_{};
  std::array<std::array<std::uint32_t, widest_patch>, words> entries_{};
};

template <class Pixel>
void clahe(const call& call, const clahe_job<Pixel>& job) {
  constexpr std::int64_t counters = std::int64_t{cpu_count_copies<Pixel>} * level_count<Pixel>;
  const auto tiles =
      work_split::of(call, job.image.batch() * job.tiles(), job.tile_area() + counters, grain, 1);
  for_each_piece(call, tiles, [&](std::int64_t worker, int number, int /*part*/) {
    std::uint32_t* counts = job.counts + worker * counters;
    count_tile(job, number / job.tiles(), number % job.tiles(), counts);
    fill_table(job.clip_limit, counts, job.table(0, number));
  });

  const int height = job.image.height();
  const auto rows =
      work_split::of(call, job.image.batch(), region_of(job.image).frame_items(), grain, height);
  for_each_piece(call, rows, [&](std::int64_t /*worker*/, int frame, int part) {
    patch_blender<Pixel>{job, frame}.blend_rows(rows.start(part, height), rows.start(part + 1, height));
  });
}

void clahe_bytes(const call& call, const clahe_job<std::uint8_t>& job) { clahe(call, job); }
void clahe_words(const call& call, const clahe_job<std::uint16_t>& job) { clahe(call, job); }

}  // namespace
}  // namespace muster::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muster::detail {

HWY_EXPORT(clahe_bytes);
HWY_EXPORT(clahe_words);

void clahe_on_cpu(const call& call, const clahe_job<std::uint8_t>& job) {
  HWY_DYNAMIC_DISPATCH(clahe_bytes)(call, job);
}
void clahe_on_cpu(const call& call, const clahe_job<std::uint16_t>& job) {
  HWY_DYNAMIC_DISPATCH(clahe_words)(call, job);
}

}  // namespace muster::detail
#endif
