#pragma once

// How the CPU paths share a batch of frames among threads.

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <limits>
#include <utility>

#include "muster/detail/call.hpp"

namespace muster::detail {

// What two workers' memory is kept apart by. Many CPUs fetch their 64-byte cache lines in pairs.
inline constexpr std::int64_t worker_alignment = 128;

constexpr std::int64_t padded_for_worker(std::int64_t bytes) {
  return divide_up(bytes, worker_alignment) * worker_alignment;
}

// Each frame is cut into `parts` pieces. It stays whole if it is small or if there are frames enough for all.
struct work_split {
  // More than one, so that a thread that wakes late or draws busy pieces doesn't hold up the rest.
  static constexpr int pieces_per_worker = 4;

  int workers = 1;
  int parts = 1;
  int batch = 0;

  // `grain` is the fewest items that repay the waking of a thread.
  static work_split of(const call& call, int batch, std::int64_t frame_items, std::int64_t grain,
                       int most_parts = std::numeric_limits<int>::max()) {
    const auto workers = std::min<std::int64_t>(frame_items * batch / grain, call.threads());
    if (workers <= 1) return {.batch = batch};
    const std::int64_t wanted = divide_up(workers * pieces_per_worker, batch);
    const auto parts = std::max<std::int64_t>(
        std::min({wanted, frame_items * pieces_per_worker / grain, std::int64_t{most_parts}}), 1);
    return {static_cast<int>(std::min(workers, parts * batch)), static_cast<int>(parts), batch};
  }

  [[nodiscard]] std::int64_t pieces() const { return std::int64_t{batch} * parts; }
  [[nodiscard]] std::int64_t piece(int frame, int part) const { return std::int64_t{frame} * parts + part; }

  // Where a part starts among a frame's `count` rows, words or items. Part `parts` starts at the end.
  [[nodiscard]] std::int64_t start(int part, std::int64_t count) const { return count * part / parts; }

  // Turns each piece's count into the sum of those before it in its frame, and returns the frame's total.
  std::int64_t scan(std::int64_t* piece_counts, int frame) const {
    std::int64_t total = 0;
    for (int part = 0; part < parts; ++part) total += std::exchange(piece_counts[piece(frame, part)], total);
    return total;
  }
};

// Hands out each piece once, in order, to whichever worker asks.
class piece_queue {
 public:
  explicit piece_queue(const work_split& split) : split_(split) {}

  // Calls visit(frame, part) until no piece is left.
  template <class Visit>
  void drain(const Visit& visit) {
    const std::int64_t pieces = split_.pieces();
    const auto handful = std::max<std::int64_t>(pieces / split_.workers / handfuls_per_worker, 1);
    // The counter only makes claims unique; the end of parallel_for orders the results.
    const auto claim = [&] { return next_.fetch_add(handful, std::memory_order_relaxed); };
    for (std::int64_t first = claim(); first < pieces; first = claim()) {
      for (std::int64_t piece = first; piece < std::min(first + handful, pieces); ++piece) {
        visit(static_cast<int>(piece / split_.parts), static_cast<int>(piece % split_.parts));
      }
    }
  }

 private:
  static constexpr int handfuls_per_worker = 16;

  work_split split_;
  std::atomic<std::int64_t> next_ = 0;
};

// Calls visit(worker, frame, part) for every piece. No two calls with one `worker` run at once.
template <class Visit>
void for_each_piece(const call& call, const work_split& split, const Visit& visit) {
  piece_queue queue{split};
  call.parallel_for(split.workers, [&](std::int64_t worker) {
    queue.drain([&](int frame, int part) { visit(worker, frame, part); });
  });
}

}  // namespace muster::detail
