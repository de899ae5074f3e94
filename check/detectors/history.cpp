#include "check/detectors/history.hpp"

#include <algorithm>
#include <tuple>

namespace muster::check {
namespace {

constexpr std::uint64_t most_blocks = std::uint64_t{1} << 31;

}  // namespace

bool transfer::touches(std::uint64_t first, std::uint64_t count) const {
  if (first + count <= bytes.address || first >= bytes.address + bytes.span()) return false;
  if (first <= bytes.address || bytes.pitch <= bytes.row_bytes) return true;
  const std::uint64_t within = (first - bytes.address) % bytes.pitch;
  return within < bytes.row_bytes || within + count > bytes.pitch;
}

void allocation_history::add(transfer made) {
  const auto shape = [](const transfer& done) {
    return std::tuple{done.kind, done.bytes.address, done.bytes.row_bytes, done.bytes.rows, done.bytes.pitch};
  };
  std::deque<transfer>& list = transfers[made.place.chain];
  if (!list.empty() && shape(list.back()) == shape(made)) list.pop_back();  // the later one stands for both
  list.push_back(std::move(made));
  sifted_for = nullptr;
}

const past_launch* history::begin_launch(work place, launch config) {
  const std::uint64_t blocks = volume(config.grid);
  if (blocks >= most_blocks - next_block_) return nullptr;
  // Only a kernel that says so lets the next start early. CUB relies on that.
  const auto overlaps = [&](const past_launch& earlier) {
    return earlier.lets_next_start && is_over(earlier.place, place.after) &&
           !is_over(earlier.place, *place.early_after);
  };
  if (place.early_after &&
      std::none_of(launches_.begin() + static_cast<std::ptrdiff_t>(ordered_launches(*place.early_after)),
                   launches_.end(), overlaps))
    place.early_after.reset();
  past_launch made{std::move(place), std::move(config), next_block_};
  made.ordered_launches = ordered_launches(made.started_after());
  next_block_ += blocks;
  ++running_;
  return &launches_.emplace_back(std::move(made));
}

const past_launch& history::launch_of(std::uint32_t serial) const {
  return *std::prev(std::ranges::upper_bound(launches_, serial, {}, &past_launch::first_block));
}

std::uint32_t history::first_unordered_block(const vector_clock& by) const {
  const std::size_t ordered = ordered_launches(by);
  return ordered == launches_.size() ? next_block_ : launches_[ordered].first_block;
}

// What came before a launch that is over is over too, which spares a long stream a search from its start.
std::size_t history::ordered_launches(const vector_clock& by) const {
  constexpr std::size_t recent = 8;
  std::size_t ordered = 0;
  for (std::size_t index = launches_.size() - std::min(recent, launches_.size()); index < launches_.size();
       ++index)
    if (is_over(launches_[index].place, by)) ordered = std::max(ordered, launches_[index].ordered_launches);
  while (ordered < launches_.size() && is_over(launches_[ordered].place, by)) ++ordered;
  return ordered;
}

void history::forget(const vector_clock& over) {
  const bool forgets_launches = running_ == 0 && ordered_launches(over) == launches_.size();
  if (forgets_launches) {
    launches_.clear();
    next_block_ = 1;
  }
  for (auto& [owner, past] : allocations_) {
    if (forgets_launches) past.cells = {};
    for (auto& [chain, list] : past.transfers)
      while (!list.empty() && is_over(list.front().place, over)) list.pop_front();
    std::erase_if(past.transfers, [](const auto& chain) { return chain.second.empty(); });
    past.sifted_for = nullptr;
  }
  std::erase_if(allocations_, [](const auto& entry) {
    return entry.second.cells.empty() && entry.second.transfers.empty();
  });
}

}  // namespace muster::check
