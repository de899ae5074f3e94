// Copies that run beside a thread, and the barriers in shared memory that announce them. Such a barrier is an
// ordinary atomic word here, whose layout PTX leaves open.

#include <bit>

#include "check/machine/addresses.hpp"
#include "check/machine/decode/builder.hpp"

namespace muster::check {
namespace {

struct barrier_word {
  std::uint64_t pending : 20;
  std::uint64_t expected : 20;
  std::uint64_t bytes : 23;  // still to be copied, modulo 2²³, since they may land before they are announced
  std::uint64_t phase : 1;
};

barrier_word unpacked(std::uint64_t word) { return std::bit_cast<barrier_word>(word); }

std::uint64_t initial_word(std::uint64_t count, std::uint64_t /*unused*/) {
  barrier_word word{};
  word.pending = word.expected = count;
  return std::bit_cast<std::uint64_t>(word);
}

template <bool Drops, int ByteSign>
std::uint64_t arrive(std::uint64_t old, std::uint64_t count, std::uint64_t bytes) {
  barrier_word word = unpacked(old);
  word.pending -= count;
  word.expected -= Drops ? count : 0;
  word.bytes += ByteSign * bytes;
  if (word.pending == 0 && word.bytes == 0) {
    word.pending = word.expected;
    word.phase ^= 1;
  }
  return std::bit_cast<std::uint64_t>(word);
}

void shape_as_barrier(operation& step, access_kind kind, strength how = strength::atomic) {
  step.element_bytes = sizeof(barrier_word);
  step.manner = {.kind = kind, .how = how, .reach = scope::block};
  step.manner.acquires = kind == access_kind::read;
  step.manner.releases = kind == access_kind::update;
}

void emit_arrival(builder& out, const ptx::operand& address, slot state, slot count, slot bytes,
                  atomic_function change = arrive<false, 1>) {
  operation& step = emit_access(out, address, {state}, {count, bytes});
  shape_as_barrier(step, access_kind::update);
  step.combine = step.combine_in_shared = change;
}

void decode_barrier_test(builder& out) {
  const slot word = out.temporary();
  shape_as_barrier(emit_access(out, out.operand(1), {word}, {}), access_kind::read);
  const slot awaited = out.source(out.operand(2));
  const slot is_over = out.result(out.operand(0));
  if (out.has("parity"))
    out.compute<[](auto now, auto parity) { return (unpacked(now).phase ^ parity) & 1; }>(
        is_over, word, awaited, spread::everywhere);
  else
    out.compute<[](auto now, auto state) { return unpacked(now ^ state).phase & 1U; }>(is_over, word,
                                                                                       awaited);
}

void decode_memory_barrier(builder& out) {
  if (out.has("init") || out.has("inval")) {
    const slot count = out.has("init") ? out.source(out.operand(1)) : zero_slot;
    const slot word = out.compute<initial_word>(out.temporary(), count, zero_slot, spread::everywhere, 32);
    shape_as_barrier(emit_access(out, out.operand(0), {}, {word}), access_kind::write, strength::plain);
  } else if (out.has("arrive") || out.has("arrive_drop")) {
    const bool has_bytes = out.has("expect_tx");
    const slot given = out.operands() > 2 ? out.source(out.operand(2)) : out.constant(1);
    emit_arrival(out, out.operand(1), out.result(out.operand(0)), has_bytes ? out.constant(1) : given,
                 has_bytes ? given : zero_slot, out.has("arrive") ? arrive<false, 1> : arrive<true, 1>);
  } else if (out.has("expect_tx") || out.has("complete_tx")) {
    emit_arrival(out, out.operand(0), out.temporary(), zero_slot, out.source(out.operand(1)),
                 out.has("expect_tx") ? arrive<false, 1> : arrive<false, -1>);
  } else if (out.has("test_wait") || out.has("try_wait")) {
    decode_barrier_test(out);
  } else if (out.has("pending_count")) {
    out.compute<[](auto state, auto) { return std::uint64_t{unpacked(state).pending}; }>(
        out.result(out.operand(0)), out.source(out.operand(1)));
  } else {
    throw refusal{};
  }
}

slot generic_address(builder& out, const ptx::operand& address, bool is_shared) {
  if (address.kind != ptx::form::address) throw refusal{};
  const slot base = out.source(address.parts[0]);
  const slot offset = out.constant(address.bits);
  if (!is_shared) return out.compute<[](auto a, auto b) { return a + b; }>(out.temporary(), base, offset);
  return out.compute<[](auto a, auto b) { return shared_window.first + ((a + b) & low_bits(32)); }>(
      out.temporary(), base, offset, spread::everywhere, 32);
}

void decode_copy_start(builder& out) {
  const slot to = generic_address(out, out.operand(0), true);
  const slot from = generic_address(out, out.operand(1), false);
  const std::uint64_t bytes = out.operand(2).bits;
  if (bytes != 4 && bytes != 8 && bytes != 16) throw refusal{};
  slot bytes_to_read = out.constant(bytes);
  if (out.operands() > (out.has("L2::cache_hint") ? 4 : 3)) {
    const ptx::operand& given = out.operand(3);
    const bool says_to_skip =
        given.kind == ptx::form::reg && out.code().source->register_bits[given.index] == 1;
    bytes_to_read = says_to_skip
                        ? out.compute<[](auto skips, auto all) { return (skips & 1) != 0 ? 0 : all; }>(
                              out.temporary(), out.source(given), bytes_to_read)
                        : out.source(given);
  }
  out.emit(action::start_copy, {}, {to, from, bytes_to_read}).element_bytes = bytes;
}

// Only from global to shared memory. It lands at once, and its barrier publishes it.
void decode_bulk_copy(builder& out) {
  if (!out.has("mbarrier::complete_tx::bytes") || !out.has("global") || out.has("tensor") ||
      out.has("multicast::cluster"))
    throw refusal{};
  const slot bytes = out.source(out.operand(2));
  const slot to = generic_address(out, out.operand(0), true);
  const slot from = generic_address(out, out.operand(1), false);
  out.emit(action::bulk_copy, {}, {to, from, bytes});
  emit_arrival(out, out.operand(3), out.temporary(), zero_slot, bytes, arrive<false, -1>);
}

void decode_copy(builder& out) {
  if (out.has("bulk")) {
    decode_bulk_copy(out);
  } else if (out.has("commit_group")) {
    out.emit(action::commit_copies);
  } else if (out.has("wait_group")) {
    const auto groups_left = static_cast<std::int64_t>(out.operand(0).bits);
    out.emit(action::wait_for_copies).offset = groups_left;
  } else if (out.has("wait_all") || out.has("mbarrier")) {
    out.emit(action::wait_for_copies).offset = -1;  // those not yet in a group too
    if (out.has("mbarrier"))
      emit_arrival(out, out.operand(0), out.temporary(), out.constant(out.has("noinc") ? 1 : 0), zero_slot);
  } else {
    decode_copy_start(out);
  }
}

}  // namespace

bool decode_asynchronous(builder& out) {
  if (out.instruction().opcode == "mbarrier")
    decode_memory_barrier(out);
  else if (out.instruction().opcode == "cp" && out.has("async"))
    decode_copy(out);
  else
    return false;
  return true;
}

}  // namespace muster::check
