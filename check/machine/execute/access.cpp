// Loads, stores and atomics in global and shared memory.

#include <algorithm>
#include <cstring>
#include <utility>

#include "check/machine/addresses.hpp"
#include "check/machine/execute/execute.hpp"

namespace muster::check {
namespace {

template <class Word>
Word word_at(const std::uint8_t* bytes, std::uint64_t offset) {
  Word word;
  std::memcpy(&word, bytes + offset, sizeof word);
  return word;
}

template <class Word>
void set_word(std::uint8_t* bytes, std::uint64_t offset, std::uint64_t value) {
  const auto word = static_cast<Word>(value);
  std::memcpy(bytes + offset, &word, sizeof word);
}

template <class Word>
std::uint64_t unknown_at(const storage& contents, std::uint64_t offset) {
  return contents.known() == nullptr ? 0 : static_cast<Word>(~word_at<Word>(contents.known(), offset));
}

// Of the first uninitialised byte from `offset` on, which the lane's access includes.
origin_id origin_of_load(const cursor& at, const memory_access& access, int lane, std::uint64_t offset) {
  const std::uint8_t* known = access.contents->known();
  while (known[offset] == 0xff) ++offset;
  if (const origin_id earlier = access.contents->origin_at(offset); earlier != 0) return earlier;
  const std::uint64_t first = access.offsets[lane];
  const std::uint64_t end =
      std::min(first + std::max<std::uint64_t>(access.bytes, at.step->object_after), access.contents->size());
  const std::span whole{known + first - std::min<std::uint64_t>(first, at.step->object_before), known + end};
  const bool is_partly_known = std::ranges::find(whole, 0xff) != whole.end();
  return origin_for(at, lane, &access) | (is_partly_known || at.step->loads_padding ? maybe_padding : 0);
}

template <class Word>
void load(const cursor& at, const memory_access& access) {
  const operation& step = *at.step;
  const storage& contents = *access.contents;
  const lane_mask lanes = access.who.lanes;
  for (int element = 0; element < step.elements; ++element) {
    const std::uint64_t skip = element * sizeof(Word);
    const std::uint8_t* bytes = contents.bytes() + skip;
    const std::uint8_t* known = (contents.known() != nullptr ? contents.known() : contents.bytes()) + skip;
    const std::uint64_t sign = step.is_signed ? std::uint64_t{1} << (8 * sizeof(Word) - 1) : 0;
    row& result = at.result(element);
    auto all_known = static_cast<Word>(~Word{0});
    for_lanes(lanes, [&](int lane) {
      const std::uint64_t offset = access.offsets[lane];
      all_known &= word_at<Word>(known, offset);
      result[lane] = (word_at<Word>(bytes, offset) ^ sign) - sign;
    });
    at.frame.clear_taint(step.results[element], lanes);
    if (contents.known() == nullptr || static_cast<Word>(~all_known) == 0) continue;
    each_lane(lanes, [&](int lane) {
      const std::uint64_t offset = access.offsets[lane] + skip;
      if (const std::uint64_t unknown = unknown_at<Word>(contents, offset); unknown != 0)
        at.frame.set_taint(step.results[element], lane, extended(unknown, sizeof(Word), step.is_signed),
                           origin_of_load(at, access, lane, offset));
    });
  }
}

template <class Word>
void set_unknown(const cursor& at, storage& contents, std::uint64_t offset, int lane, std::uint64_t unknown,
                 origin_id from) {
  const bool is_tainted = static_cast<Word>(unknown) != 0;
  if (contents.known() != nullptr) {
    set_word<Word>(contents.known(), offset, ~unknown);
    if (is_tainted) contents.set_origin(offset, sizeof(Word), from);
  } else if (is_tainted) {
    at.grid.tell(&observer::used_uninitialised, at.who(lane_bit(lane)), use::host, from);
  }
}

template <class Word>
void store(const cursor& at, memory_access& access) {
  const operation& step = *at.step;
  storage& contents = *access.contents;
  lane_mask changed = 0;
  for (int element = 0; element < step.elements; ++element) {
    const std::uint64_t skip = element * sizeof(Word);
    const slot source = step.sources[1 + element];
    const row& values = at.frame.read(source);
    std::uint8_t* bytes = contents.bytes() + skip;
    std::uint8_t* known = (contents.known() != nullptr ? contents.known() : contents.bytes()) + skip;
    access.in_order([&](int lane) {
      const std::uint64_t offset = access.offsets[lane];
      const auto value = static_cast<Word>(values[lane]);
      changed |= static_cast<lane_mask>(word_at<Word>(bytes, offset) != value ? 1 : 0) << lane;
      if (known != bytes) set_word<Word>(known, offset, ~std::uint64_t{0});
      set_word<Word>(bytes, offset, value);
    });
    each_lane(at.frame.tainted(source) & access.who.lanes, [&](int lane) {
      set_unknown<Word>(at, contents, access.offsets[lane] + skip, lane, at.frame.unknown_bits(source, lane),
                        at.frame.origin(source, lane));
    });
  }
  access.changed = changed;
}

// Tries the update with the uninitialised bits all clear and all set, to see which bits of the outcome they
// reach.
template <class Word>
void taint_update(const cursor& at, const memory_access& access, int lane, atomic_function combine) {
  const operation& step = *at.step;
  storage& contents = *access.contents;
  const std::uint64_t offset = access.offsets[lane];
  const std::uint64_t in_old = unknown_at<Word>(contents, offset);
  const auto in_operand = static_cast<Word>(at.frame.unknown_bits(step.sources[1], lane));
  const auto in_replacement = static_cast<Word>(at.frame.unknown_bits(step.sources[2], lane));
  const origin_id of_old = in_old == 0 ? 0 : origin_of_load(at, access, lane, offset);
  const origin_id of_given = at.frame.origin(step.sources[in_operand != 0 ? 1 : 2], lane);

  const auto outcome = [&](std::uint64_t guess) {
    const auto with = [&](std::uint64_t value, std::uint64_t unknown) {
      return (value & ~unknown) | (guess & unknown);
    };
    return combine(with(word_at<Word>(contents.bytes(), offset), in_old),
                   with(at.source(1)[lane], in_operand), with(at.source(2)[lane], in_replacement));
  };
  std::uint64_t unknown = 0;
  for (const std::uint64_t guess : {~std::uint64_t{0}, std::uint64_t{0x5555'5555'5555'5555}})
    unknown |= outcome(0) ^ outcome(guess);
  set_unknown<Word>(at, contents, offset, lane, unknown, in_old != 0 ? of_old & ~maybe_padding : of_given);
  at.frame.set_taint(step.results[0], lane, in_old, of_old);
}

template <class Word>
void update(const cursor& at, memory_access& access) {
  const operation& step = *at.step;
  std::uint8_t* bytes = access.contents->bytes();
  const atomic_function combine = access.owner == nullptr ? step.combine_in_shared : step.combine;
  const lane_mask tainted = at.frame.tainted(step.sources[1]) | at.frame.tainted(step.sources[2]);
  if (step.manner.wraps) at.grid.tell(&observer::incremented, access, at.source(1));
  access.in_order([&](int lane) {
    const std::uint64_t offset = access.offsets[lane];
    if (has_lane(tainted, lane) || unknown_at<Word>(*access.contents, offset) != 0)
      taint_update<Word>(at, access, lane, combine);
    else
      at.frame.clear_taint(step.results[0], lane_bit(lane));
    const Word old = word_at<Word>(bytes, offset);
    const std::uint64_t operand = at.source(1)[lane];
    const auto value = static_cast<Word>(combine(old, operand, at.source(2)[lane]));
    // The host may be writing beside this, so a word is left alone unless it changes.
    if (value != old) set_word<Word>(bytes, offset, value);
    if (value != old) access.changed |= lane_bit(lane);
    if (step.manner.compares && old != static_cast<Word>(operand)) access.only_read |= lane_bit(lane);
    at.result(0)[lane] = extended(old, sizeof(Word), step.is_signed);
  });
}

void give_way(const cursor& at) {
  ++at.grid.wakings;
  for (group& lanes : at.owner.groups) lanes.has_yielded = &lanes == &at.active;
}

void let_pollers_look(const cursor& at, std::uint64_t address) {
  if (!at.grid.awaited_addresses.empty() && at.grid.awaited_addresses.contains(address)) give_way(at);
}

// A swap may have taken a lock. Letting others take theirs first shows locks that are taken in different
// orders.
void preempt_after_swap(const cursor& at, const memory_access& access) {
  if (!access.manner.swaps || access.changed == 0 || at.grid.preemptions_left == 0) return;
  --at.grid.preemptions_left;
  give_way(at);
}

void note_poll(const cursor& at, const memory_access& access, const row& addresses) {
  ++at.grid.polls;
  const lane_mask idle = access.who.lanes & ~access.changed;
  if (idle == 0) return;
  const int lane = first_lane(idle);
  const poll seen{.place = access.who.place,
                  .address = addresses[lane],
                  .offset = access.offsets[lane],
                  .value = extended(at.result(0)[lane], at.step->element_bytes, false)};
  const poll last = std::exchange(at.active.last_poll, seen);
  at.active.round_polls += seen.address;
  if (!at.grid.is_probing && (seen.address != last.address || seen.value != last.value))
    let_pollers_look(at, seen.address);
}

template <class Word>
void access_words(const cursor& at, const row& addresses, lane_mask lanes) {
  const memory_manner& manner = at.step->manner;
  for_each_part(at, addresses, lanes, at.step->bytes(), manner, [&](memory_access& access) {
    if (manner.kind == access_kind::read)
      load<Word>(at, access);
    else if (manner.kind == access_kind::write)
      store<Word>(at, access);
    else
      update<Word>(at, access);
    if (manner.how == strength::plain) return;
    if (manner.kind != access_kind::write && manner.uses_result) note_poll(at, access, addresses);
    preempt_after_swap(at, access);
    each_lane(access.changed, [&](int lane) { let_pollers_look(at, addresses[lane]); });
  });
}

}  // namespace

void access_memory(const cursor& at) {
  const row addresses = addresses_of(at);
  lane_mask lanes = at.lanes;
  if (at.step->may_be_local) {
    const lane_mask local = lanes_where(lanes, [&](int lane) { return local_window.holds(addresses[lane]); });
    if (local != 0) access_local(at, addresses, local);
    lanes &= ~local;
  }
  switch (at.step->element_bytes) {
    case 1:
      access_words<std::uint8_t>(at, addresses, lanes);
      break;
    case 2:
      access_words<std::uint16_t>(at, addresses, lanes);
      break;
    case 4:
      access_words<std::uint32_t>(at, addresses, lanes);
      break;
    default:
      access_words<std::uint64_t>(at, addresses, lanes);
      break;
  }
}

void note_read(const cursor& at) {
  for_each_part(at, addresses_of(at), at.lanes, at.step->bytes(), {}, [](const memory_access&) {});
}

void load_parameter(const cursor& at) {
  const operation& step = *at.step;
  for (int element = 0; element < step.elements; ++element) {
    std::uint64_t word = 0;
    std::memcpy(&word, at.grid.parameters.bytes() + step.offset + element * step.element_bytes,
                step.element_bytes);
    const std::uint64_t value = extended(word, step.element_bytes, step.is_signed);
    row& result = at.result(element);
    for_lanes(at.lanes, [&](int lane) { result[lane] = value; });
  }
  at.clear_result_taints(at.lanes);
}

}  // namespace muster::check
