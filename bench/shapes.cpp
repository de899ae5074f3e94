#include "shapes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "frame_operations.hpp"

namespace muster::bench {
namespace {

constexpr frame_size eight_k{"8K", 7680, 4320};
constexpr frame_size odd_size{"3839×2161", 3839, 2161};
constexpr frame_size tenfold_hd{"10 × 1080p", 6072, 3415};

// "About tenfold" leaves room for a frame that no longer fits a cache.
constexpr double most_growth = 12;

struct timed_call {
  timed_call(const frame_operation& operation, std::unique_ptr<context> fresh, const frame_shape& shape)
      : own(std::move(fresh)), call(operation.checked(*own, shape)) {}

  [[nodiscard]] double scratch_megabytes() const { return static_cast<double>(own->scratch_bytes()) / 1e6; }

  std::unique_ptr<context> own;
  prepared_call call;
  double time = HUGE_VAL;
};

}  // namespace

void bench_shapes(report& results, const std::string& section, const std::string& title, context& context,
                  const clock_function& time_of) {
  const std::array<std::pair<const char*, frame_shape>, 8> shapes{
      {{vga.name, {vga}},
       {full_hd.name, {full_hd}},
       {ultra_hd.name, {ultra_hd}},
       {eight_k.name, {eight_k}},
       {odd_size.name, {odd_size}},
       {"4K, masked", {.size = ultra_hd, .is_masked = true}},
       {"4K, 16 bits", {.size = ultra_hd, .is_deep = true}},
       {"256 × 640×480", {vga, 256}}}};
  std::vector<std::string> columns{"µs"};
  for (const auto& [name, shape] : shapes) columns.emplace_back(name);
  if (!results.begin(section, title, columns)) return;
  for (const frame_operation& operation : frame_operations()) {
    std::vector<std::string> cells{operation.name};
    for (const auto& [name, shape] : shapes)
      cells.push_back(operation.takes(shape) ? microseconds(time_of(operation.checked(context, shape).run))
                                             : "");
    print_row(cells);
  }
}

void bench_growth(report& results, const std::string& section, const std::string& title,
                  const std::function<std::unique_ptr<context>()>& make_context,
                  const clock_function& time_of, int turns) {
  if (!results.begin(section, title,
                     {"work", "1080p, µs", "ten times, µs", "a batch of ten, µs", "1080p, scratch MB",
                      "ten times, MB", fmt::format("growth of time; of scratch ≤ {}×", most_growth)})) {
    return;
  }
  for (const frame_operation& operation : frame_operations()) {
    timed_call usual{operation, make_context(), {full_hd}};
    timed_call tenfold{operation, make_context(), {tenfold_hd}};
    // As many bytes at the usual size, which tells the cache's part in the growth from the method's.
    timed_call batch{operation, make_context(), {full_hd, 10}};
    for (int turn = 0; turn < turns; ++turn) {
      for (timed_call* each : {&usual, &tenfold, &batch})
        each->time = std::min(each->time, time_of(each->call.run));
    }
    const double time_growth = tenfold.time / usual.time;
    const double scratch_growth =
        tenfold.scratch_megabytes() == 0 ? 0 : tenfold.scratch_megabytes() / usual.scratch_megabytes();
    print_row({operation.name, microseconds(usual.time), microseconds(tenfold.time), microseconds(batch.time),
               fmt::format("{:.2f}", usual.scratch_megabytes()),
               fmt::format("{:.2f}", tenfold.scratch_megabytes()),
               results.verdict(fmt::format("{:.1f}×; {:.1f}×", time_growth, scratch_growth),
                               time_growth <= most_growth && scratch_growth <= most_growth)});
  }
}

}  // namespace muster::bench
