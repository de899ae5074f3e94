// keep_per_cell on the CPU, with a thread to a frame. Where the keypoints span few enough cells, a counting
// sort gathers each cell's, and only its best are put in order. Otherwise all are sorted.

#include <algorithm>
#include <numeric>
#include <span>

#include "core/work_split.hpp"
#include "keep_per_cell/keep_per_cell_paths.hpp"

namespace muster::detail {
namespace {

constexpr std::int64_t grain = 1 << 10;

// A counter costs far less than a sort's share of a keypoint.
constexpr std::int64_t most_cells_per_keypoint = 4;

constexpr auto precedes = [](const auto& a, const auto& b) { return a.precedes(b); };

// The smallest rectangle of cells that holds some keys.
struct cell_box {
  std::uint32_t top = UINT32_MAX;
  std::uint32_t left = UINT32_MAX;
  std::uint32_t bottom = 0;
  std::uint32_t right = 0;

  void include(const cell_key& key) {
    *this = {std::min(top, key.row), std::min(left, key.column), std::max(bottom, key.row),
             std::max(right, key.column)};
  }

  [[nodiscard]] std::int64_t columns() const { return std::int64_t{right} - left + 1; }
  [[nodiscard]] std::int64_t rows() const { return std::int64_t{bottom} - top + 1; }
  [[nodiscard]] std::int64_t index_of(const cell_key& key) const {
    return (key.row - top) * columns() + (key.column - left);
  }
};

// A worker's memory, which has room for a frame's capacity.
struct cell_workspace {
  cell_key* keys;
  keypoint_key* gathered;
  std::uint32_t* places;

  static cell_workspace plan(scratch_plan& plan, std::int64_t capacity) {
    return {plan.take<cell_key>(capacity), plan.take<keypoint_key>(capacity),
            plan.take<std::uint32_t>(capacity * most_cells_per_keypoint)};
  }
};

class frame_cells {
 public:
  frame_cells(const cell_job& job, int frame, const cell_workspace& workspace)
      : job_(job),
        input_(job.input.frame(frame)),
        kept_(job.kept.frame(frame)),
        workspace_(workspace),
        keys_(workspace.keys, static_cast<std::size_t>(input_.stored())) {}

  void run() {
    cell_box box;
    for (std::size_t index = 0; index < keys_.size(); ++index) {
      keys_[index] = job_.grid.key_of(input_[static_cast<std::int64_t>(index)]);
      box.include(keys_[index]);
    }
    if (!keys_.empty() && box.rows() <= std::ssize(keys_) * most_cells_per_keypoint / box.columns()) {
      keep_by_counting(box);
    } else {
      keep_by_sorting();
    }
    *kept_.states() = {.found = static_cast<std::uint64_t>(found_), .incomplete = input_.whole() ? 0U : 1U};
  }

 private:
  void keep(const keypoint& item) {
    if (found_ < kept_.capacity()) kept_[found_] = item;
    ++found_;
  }

  void keep_by_counting(const cell_box& box) {
    const std::span places{workspace_.places, static_cast<std::size_t>(box.rows() * box.columns())};
    std::ranges::fill(places, 0);
    for (const cell_key& key : keys_) ++places[box.index_of(key)];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
    for (const cell_key& key : keys_)
      workspace_.gathered[places[box.index_of(key)]++] = {key.weakness, key.y, key.x, 0};

    keypoint_key* first = workspace_.gathered;
    for (const std::uint32_t end_place : places) {
      keypoint_key* const end = workspace_.gathered + end_place;
      keypoint_key* const cut = first + std::min<std::int64_t>(job_.count, end - first);
      if (cut != first) std::partial_sort(first, cut, end, precedes);
      for (; first != cut; ++first) keep(first->item());
      first = end;
    }
  }

  void keep_by_sorting() {
    std::ranges::sort(keys_, precedes);
    for (std::int64_t index = 0; index < std::ssize(keys_); ++index) {
      if (index < job_.count || !keys_[index].shares_cell(keys_[index - job_.count]))
        keep(keys_[index].item());
    }
  }

  const cell_job& job_;
  list_view<const keypoint> input_;
  list_view<keypoint> kept_;
  cell_workspace workspace_;
  std::span<cell_key> keys_;
  std::int64_t found_ = 0;
};

}  // namespace

void keep_per_cell_on_cpu(call& call, const cell_job& job) {
  const std::int64_t capacity = job.input.capacity();
  const auto split = work_split::of(call, job.input.batch(), capacity, grain, 1);
  scratch_plan measured;
  static_cast<void>(cell_workspace::plan(measured, capacity));
  auto* scratch = call.scratch<std::byte>(measured.bytes() * split.workers);
  for_each_piece(call, split, [&](std::int64_t worker, int frame, int /*part*/) {
    scratch_plan own{scratch + worker * measured.bytes()};
    frame_cells{job, frame, cell_workspace::plan(own, capacity)}.run();
  });
}

}  // namespace muster::detail
