// Histograms on the CPU: shares the pixels among threads, and hands each one's counter packed runs of them.

#include <algorithm>
#include <array>

#include "core/work_split.hpp"
#include "histogram/counter_cpu.hpp"
#include "select/marks_cpu.hpp"

namespace muster::detail {
namespace {

constexpr std::int64_t grain = 1 << 15;

void count_rows(const region& pixels, int frame, std::int64_t first, std::int64_t end,
                pixel_counter& counter) {
  for (std::int64_t x = first % pixels.width, y = first / pixels.width; first < end;) {
    const auto count = std::min<std::int64_t>({end - first, pixels.width - x, pixel_counter::most_pixels});
    counter.add(frame, pixels.row(y, frame) + x * pixels.item_size, static_cast<int>(count));
    first += count;
    x += count;
    if (x == pixels.width) {
      x = 0;
      ++y;
    }
  }
}

// Selects the admitted pixels of each tile first, so that counting needs no test.
void count_masked(const histogram_job& job, int frame, std::int64_t first, std::int64_t end,
                  pixel_counter& counter) {
  constexpr int buffer_bytes = 1 << 14;
  const auto mask = masked_region::of(region_of(job.mask), {});
  const std::int64_t step =
      std::min({tile_items, pixel_counter::most_pixels, buffer_bytes / job.pixels.item_size});
  tile_marks marks;
  tile_offsets room;
  alignas(std::uint32_t) std::array<std::byte, buffer_bytes> admitted;
  for (; first < end; first += step) {
    const std::int64_t count = std::min(end - first, step);
    mark_keys(mask, nonzero_bytes, frame, first, count, marks.data());
    const auto words = std::span{marks}.first(divide_up(count, bits_per_word));
    const std::int64_t found = count_marks(words);
    if (found == count) {
      count_rows(job.pixels.flattened(), frame, first, first + count, counter);
    } else if (found != 0) {
      gather_items(job.pixels, frame, first, offsets_of_marks(words, room), admitted.data());
      counter.add(frame, admitted.data(), static_cast<int>(found));
    }
  }
}

}  // namespace

void histogram_on_cpu(call& call, const histogram_job& job) {
  const std::int64_t pixels = job.pixels.frame_items();
  const auto split = work_split::of(call, job.pixels.batch, pixels, grain);
  const int sharers = std::min(split.parts, split.workers);
  const auto plan = table_plan::of(job, pixels / sharers);
  const std::int64_t lookups = (plan.by_value ? plan.size * sharers : pixels) * job.channels * split.batch;

  const std::int64_t worker_bytes = padded_for_worker(plan.counters() * std::int64_t{sizeof(std::uint32_t)});
  const std::int64_t table_size = slot_finder::table_size(job, lookups);
  auto* scratch =
      call.scratch<std::byte>(split.workers * worker_bytes + table_size * std::int64_t{sizeof(std::int64_t)});
  auto* table = reinterpret_cast<std::int64_t*>(scratch + split.workers * worker_bytes);
  const slot_finder slots{call, job, {table, table + table_size}};

  if (!job.accumulate) zero_counts(call, job.counts);
  piece_queue queue{split};
  call.parallel_for(split.workers, [&](std::int64_t worker) {
    pixel_counter counter{job, slots, plan, sharers > 1,
                          reinterpret_cast<std::uint32_t*>(scratch + worker * worker_bytes)};
    queue.drain([&](int frame, int part) {
      const std::int64_t first = split.start(part, pixels);
      const std::int64_t end = split.start(part + 1, pixels);
      if (job.mask.data() != nullptr) {
        count_masked(job, frame, first, end, counter);
      } else {
        count_rows(job.pixels.flattened(), frame, first, end, counter);
      }
    });
    counter.flush();
  });
}

}  // namespace muster::detail
