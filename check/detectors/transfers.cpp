#include "check/detectors/transfers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "check/detectors/faults.hpp"
#include "check/detectors/race_reports.hpp"
#include "check/detectors/wording.hpp"

namespace muster::check {
namespace {

// An offset at which two transfers meet.
std::optional<std::uint64_t> overlap_of(const transfer& a, const transfer& b) {
  if (!a.touches(b.bytes.address, b.bytes.span())) return std::nullopt;
  for (std::uint64_t line = 0; line < b.bytes.rows; ++line) {
    const std::uint64_t first = b.bytes.address + line * b.bytes.pitch;
    if (a.touches(first, b.bytes.row_bytes)) return std::max(first, a.bytes.address);
  }
  return std::nullopt;
}

template <class Visit>
void for_each_record(const shadow& cells, const shadow_page& page, std::size_t cell, bool with_reads,
                     Visit visit) {
  const auto visit_pair = [&](const record_pair& pair) { std::ranges::for_each(pair, visit); };
  if (page.writes != nullptr) visit(page.writes[cell]);
  if (page.strong != nullptr) visit_pair(page.strong[cell].writes);
  if (with_reads) cells.for_each_read(page, cell, visit);
  if (with_reads && page.strong != nullptr) visit_pair(page.strong[cell].reads);
}

}  // namespace

bool transfer_engine::check_bounds(const work& place, const region& bytes, bool writes) {
  if (bytes.span() == 0) return true;
  const allocation* owner = machine_.global.nearest(bytes.address);
  const bool starts_inside = owner != nullptr && owner->holds(bytes.address, 1);
  if (!starts_inside && !memory::is_device_address(bytes.address)) return true;
  if (starts_inside && !owner->is_freed && owner->holds(bytes.address, bytes.span())) return true;
  reports_.report(rule::out_of_bounds, reporter::key_of(place.issued_at), 0, 1, [&] {
    memory_label near;
    near.offset = static_cast<std::int64_t>(bytes.address);
    if (owner != nullptr) near = label_of(*owner, bytes.address - owner->address);
    finding found = out_of_bounds_finding(access_fault::outside, writes ? "write" : "read", near);
    found.events = {transfer_event(
        place, fmt::format("{} a span of {}", writes ? "writes" : "reads", counted(bytes.span(), "byte")))};
    return found;
  });
  return false;
}

transfer_engine::side transfer_engine::open(const work& place, const region& bytes, transfer_kind kind) {
  side opened;
  opened.owner = machine_.global.find(bytes.address);
  if (opened.owner == nullptr) {
    opened.host = storage::borrowed(std::bit_cast<void*>(bytes.address), bytes.span());
    return opened;
  }
  opened.offset = bytes.address - opened.owner->address;
  note(place, *opened.owner, {opened.offset, bytes.row_bytes, bytes.rows, bytes.pitch}, kind);
  return opened;
}

void transfer_engine::copy(const work& place, const region& to, const region& from) {
  if (to.row_bytes == 0 || to.rows == 0 || !check_bounds(place, to, true) ||
      !check_bounds(place, from, false))
    return;
  side source = open(place, from, transfer_kind::read);
  side target = open(place, to, transfer_kind::write);
  const bool may_expose = target.contents().known() == nullptr && source.contents().has_origins();
  for (std::uint64_t line = 0; line < to.rows; ++line) {
    const std::uint64_t first = source.offset + line * from.pitch;
    if (may_expose) check_initialised(place, source.contents(), first, to.row_bytes);
    target.contents().copy_from(target.offset + line * to.pitch, source.contents(), first, to.row_bytes);
  }
}

void transfer_engine::fill(const work& place, const region& to, std::uint32_t value, int value_bytes) {
  if (to.row_bytes == 0 || to.rows == 0 || !check_bounds(place, to, true)) return;
  side target = open(place, to, transfer_kind::write);
  for (std::uint64_t line = 0; line < to.rows; ++line) {
    const std::uint64_t first = target.offset + line * to.pitch;
    std::uint8_t* bytes = target.contents().bytes() + first;
    if (value_bytes == 1)
      std::memset(bytes, static_cast<int>(value), to.row_bytes);
    else
      for (std::uint64_t byte = 0; byte < to.row_bytes; ++byte) bytes[byte] = value >> byte % value_bytes * 8;
    target.contents().mark_known(first, to.row_bytes);
  }
}

// Bytes that nothing has touched may go to the host, as the unused end of a list does. Those that a kernel
// made from them may not.
void transfer_engine::check_initialised(const work& place, const storage& contents, std::uint64_t offset,
                                        std::uint64_t bytes) {
  origin_id last = 0;
  for (std::uint64_t byte = offset; byte < offset + bytes; ++byte) {
    const origin_id from = contents.known()[byte] == 0xff ? 0 : contents.origin_at(byte);
    if (from == 0 || (from & maybe_padding) != 0 || std::exchange(last, from) == from) continue;
    const origin& load = machine_.origins[from];
    reports_.report(rule::uninitialized_read, reports_.key_of(load.place), reporter::key_of(place.issued_at),
                    1, [&] {
                      finding found = uninitialised_finding(reports_, load, use::host, &place);
                      found.events.push_back(transfer_event(place, "brings it to the host"));
                      found.kernel = reports_.sources.frames_of(load.place).back().function;
                      return found;
                    });
  }
}

void transfer_engine::compare(const transfer& now, const allocation& owner) {
  allocation_history& memory = past_.of(owner);
  check_kernels(now, owner, memory.cells);
  memory.for_each_not_over(now.place.after, [&](const transfer& earlier) {
    const bool both_read = earlier.kind == transfer_kind::read && now.kind == transfer_kind::read;
    const bool is_same_call = earlier.place.chain == now.place.chain && earlier.place.step == now.place.step;
    const bool copies_onto_itself = is_same_call && earlier.bytes.address == now.bytes.address;
    if (both_read || copies_onto_itself) return;
    if (const auto offset = overlap_of(earlier, now))
      report_transfer_race(reports_, earlier, now, owner, *offset);
  });
  reports_.write_counts();
}

void transfer_engine::note(const work& place, const allocation& owner, region bytes, transfer_kind kind) {
  transfer now{place, bytes, kind};
  compare(now, owner);
  if (kind != transfer_kind::allocation)
    watch_.add(place, owner, bytes.address, bytes.address + bytes.span(), kind != transfer_kind::read);
  past_.of(owner).add(std::move(now));
}

void transfer_engine::check_kernels(const transfer& now, const allocation& owner, shadow& cells) {
  const std::uint32_t first_unordered = past_.first_unordered_block(now.place.after);
  if (!past_.has_block(first_unordered) || cells.empty()) return;
  const auto check_page = [&](const shadow_page& page, std::uint64_t first, std::uint64_t end) {
    const std::uint64_t cell_bytes = std::uint64_t{1} << page.cell_shift();
    for (std::uint64_t offset = first; offset < end; offset = round_up(offset + 1, cell_bytes)) {
      for_each_record(cells, page, page.cell_at(offset), now.kind != transfer_kind::read,
                      [&](const record& earlier) {
                        if (earlier.block >= first_unordered &&
                            !is_over(past_.launch_of(earlier.block).place, now.place.after))
                          report_transfer_race(reports_, past_, earlier, now, owner, offset);
                      });
    }
  };
  for (std::uint64_t line = 0; line < now.bytes.rows; ++line) {
    const std::uint64_t end = now.bytes.address + line * now.bytes.pitch + now.bytes.row_bytes;
    for (std::uint64_t first = end - now.bytes.row_bytes; first < end;) {
      const std::uint64_t next = std::min(end, round_up(first + 1, shadow_page::bytes));
      if (const shadow_page* page = cells.find(first)) check_page(*page, first, next);
      first = next;
    }
  }
}

}  // namespace muster::check
