// Atomic and volatile accesses. Both carry releases to acquires, but only atomics may meet without a report.

#include <algorithm>
#include <optional>

#include "check/detectors/access_check.hpp"

namespace muster::check {
namespace {

using enum record_kind;

bool is_volatile(record_kind kind) { return kind >= volatile_read && kind <= volatile_update; }

// Whether each one's scope includes the other's thread.
bool is_morally_strong(record a, record b) {
  return a.block == b.block || (a.kind() < block_read && b.kind() < block_read);
}

void end_release_sequence(strong_cell& cell) {
  cell.released = {};
  cell.first_version = cell.version + 1;
}

// Where an access is remembered, if it adds anything to the pair.
[[gnu::always_inline]] inline std::optional<int> slot_for(const viewpoint& view, const record_pair& pair,
                                                          record now) {
  const std::array is_known{view.knows(pair[0], now), view.knows(pair[1], now)};
  if (is_known[0] && is_known[1]) return pair[0].block == 0 || pair[0].kind() == now.kind() ? 0 : 1;
  if (is_known[0] || is_known[1]) return is_known[0] ? 0 : 1;
  const bool adds_kind = pair[0].kind() == pair[1].kind() && pair[0].kind() != now.kind();
  if (adds_kind || view.distance(pair[0], now) > view.distance(pair[0], pair[1])) return 1;
  return std::nullopt;
}

}  // namespace

// Reading what a write wrote, or anything later, puts that write before what follows, even with no fence.
bool access_check::has_observed(const strong_cell& cell, int which, record now, bool and_fenced) const {
  return order_.acquired_at(now.thread(), cell.key + (and_fenced ? 1 : 0)) >= cell.write_versions[which];
}

void access_check::check_strong_writes(const strong_cell& cell, record now) {
  const viewpoint from = view();
  for (int which = 0; which < 2; ++which)
    if (!from.knows(cell.writes[which], now) && !has_observed(cell, which, now, false))
      conflict(rule::race, cell.writes[which], now);
}

void access_check::overwrite(strong_cell& cell, record now) {
  for (const record earlier : cell.reads)
    if (!view().knows(earlier, now)) conflict(rule::race, earlier, now);
  check_strong_writes(cell, now);
  end_release_sequence(cell);
}

record_kind access_check::volatile_kind(recent_reads& recent, record now, bool writes) const {
  const recent_reads::entry here{access_.contents, access_.offsets[now.thread() % warp_size], now.block,
                                 now.time()};
  if (!writes) {
    recent.entries[recent.next++ % recent.entries.size()] = here;
    return volatile_read;
  }
  const bool was_read = std::ranges::any_of(recent.entries, [&](const recent_reads::entry& earlier) {
    return earlier.memory == here.memory && earlier.offset == here.offset && earlier.block == here.block &&
           earlier.time >= order_.barrier_time();
  });
  return was_read ? volatile_update : volatile_write;
}

// Of two unordered writes, one of them volatile. That is no mere signal if either builds on what it read, or
// if neither looks and they differ.
bool access_check::may_lose_write(const strong_cell& cell, int which, record now) const {
  const record earlier = cell.writes[which];
  if (earlier.kind() == volatile_update || now.kind() == volatile_update)
    return !has_observed(cell, which, now, is_volatile(earlier.kind()));
  const auto is_blind = [&](record store) {
    const memory_manner& manner = reports_.sources.site_of(store.place()).step().manner;
    return manner.kind == access_kind::write || !manner.uses_result;
  };
  return earlier == cell.last_change && is_blind(earlier) && is_blind(now) && has_changed_memory(now) &&
         !has_observed(cell, which, now, false);
}

inline void access_check::check_among_strong(const viewpoint& view, const strong_cell& cell, record now,
                                             bool writes) {
  const auto is_in_doubt = [&](record earlier) {
    return (is_volatile(earlier.kind()) || is_volatile(now.kind()) || !is_morally_strong(earlier, now)) &&
           !view.knows(earlier, now);
  };
  const auto verdict = [&](record earlier) {
    return is_morally_strong(earlier, now) ? rule::volatile_sync : rule::race;
  };
  for (int which = 0; which < 2; ++which) {
    const record earlier = cell.writes[which];
    if (is_in_doubt(earlier)) [[unlikely]]
      conflict(writes && may_lose_write(cell, which, now) ? rule::race : verdict(earlier), earlier, now);
  }
  for (const record earlier : cell.reads)
    if (writes && is_in_doubt(earlier)) [[unlikely]]
      conflict(verdict(earlier), earlier, now);
}

inline void access_check::observe(const viewpoint& view, strong_cell& cell, record now, bool writes) {
  for (int which = 0; which < 2; ++which) {
    record& earlier = cell.writes[which];
    if (view.knows(earlier, now) || !is_morally_strong(earlier, now)) continue;
    if (writes && earlier.kind() == now.kind()) {
      earlier = {};  // whatever comes after this update comes after that one
    } else if (!has_observed(cell, which, now, false)) {
      knowledge& own = order_.knowledge_of(now.thread());
      own.acquired.raise(cell.key, cell.version);
      if (is_volatile(earlier.kind())) own.seen_in_block.raise(cell.key + 1, cell.version);
    }
  }
}

[[gnu::always_inline]] inline void access_check::remember_write(const viewpoint& view, strong_cell& cell,
                                                                record now) {
  if (cell.key == 0) cell.key = past_.new_cell_key();
  ++cell.version;
  if (const std::optional<int> which = slot_for(view, cell.writes, now)) {
    cell.writes[*which] = now;
    cell.write_versions[*which] = cell.version;
  }
  if (has_changed_memory(now)) cell.last_change = now;
}

inline void access_check::write_strongly(const viewpoint& view, strong_cell& cell, record now) {
  const bool is_own = cell.last_change.block == now.block && cell.last_change.thread() == now.thread();
  if (manner_.kind == access_kind::write && !is_own) end_release_sequence(cell);
  remember_write(view, cell, now);
  if (manner_.releases || order_.has_clocks()) order_.release(now.thread(), cell, manner_);
}

// An atomic that only counts, in a block that has never fenced, neither acquires nor releases.
void access_check::count(shadow& cells) {
  const viewpoint from = view();
  for_each_cell_in_order(cells, [&](shadow_page& page, std::size_t index, record now) {
    strong_cell& cell = page.ensure(page.strong)[index];
    if (page.writes != nullptr) check_write(from, page.writes[index], now);
    check_reads(from, cells, page, index, now);
    const bool is_among_its_like = cell.writes[0].kind() == device_write &&
                                   cell.writes[1].kind() == device_write && cell.reads[0].block == 0;
    if (!is_among_its_like) [[unlikely]]
      check_among_strong(from, cell, now, true);
    remember_write(from, cell, now);
  });
}

void access_check::synchronise(shadow& cells, std::span<recent_reads> volatile_reads) {
  const bool observes = manner_.kind != access_kind::write && (manner_.uses_result || manner_.acquires);
  const bool only_counts =
      stamp_.kind() == device_write && manner_.kind == access_kind::update && !manner_.compares;
  if (only_counts && !observes && !manner_.releases && !order_.has_clocks()) {
    count(cells);
    return;
  }
  const record_kind read_kind = kind_of(manner_, false);
  viewpoint from = view();
  for_each_cell_in_order(cells, [&](shadow_page& page, std::size_t index, record now) {
    const bool writes =
        manner_.kind != access_kind::read && !has_lane(access_.only_read, now.thread() % warp_size);
    if (!writes) now = now.as(read_kind);
    if (is_volatile(read_kind)) now = now.as(volatile_kind(volatile_reads[now.thread()], now, writes));

    strong_cell& cell = page.ensure(page.strong)[index];
    if (observes && order_.acquire(now.thread(), cell, manner_)) from = view();
    if (page.writes != nullptr) check_write(from, page.writes[index], now);
    if (writes) check_reads(from, cells, page, index, now);
    // Going past the caches stands in for a fence only for a read, or for a write that follows one.
    const auto is_own = [&](record earlier) { return earlier.block == now.block; };
    const bool needs_fence = now.kind() == volatile_write && std::ranges::none_of(cell.reads, is_own);
    from.is_uncached = !needs_fence;
    check_among_strong(from, cell, now, writes);
    from.is_uncached = true;
    if (observes) observe(from, cell, now, writes);
    if (writes)
      write_strongly(from, cell, now);
    else if (const std::optional<int> which = slot_for(from, cell.reads, now))
      cell.reads[*which] = now;
  });
}

}  // namespace muster::check
