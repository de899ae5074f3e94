// cp.async. The source is read at once, and the data lands only when the thread waits for it.

#include <algorithm>

#include "check/machine/execute/execute.hpp"

namespace muster::check {
namespace {

constexpr std::uint32_t bulk_piece = 16;

using copies_by_lane = per_lane<pending_copy>;

// Bytes past those that are to be read are zero.
void read_sources(const cursor& at, const row& addresses, lane_mask lanes, const row& sizes,
                  std::uint32_t bytes, copies_by_lane& copies) {
  each_lane(lanes, [&](int lane) { copies[lane].known.fill(0xff); });
  const auto take = [&](const memory_access& access, std::uint32_t into) {
    const storage& contents = *access.contents;
    each_lane(access.who.lanes, [&](int lane) {
      pending_copy& copy = copies[lane];
      const std::uint64_t offset = access.offsets[lane];
      std::copy_n(contents.bytes() + offset, access.bytes, copy.data.begin() + into);
      for (std::uint32_t byte = 0; byte < access.bytes && contents.known() != nullptr; ++byte) {
        copy.known[into + byte] = contents.known()[offset + byte];
        if (copy.known[into + byte] == 0xff) continue;
        copy.origin = contents.origin_at(offset + byte);
        if (copy.origin == 0) copy.origin = origin_for(at, lane, &access) | maybe_padding;
      }
    });
  };
  const auto size_of = [&](int lane) { return static_cast<std::uint32_t>(sizes[lane]); };
  const lane_mask whole = lanes_where(lanes, [&](int lane) { return size_of(lane) >= bytes; });
  for_each_part(at, addresses, whole, bytes, {}, [&](const memory_access& access) { take(access, 0); });
  each_lane(whole, [&](int lane) { copies[lane].source = addresses[lane]; });
  row next = addresses;
  for (std::uint32_t byte = 0; byte < bytes && whole != lanes; ++byte) {
    const lane_mask reading = lanes_where(lanes & ~whole, [&](int lane) { return byte < size_of(lane); });
    for_each_part(at, next, reading, 1, {}, [&](const memory_access& access) { take(access, byte); });
    for (std::uint64_t& address : next) ++address;
  }
}

void land(storage& shared, const pending_copy& copy) {
  std::copy_n(copy.data.begin(), copy.bytes, shared.bytes() + copy.offset);
  std::copy_n(copy.known.begin(), copy.bytes, shared.known() + copy.offset);
  if (copy.origin != 0) shared.set_origin(copy.offset, copy.bytes, copy.origin);
}

// A GPU could have read the source at any time until now.
void check_source(const cursor& at, const pending_copy& copy, memory_access access) {
  access.owner = at.grid.machine.global.find(copy.source);
  if (access.owner == nullptr || !access.owner->holds(copy.source, copy.bytes)) return;
  access.contents = &access.owner->contents;
  access.offsets[copy.lane] = copy.source - access.owner->address;
  access.manner = {.kind = access_kind::read, .how = strength::in_flight};
  if (!std::equal(copy.data.begin(), copy.data.begin() + copy.bytes,
                  access.contents->bytes() + access.offsets[copy.lane]))
    at.grid.tell(&observer::accessed, access);
}

// Calls `deliver` with each copy whose destination is good.
template <class Deliver>
void copy_piece(const cursor& at, const row& to, const row& from, lane_mask lanes, const row& sizes,
                std::uint32_t bytes, strength how, Deliver deliver) {
  copies_by_lane copies;
  read_sources(at, from, lanes, sizes, bytes, copies);
  for_each_part(at, to, lanes, bytes, {.kind = access_kind::write, .how = how}, [&](memory_access& access) {
    access.changed = access.who.lanes;
    each_lane(access.who.lanes, [&](int lane) {
      pending_copy& copy = copies[lane];
      copy.lane = lane;
      copy.batch = at.owner.committed_batches[lane];
      copy.place = access.who.place;
      copy.offset = access.offsets[lane];
      copy.bytes = bytes;
      deliver(copy);
    });
  });
}

}  // namespace

void start_copy(const cursor& at) {
  check_initialised(at, at.step->sources[0], 64, at.lanes, use::address);
  check_initialised(at, at.step->sources[1], 64, at.lanes, use::address);
  copy_piece(at, at.source(0), at.source(1), at.lanes, at.source(2), at.step->element_bytes,
             strength::in_flight, [&](const pending_copy& copy) { at.owner.copies.push_back(copy); });
}

void commit_copies(const cursor& at) {
  each_lane(at.lanes, [&](int lane) { ++at.owner.committed_batches[lane]; });
}

void wait_for_copies(const cursor& at, std::int64_t batches_left) {
  memory_access access;
  access.contents = &at.home.shared;
  access.manner = {.kind = access_kind::write, .how = strength::landed};
  std::erase_if(at.owner.copies, [&](const pending_copy& copy) {
    if (!has_lane(at.lanes, copy.lane) || copy.batch + batches_left >= at.owner.committed_batches[copy.lane])
      return false;
    land(at.home.shared, copy);
    at.note_change();
    access.who = {at.home.id, at.owner.index, lane_bit(copy.lane), copy.place};
    access.offsets[copy.lane] = copy.offset;
    access.bytes = copy.bytes;
    access.changed = access.who.lanes;
    at.grid.tell(&observer::accessed, access);
    check_source(at, copy, access);
    return true;
  });
}

void copy_in_bulk(const cursor& at) {
  row to = at.source(0);
  row from = at.source(1);
  row sizes;
  sizes.fill(bulk_piece);
  for (std::uint64_t done = 0;; done += bulk_piece) {
    const lane_mask lanes =
        lanes_where(at.lanes, [&](int lane) { return done < (at.source(2)[lane] & low_bits(32)); });
    if (lanes == 0) return;
    copy_piece(at, to, from, lanes, sizes, bulk_piece, strength::plain,
               [&](const pending_copy& copy) { land(at.home.shared, copy); });
    each_lane(lanes, [&](int lane) {
      to[lane] += bulk_piece;
      from[lane] += bulk_piece;
    });
  }
}

}  // namespace muster::check
