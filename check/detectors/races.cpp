#include "check/detectors/races.hpp"

#include <algorithm>
#include <utility>

#include "check/machine/grid.hpp"

namespace muster::check {
namespace {

using enum record_kind;

bool is_volatile(record_kind kind) { return kind >= volatile_read && kind <= volatile_update; }
bool has_block_scope(record_kind kind) { return kind >= block_read; }

record_kind kind_of(const memory_manner& manner, bool writes) {
  switch (manner.how) {
    case strength::is_volatile:
      return writes ? volatile_write : volatile_read;
    case strength::atomic:
      if (manner.reach == scope::block) return writes ? block_write : block_read;
      return writes ? device_write : device_read;
    case strength::in_flight:
      return in_flight;
    default:
      return writes ? record_kind::write : record_kind::read;
  }
}

// One access by a warp, checked lane by lane.
template <bool InShared>
class access_check {
 public:
  access_check(const memory_access& access, const memory_manner& manner, block_order& order, history& past,
               const past_launch& own, reporter& reports)
      : access_(access),
        manner_(manner),
        order_(order),
        past_(past),
        own_(own),
        reports_(reports),
        stamp_(record::of(order.serial(), order.now(), kind_of(manner, manner.kind != access_kind::read),
                          access.who.place, access.who.warp * warp_size)),
        is_uncached_(manner.how == strength::uncached || manner.how == strength::is_volatile ||
                     manner.how == strength::atomic) {}

  void read(shadow& cells) {
    for_each_cell(cells, [&](shadow_page& page, std::size_t cell, const record& now) {
      if (page.writes != nullptr) check_write(page.writes[cell], now);
      if (page.strong != nullptr) check_strong_writes(page.strong[cell], now);
      record_pair& reads = page.ensure(page.reads)[cell];
      if (knows(reads[0], now))
        reads[0] = now;
      else if (knows(reads[1], now) || distance(reads[0], now) > distance(reads[0], reads[1]))
        reads[1] = now;
    });
  }

  void write(shadow& cells) {
    for_each_cell(cells, [&](shadow_page& page, std::size_t cell, const record& now) {
      record& last = page.ensure(page.writes)[cell];
      if (manner_.how != strength::landed) {
        if (page.reads != nullptr) check_reads(page.reads[cell], now);
        check_write(last, now);
        if (page.strong != nullptr) overwrite(page.strong[cell], now);
      }
      last = now;
    });
  }

  void synchronise(shadow& cells, std::span<recent_reads> volatile_reads) {
    for_each_cell(cells, [&](shadow_page& page, std::size_t index, record now) {
      const int lane = now.thread() % warp_size;
      const bool writes = manner_.kind != access_kind::read && !has_lane(access_.only_read, lane);
      const bool observes = manner_.kind != access_kind::write && (manner_.uses_result || manner_.acquires);
      record_kind kind = kind_of(manner_, writes);
      if (is_volatile(kind)) kind = volatile_kind(volatile_reads[now.thread()], now, writes);
      now = record::of(now.block, now.time(), kind, now.place(), now.thread());

      strong_cell& cell = page.ensure(page.strong)[index];
      if (observes) order_.acquire(now.thread(), cell, manner_);
      if (page.writes != nullptr) check_write(page.writes[index], now);
      if (page.reads != nullptr && writes) check_reads(page.reads[index], now);
      check_among_strong(cell, now, writes);
      if (observes) observe(cell, now, writes);
      if (writes)
        write_strongly(cell, now);
      else if (const std::optional<int> slot = slot_for(cell.reads, now))
        cell.reads[*slot] = now;
    });
  }

 private:
  template <class Visit>
  [[gnu::always_inline]] void for_each_cell(shadow& cells, Visit visit) {
    const auto shift = static_cast<unsigned>(std::countr_zero(access_.bytes));
    shadow_page* page = nullptr;
    std::uint64_t page_number = ~std::uint64_t{0};
    access_.in_order([&](int lane) {
      const std::uint64_t offset = access_.offsets[lane];
      if (offset / shadow_page::bytes != page_number) {
        page_number = offset / shadow_page::bytes;
        page = &cells.page_at(offset);
        if (page->cell_shift() > shift) page->split(shift);
      }
      record now = stamp_;
      now.site_and_thread += lane;
      std::size_t cell = page->cell_at(offset);
      for (const std::size_t end = cell + (access_.bytes >> page->cell_shift()); cell != end; ++cell)
        visit(*page, cell, now);
    });
  }

  [[nodiscard, gnu::always_inline]] bool knows(const record& earlier, const record& now) const {
    return order_.knows<InShared>(now.thread(), earlier, is_uncached_);
  }

  [[nodiscard, gnu::always_inline]] int distance(const record& a, const record& b) const {
    if (a.block == b.block) return a.thread() / warp_size == b.thread() / warp_size ? 0 : 1;
    return (a.block < own_.first_block) == (b.block < own_.first_block) ? 2 : 3;
  }

  [[gnu::always_inline]] void check_write(const record& earlier, const record& now) {
    const bool is_flying = InShared && earlier.kind() == in_flight && earlier.block == now.block;
    if (knows(earlier, now) && !is_flying) [[likely]]
      return;
    const bool is_harmless = earlier.kind() == record_kind::write && is_blind_rewrite(now);
    conflict(is_harmless ? rule::same_value_write : rule::race, earlier, now);
  }

  [[gnu::always_inline]] void check_reads(const record_pair& reads, const record& now) {
    for (const record& earlier : reads)
      if (!knows(earlier, now)) [[unlikely]]
        conflict(rule::race, earlier, now);
  }

  [[nodiscard]] bool is_blind_rewrite(const record& now) const {
    return manner_.kind == access_kind::write && !has_lane(access_.changed, now.thread() % warp_size);
  }

  // Reading what a write wrote, or anything later, puts that write before what follows, even with no fence.
  [[nodiscard]] bool has_observed(const strong_cell& cell, int slot, const record& now,
                                  bool and_fenced) const {
    return order_.acquired_at(now.thread(), cell.key + (and_fenced ? 1 : 0)) >= cell.write_versions[slot];
  }

  void check_strong_writes(const strong_cell& cell, const record& now) {
    for (int slot = 0; slot < 2; ++slot)
      if (!knows(cell.writes[slot], now) && !has_observed(cell, slot, now, false))
        conflict(rule::race, cell.writes[slot], now);
  }

  void overwrite(strong_cell& cell, const record& now) {
    check_reads(cell.reads, now);
    check_strong_writes(cell, now);
    end_release_sequence(cell);
  }

  static void end_release_sequence(strong_cell& cell) {
    cell.released = {};
    cell.first_version = cell.version + 1;
  }

  record_kind volatile_kind(recent_reads& recent, const record& now, bool writes) const {
    const recent_reads::entry here{access_.contents, access_.offsets[now.thread() % warp_size], now.block,
                                   now.time()};
    if (!writes) {
      recent.entries[recent.next++ % recent.entries.size()] = here;
      return volatile_read;
    }
    const bool was_read = std::ranges::any_of(recent.entries, [&](const recent_reads::entry& read) {
      return read.memory == here.memory && read.offset == here.offset && read.block == here.block &&
             read.time >= order_.barrier_time();
    });
    return was_read ? volatile_update : volatile_write;
  }

  // Atomics whose scopes include each other's threads.
  static bool is_morally_strong(const record& a, const record& b) {
    return a.block == b.block || !(has_block_scope(a.kind()) || has_block_scope(b.kind()));
  }

  // Of two unordered writes, one of them volatile. That is no mere signal if either builds on what it read,
  // or if neither looks and they differ.
  [[nodiscard]] bool may_lose_write(const strong_cell& cell, int slot, const record& now) const {
    const record& earlier = cell.writes[slot];
    if (earlier.kind() == volatile_update || now.kind() == volatile_update)
      return !has_observed(cell, slot, now, is_volatile(earlier.kind()));
    const auto is_blind = [&](const record& write) {
      const memory_manner& manner = reports_.sources.site_of(write.place()).step().manner;
      return manner.kind == access_kind::write || !manner.uses_result;
    };
    return earlier == cell.last_change && is_blind(earlier) && is_blind(now) &&
           has_lane(access_.changed, now.thread() % warp_size) && !has_observed(cell, slot, now, false);
  }

  void check_among_strong(const strong_cell& cell, const record& now, bool writes) {
    const auto is_in_doubt = [&](const record& earlier) {
      return (is_volatile(earlier.kind()) || is_volatile(now.kind()) || !is_morally_strong(earlier, now)) &&
             !knows(earlier, now);
    };
    const auto verdict = [&](const record& earlier) {
      return is_morally_strong(earlier, now) ? rule::volatile_sync : rule::race;
    };
    for (int slot = 0; slot < 2; ++slot) {
      const record& earlier = cell.writes[slot];
      if (!is_in_doubt(earlier)) continue;
      conflict(writes && may_lose_write(cell, slot, now) ? rule::race : verdict(earlier), earlier, now);
    }
    for (const record& earlier : cell.reads)
      if (writes && is_in_doubt(earlier)) conflict(verdict(earlier), earlier, now);
  }

  void observe(strong_cell& cell, const record& now, bool writes) {
    for (int slot = 0; slot < 2; ++slot) {
      record& earlier = cell.writes[slot];
      if (knows(earlier, now) || !is_morally_strong(earlier, now)) continue;
      if (writes && earlier.kind() == now.kind()) {
        earlier = {};  // whatever comes after this update comes after that one
      } else if (!has_observed(cell, slot, now, false)) {
        knowledge& own = order_.knowledge_of(now.thread());
        own.acquired.raise(cell.key, cell.version);
        if (is_volatile(earlier.kind())) own.seen_in_block.raise(cell.key + 1, cell.version);
      }
    }
  }

  // Where a strong access is remembered, if it adds anything to the pair.
  [[nodiscard]] std::optional<int> slot_for(const record_pair& pair, const record& now) const {
    for (int slot = 0; slot < 2; ++slot)
      if (pair[slot].block == 0 || (pair[slot].kind() == now.kind() && knows(pair[slot], now))) return slot;
    for (int slot = 0; slot < 2; ++slot)
      if (knows(pair[slot], now)) return slot;
    const bool adds_kind = pair[0].kind() == pair[1].kind() && pair[0].kind() != now.kind();
    if (adds_kind || distance(pair[0], now) > distance(pair[0], pair[1])) return 1;
    return std::nullopt;
  }

  void write_strongly(strong_cell& cell, const record& now) {
    if (cell.key == 0) cell.key = past_.new_cell_key();
    const bool is_own = cell.last_change.block == now.block && cell.last_change.thread() == now.thread();
    if (manner_.kind == access_kind::write && !is_own) end_release_sequence(cell);
    ++cell.version;
    if (const std::optional<int> slot = slot_for(cell.writes, now)) {
      cell.writes[*slot] = now;
      cell.write_versions[*slot] = cell.version;
    }
    if (has_lane(access_.changed, now.thread() % warp_size)) cell.last_change = now;
    order_.release(now.thread(), cell, manner_);
  }

  [[gnu::noinline]] void conflict(rule broken, const record& earlier, const record& now) {
    if (std::exchange(last_conflict_, {earlier, now}) == record_pair{earlier, now})
      return;  // the access's next cell
    places& sources = reports_.sources;
    const bool is_toolkits_own =
        sources.at(earlier.place()).is_in_algorithm && sources.at(now.place()).is_in_algorithm;
    if (broken != rule::race && is_toolkits_own) return;
    reports_.report(broken, reports_.key_of(earlier.place()), reports_.key_of(now.place()), 1, [&] {
      const std::uint64_t offset = access_.offsets[now.thread() % warp_size];
      return conflict_finding(
          reports_, past_, broken, earlier, now,
          InShared ? label_of_shared(own_.config, offset) : label_of(*access_.owner, offset));
    });
  }

  const memory_access& access_;
  const memory_manner& manner_;
  block_order& order_;
  history& past_;
  const past_launch& own_;
  reporter& reports_;
  record stamp_;  // of lane 0
  bool is_uncached_;
  record_pair last_conflict_;
};

template <bool InShared>
void run(access_check<InShared> check, const memory_manner& manner, shadow& cells,
         std::span<recent_reads> volatile_reads) {
  if (manner.how == strength::atomic || manner.how == strength::is_volatile)
    check.synchronise(cells, volatile_reads);
  else if (manner.kind == access_kind::read)
    check.read(cells);
  else
    check.write(cells);
}

}  // namespace

race_detector::race_detector(history& past, const past_launch& own, reporter& reports)
    : past_(past),
      own_(own),
      reports_(reports),
      first_unordered_block_(past.first_unordered_block(own.started_after())) {}

void race_detector::block_started(block_id block) {
  while (block.seat >= seats_.size()) seats_.push_back({{past_, own_, first_unordered_block_}, {}, {}});
  order_of(block).start(block.number);
}

void race_detector::accessed(const memory_access& access) {
  seat& place = seats_[access.who.block.seat];
  if (place.order.now() + warp_size >= 1U << time_bits) throw out_of_time_stamps{};
  memory_manner manner = access.manner;
  // The toolkit's own code synchronises through volatile, knowing what its compiler makes of it.
  if (manner.how == strength::is_volatile && reports_.sources.at(access.who.place).is_toolkit)
    manner.how = strength::atomic;
  if (manner.how == strength::is_volatile) place.volatile_reads.resize(volume(own_.config.block));

  if (access.owner == nullptr) {
    run<true>({access, manner, place.order, past_, own_, reports_}, manner, place.shared,
              place.volatile_reads);
    return;
  }
  allocation_history& memory = past_.of(*access.owner);
  if (!memory.transfers.empty())
    check_transfers(access, memory,
                    record::of(place.order.serial(), 0, kind_of(manner, manner.kind != access_kind::read),
                               access.who.place, 0));
  run<false>({access, manner, place.order, past_, own_, reports_}, manner, memory.cells,
             place.volatile_reads);
}

void race_detector::check_transfers(const memory_access& access, allocation_history& memory,
                                    const record& stamp) {
  if (std::exchange(memory.sifted_for, &own_) != &own_) {
    memory.unordered.clear();
    for (const transfer& earlier : memory.transfers)
      if (!is_over(earlier.place, own_.started_after())) memory.unordered.push_back(&earlier);
  }
  if (memory.unordered.empty()) return;
  std::uint64_t lowest = ~std::uint64_t{0};
  std::uint64_t highest = 0;
  each_lane(access.who.lanes, [&](int lane) {
    lowest = std::min(lowest, access.offsets[lane]);
    highest = std::max(highest, access.offsets[lane]);
  });
  for (const transfer* earlier : memory.unordered) {
    const bool both_read = earlier->kind == transfer_kind::read && access.manner.kind == access_kind::read;
    if (both_read || !earlier->touches(lowest, highest + access.bytes - lowest)) continue;
    each_lane(access.who.lanes, [&](int lane) {
      record now = stamp;
      now.site_and_thread += access.who.warp * warp_size + lane;
      if (earlier->touches(access.offsets[lane], access.bytes) &&
          !order_of(access.who.block).knows(now.thread(), earlier->place))
        report_transfer_race(reports_, past_, now, *earlier, *access.owner, access.offsets[lane]);
    });
  }
}

std::optional<record> race_detector::last_change(const waiter& poller) {
  seat& place = seats_[poller.who.block.seat];
  shadow& cells = poller.polled_owner == nullptr ? place.shared : past_.of(*poller.polled_owner).cells;
  const shadow_page* page = cells.find(poller.polled_offset);
  if (page == nullptr || page->strong == nullptr) return std::nullopt;
  const record& change = page->strong[page->cell_at(poller.polled_offset)].last_change;
  const bool is_stale = poller.polled_owner == nullptr && change.block != place.order.serial();
  return change.block == 0 || is_stale ? std::nullopt : std::optional{change};
}

}  // namespace muster::check
