// The response on the CPU, in strips narrow enough to stay in the first-level cache. Each step is a plain
// loop along a row, which the compiler vectorises for each of Highway's targets.

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>

#include "core/work_split.hpp"
#include "corners/response.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "corners/response_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace muster::detail::HWY_NAMESPACE {
namespace {

constexpr int strip_width = 512;
constexpr int margin = 32;
static_assert(margin >= max_corner_window / 2 + max_aperture / 2);

struct column_range {
  int first;
  int end;

  [[nodiscard]] int size() const { return end - first; }
  [[nodiscard]] column_range widened(int back, int forward) const { return {first - back, end + forward}; }
  [[nodiscard]] column_range inside(int width) const { return {std::max(first, 0), std::min(end, width)}; }
};

// A value for each column of a strip and of its margins.
template <class T>
struct alignas(worker_alignment) strip_line {
  std::array<T, strip_width + 2 * margin> values;

  [[nodiscard]] T* at(int x, const column_range& strip) { return &values[margin + x - strip.first]; }

  // Gives the wanted columns that lie outside the image the values of their mirror images.
  void mirror(const column_range& wanted, const column_range& strip, int width) {
    for (int x = wanted.first; x < 0; ++x) *at(x, strip) = *at(mirrored(x, width), strip);
    for (int x = width; x < wanted.end; ++x) *at(x, strip) = *at(mirrored(x, width), strip);
  }
};

struct gradient_line {
  strip_line<std::int32_t> x;
  strip_line<std::int32_t> y;
};

template <int Aperture, class Pixel>
void filter_columns(const std::array<const Pixel*, Aperture> rows, int size, std::int32_t* HWY_RESTRICT level,
                    std::int32_t* HWY_RESTRICT change) {
  for (int x = 0; x < size; ++x) {
    std::int32_t smoothed = 0;
    std::int32_t changed = 0;
    MUSTER_UNROLL
    for (int tap = 0; tap < Aperture; ++tap) {
      smoothed += smoothing_weight(Aperture, tap - Aperture / 2) * rows[tap][x];
      changed += change_weight(Aperture, tap - Aperture / 2) * rows[tap][x];
    }
    level[x] = smoothed;
    change[x] = changed;
  }
}

template <int Aperture>
void filter_row(const std::int32_t* level, const std::int32_t* change, int size,
                std::int32_t* HWY_RESTRICT along_x, std::int32_t* HWY_RESTRICT along_y) {
  for (int x = 0; x < size; ++x) {
    std::int32_t changed = 0;
    std::int32_t smoothed = 0;
    MUSTER_UNROLL
    for (int offset = -Aperture / 2; offset <= Aperture / 2; ++offset) {
      changed += change_weight(Aperture, offset) * level[x + offset];
      smoothed += smoothing_weight(Aperture, offset) * change[x + offset];
    }
    along_x[x] = changed;
    along_y[x] = smoothed;
  }
}

// Adds one row's products to the columns' sums, and takes another's away.
template <class Sum>
HWY_NOINLINE void slide(const std::int32_t* new_x, const std::int32_t* new_y, const std::int32_t* old_x,
                        const std::int32_t* old_y, int size, Sum* HWY_RESTRICT xx, Sum* HWY_RESTRICT xy,
                        Sum* HWY_RESTRICT yy) {
  for (int x = 0; x < size; ++x) {
    xx[x] += Sum{new_x[x]} * new_x[x] - Sum{old_x[x]} * old_x[x];
    xy[x] += Sum{new_x[x]} * new_y[x] - Sum{old_x[x]} * old_y[x];
    yy[x] += Sum{new_y[x]} * new_y[x] - Sum{old_y[x]} * old_y[x];
  }
}

template <class Sum>
HWY_NOINLINE void sum_windows(const Sum* columns, int window, int size, Sum* HWY_RESTRICT sums) {
  const int first = window % 2 == 0 ? 2 : 3;
  if (first == 2) {
    for (int x = 0; x < size; ++x) sums[x] = columns[x] + columns[x + 1];
  } else {
    for (int x = 0; x < size; ++x) sums[x] = columns[x] + columns[x + 1] + columns[x + 2];
  }
  for (int tap = first; tap < window; tap += 2) {
    for (int x = 0; x < size; ++x) sums[x] += columns[x + tap] + columns[x + tap + 1];
  }
}

template <corner_measure Measure, class Sum>
HWY_NOINLINE void score_row(const corner_scorer scorer, const Sum* xx, const Sum* xy, const Sum* yy, int size,
                            float* HWY_RESTRICT scores) {
  for (int x = 0; x < size; ++x) scores[x] = scorer.score<Measure>(tensor<Sum>{xx[x], xy[x], yy[x]});
}

HWY_NOINLINE std::int32_t strongest_of(const float* scores, const std::uint8_t* mask, int size) {
  std::int32_t strongest = 0;
  if (mask == nullptr) {
    for (int x = 0; x < size; ++x) strongest = std::max(strongest, strength_of(scores[x]));
  } else {
    for (int x = 0; x < size; ++x)
      strongest = std::max(strongest, strength_of(scores[x]) & (mask[x] != 0 ? ~0 : 0));
  }
  return strongest;
}

template <int Aperture, class Pixel>
HWY_NOINLINE void find_gradients(const image_view<const Pixel>& frame, int y, const column_range& columns,
                                 const column_range& strip, gradient_line& gradients) {
  constexpr int radius = Aperture / 2;
  const column_range wanted = columns.widened(radius, radius);
  const column_range read = wanted.inside(frame.width());
  std::array<const Pixel*, Aperture> rows;
  for (int tap = 0; tap < Aperture; ++tap)
    rows[tap] = &frame(read.first, mirrored(y + tap - radius, frame.height()));
  strip_line<std::int32_t> level;
  strip_line<std::int32_t> change;
  filter_columns<Aperture>(rows, read.size(), level.at(read.first, strip), change.at(read.first, strip));
  level.mirror(wanted, strip, frame.width());
  change.mirror(wanted, strip, frame.width());
  filter_row<Aperture>(level.at(columns.first, strip), change.at(columns.first, strip), columns.size(),
                       gradients.x.at(columns.first, strip), gradients.y.at(columns.first, strip));
}

// Walks down a strip, with each column's sums over the last rows of the window.
template <class Pixel, class Sum>
class strip_walker {
 public:
  // `ring` has a line more than the window.
  strip_walker(const response_job<Pixel>& job, int frame, column_range strip, gradient_line* ring)
      : job_(job),
        frame_(frame),
        strip_(strip),
        wanted_(strip.widened(job.reach_back(), job.window - 1 - job.reach_back())),
        columns_(wanted_.inside(job.image.width())),
        ring_(ring) {}

  // Returns the highest strength, if the job wants it.
  std::int32_t walk(int first_row, int end_row) {
    std::int32_t strongest = 0;
    for (int step = 0; step < end_row - first_row + job_.window - 1; ++step) {
      take_row(first_row - job_.reach_back() + step, step);
      const int y = first_row + step - (job_.window - 1);
      if (y < first_row) continue;
      float* scores = &job_.response(strip_.first, y, frame_);
      score(scores);
      if (job_.strongest == nullptr) continue;
      const std::uint8_t* mask = job_.mask.data() == nullptr ? nullptr : &job_.mask(strip_.first, y, frame_);
      strongest = std::max(strongest, strongest_of(scores, mask, strip_.size()));
    }
    return strongest;
  }

 private:
  void take_row(int y, int step) {
    static constexpr std::array finders{find_gradients<3, Pixel>, find_gradients<5, Pixel>,
                                        find_gradients<max_aperture, Pixel>};
    const auto find = finders[(job_.aperture - 3) / 2];
    const int lines = job_.window + 1;
    gradient_line& entering = ring_[step % lines];
    gradient_line& leaving = ring_[step < job_.window ? job_.window : (step + 1) % lines];
    if (step == 0) leaving = {};
    find(job_.image.frame(frame_), mirrored(y, job_.image.height()), columns_, strip_, entering);
    const auto start = [&](auto& line) { return line.at(columns_.first, strip_); };
    slide(start(entering.x), start(entering.y), start(leaving.x), start(leaving.y), columns_.size(),
          start(sums_[0]), start(sums_[1]), start(sums_[2]));
  }

  void score(float* scores) {
    std::array<strip_line<Sum>, 3> windows;
    for (int product = 0; product < 3; ++product) {
      sums_[product].mirror(wanted_, strip_, job_.image.width());
      sum_windows(sums_[product].at(wanted_.first, strip_), job_.window, strip_.size(),
                  windows[product].values.data());
    }
    const auto score_all = job_.scorer.measure == corner_measure::harris
                               ? score_row<corner_measure::harris, Sum>
                               : score_row<corner_measure::shi_tomasi, Sum>;
    score_all(job_.scorer, windows[0].values.data(), windows[1].values.data(), windows[2].values.data(),
              strip_.size(), scores);
  }

  std::array<strip_line<Sum>, 3> sums_ = {};  // xx, xy and yy
  const response_job<Pixel>& job_;
  int frame_;
  column_range strip_;
  column_range wanted_;
  column_range columns_;
  gradient_line* ring_;
};

void raise_to(std::int32_t& strongest, std::int32_t strength) {
  // The end of parallel_for orders the result.
  const std::atomic_ref shared{strongest};
  std::int32_t seen = shared.load(std::memory_order_relaxed);
  while (seen < strength && !shared.compare_exchange_weak(seen, strength, std::memory_order_relaxed)) {
  }
}

template <class Sum, class Pixel>
void respond(call& call, const response_job<Pixel>& job) {
  constexpr std::int64_t grain = 1 << 15;
  const int width = job.image.width();
  const int height = job.image.height();
  const auto split = work_split::of(call, job.image.batch(), region_of(job.image).frame_items(), grain,
                                    divide_up(height, 4 * job.window));
  auto* rings = call.scratch<gradient_line>((job.window + 1) * split.workers);
  for_each_piece(call, split, [&](std::int64_t worker, int frame, int part) {
    for (int x = 0; x < width; x += strip_width) {
      strip_walker<Pixel, Sum> walker{
          job, frame, {x, std::min(x + strip_width, width)}, rings + worker * (job.window + 1)};
      const std::int32_t strength = walker.walk(split.start(part, height), split.start(part + 1, height));
      if (job.strongest != nullptr) raise_to(job.strongest[frame], strength);
    }
  });
}

void respond_to_bytes(call& call, const response_job<std::uint8_t>& job) {
  std::int64_t steepest = 0;
  for (int offset = 1; offset <= job.aperture / 2; ++offset)
    steepest += change_weight(job.aperture, offset) * UINT8_MAX << (job.aperture - 1);
  if (steepest * steepest * job.window * job.window <= INT32_MAX) {
    respond<std::int32_t>(call, job);
  } else {
    respond<std::int64_t>(call, job);
  }
}

void respond_to_words(call& call, const response_job<std::uint16_t>& job) {
  respond<std::int64_t>(call, job);
}

}  // namespace
}  // namespace muster::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muster::detail {

HWY_EXPORT(respond_to_bytes);
HWY_EXPORT(respond_to_words);

void respond_on_cpu(call& call, const response_job<std::uint8_t>& job) {
  HWY_DYNAMIC_DISPATCH(respond_to_bytes)(call, job);
}
void respond_on_cpu(call& call, const response_job<std::uint16_t>& job) {
  HWY_DYNAMIC_DISPATCH(respond_to_words)(call, job);
}

}  // namespace muster::detail
#endif
