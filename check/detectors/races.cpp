#include "check/detectors/races.hpp"

#include <algorithm>
#include <utility>

#include "check/detectors/race_reports.hpp"

namespace muster::check {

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

  shadow* cells = &place.shared;
  if (access.owner != nullptr) {
    allocation_history& memory = past_.of(*access.owner);
    if (!memory.transfers.empty())
      check_transfers(access, memory, kind_of(manner, manner.kind != access_kind::read));
    cells = &memory.cells;
  }
  access_check check{access, manner, place.order, past_, reports_};
  if (manner.how == strength::atomic || manner.how == strength::is_volatile)
    check.synchronise(*cells, place.volatile_reads);
  else if (manner.kind == access_kind::write)
    check.write(*cells);
  else if (manner.how == strength::in_flight)
    check.blame_last_write(*cells);
  else
    check.read(*cells);
}

void race_detector::check_transfers(const memory_access& access, allocation_history& memory,
                                    record_kind kind) {
  if (std::exchange(memory.sifted_for, &own_) != &own_) {
    memory.unordered.clear();
    memory.for_each_not_over(own_.started_after(),
                             [&](const transfer& earlier) { memory.unordered.push_back(&earlier); });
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
      const block_order& order = order_of(access.who.block);
      const record now =
          record::of(order.serial(), order.now(), kind, access.who.place, access.who.warp * warp_size + lane);
      if (earlier->touches(access.offsets[lane], access.bytes) && !order.knows(now.thread(), earlier->place))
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
