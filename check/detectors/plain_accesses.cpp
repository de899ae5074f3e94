#include <utility>

#include "check/detectors/access_check.hpp"
#include "check/detectors/race_reports.hpp"
#include "check/machine/grid.hpp"

namespace muster::check {

record_kind kind_of(const memory_manner& manner, bool writes) {
  using enum record_kind;
  switch (manner.how) {
    case strength::is_volatile:
      return writes ? volatile_write : volatile_read;
    case strength::atomic:
      if (manner.reach == scope::block) return writes ? block_write : block_read;
      return writes ? device_write : device_read;
    case strength::in_flight:
      return in_flight;
    default:
      return writes ? write : read;
  }
}

access_check::access_check(const memory_access& access, const memory_manner& manner, block_order& order,
                           history& past, reporter& reports)
    : access_(access),
      manner_(manner),
      order_(order),
      past_(past),
      reports_(reports),
      stamp_(record::of(order.serial(), order.now(), kind_of(manner, manner.kind != access_kind::read),
                        access.who.place, access.who.warp * warp_size)),
      is_uncached_(manner.how == strength::uncached || manner.how == strength::is_volatile ||
                   manner.how == strength::atomic) {}

// When neighbouring lanes read the same place and know the same, two of them show all that the rest would.
lane_mask access_check::telling_readers() const {
  const row& offsets = access_.offsets;
  const lane_mask lanes = access_.who.lanes;
  if (lanes != all_lanes || offsets[0] != offsets[1] || !order_.has_alike_lanes(access_.who.warp))
    return lanes;
  lane_mask repeats = 0;
  for (int lane = 1; lane < warp_size; ++lane)
    repeats |= offsets[lane] == offsets[lane - 1] ? lane_bit(lane) : 0;
  return ~(repeats & repeats << 1);
}

void access_check::read(shadow& cells) {
  const viewpoint from = view();
  const bool keeps_all = cells.keeps_more_reads();
  for_each_cell<false>(cells, keeps_all ? access_.who.lanes : telling_readers(),
                       [&](shadow_page& page, std::size_t cell, record now) {
                         if (page.writes != nullptr) check_write(from, page.writes[cell], now);
                         if (page.strong != nullptr) [[unlikely]]
                           check_strong_writes(page.strong[cell], now);
                         record& first = page.ensure(page.reads)[cell];
                         if (from.knows(first, now)) {
                           first = now;
                           return;
                         }
                         record& second = page.ensure(page.second_reads)[cell];
                         if (from.knows(second, now)) {
                           second = now;
                           return;
                         }
                         if (from.distance(first, now) > from.distance(first, second)) std::swap(second, now);
                         if (keeps_all) cells.keep_read(page, cell, now);
                       });
}

void access_check::blame_last_write(shadow& cells) {
  for_each_cell<false>(cells, access_.who.lanes, [&](const shadow_page& page, std::size_t cell, record now) {
    if (page.writes != nullptr && page.writes[cell].block != 0) conflict(rule::race, now, page.writes[cell]);
  });
}

void access_check::write(shadow& cells) {
  const viewpoint from = view();
  const bool is_checked = manner_.how != strength::landed;  // that was done when it started
  for_each_cell_in_order(cells, [&](shadow_page& page, std::size_t cell, record now) {
    record& last = page.ensure(page.writes)[cell];
    if (is_checked) {
      check_reads(from, cells, page, cell, now);
      check_write(from, last, now);
      if (page.strong != nullptr) [[unlikely]]
        overwrite(page.strong[cell], now);
    }
    last = now;
  });
}

void access_check::conflict_with_write(record earlier, record now) {
  const bool is_harmless =
      earlier.kind() == record_kind::write && manner_.kind == access_kind::write && !has_changed_memory(now);
  conflict(is_harmless ? rule::same_value_write : rule::race, earlier, now);
}

// The toolkit leans on its hardware in ways that PTX doesn't promise, and that a user can do nothing about.
bool access_check::is_toolkits_own_business(rule broken, record earlier, record now) const {
  const place first = reports_.sources.at(earlier.place());
  const place second = reports_.sources.at(now.place());
  const past_launch& kernel = past_.launch_of(now.block);
  if (access_.owner == nullptr) {
    // Tiles wider than a warp order their scratch memory by shuffles.
    const shared_array& array =
        array_at(*kernel.config.entry->code, access_.offsets[first_lane(access_.who.lanes)]);
    if (array.is_reserved || (first.is_in_group_algorithm && second.is_in_group_algorithm)) return true;
  }
  if (!first.is_in_algorithm || !second.is_in_algorithm) return false;
  // Selecting in place, a block writes where earlier ones read, once their relaxed flags say that they have.
  const bool has_looked_back = earlier.kind() == record_kind::read && earlier.block != now.block &&
                               kernel.has_block(earlier.block) && order_.has_clocks();
  return broken != rule::race || has_looked_back;
}

void access_check::conflict(rule broken, record earlier, record now) {
  if (std::exchange(last_conflict_, {earlier, now}) == record_pair{earlier, now})
    return;  // the access's next cell
  const auto only_seeds = [&](record read, record other) {
    return other.kind() >= record_kind::device_read &&
           reports_.sources.site_of(read.place()).step().manner.seeds_swap;
  };
  if (only_seeds(earlier, now) || only_seeds(now, earlier) || is_toolkits_own_business(broken, earlier, now))
    return;
  reports_.report(broken, reports_.key_of(earlier.place()), reports_.key_of(now.place()), 1, [&] {
    const int lane =
        (now.block == stamp_.block && now.place() == stamp_.place() ? now : earlier).thread() % warp_size;
    return conflict_finding(
        reports_, past_, broken, earlier, now,
        label_in(past_.launch_of(now.block).config, access_.owner, access_.offsets[lane]));
  });
}

}  // namespace muster::check
