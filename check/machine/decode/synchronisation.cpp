// Barriers, fences, and the instructions that a warp's lanes run together.

#include <utility>

#include "check/machine/decode/builder.hpp"

namespace muster::check {
namespace {

template <class Kind>
Kind named_kind(const builder& out, std::initializer_list<std::pair<std::string_view, Kind>> kinds) {
  for (const auto& [modifier, kind] : kinds)
    if (out.has(modifier)) return kind;
  throw refusal{};
}

void decode_barrier(builder& out) {
  using enum barrier_kind;
  const auto kind = named_kind<barrier_kind>(
      out, {{"sync", wait}, {"arrive", arrive}, {"popc", count}, {"and", all}, {"or", any}});
  const bool reduces = out.has("red");
  const std::size_t number = reduces ? 1 : 0;
  const bool has_count = out.operands() == (reduces ? 4 : 2);
  const std::vector<slot> sources{out.source(out.operand(number)),
                                  has_count ? out.source(out.operand(number + 1)) : zero_slot,
                                  reduces ? out.source(out.operand(out.operands() - 1)) : zero_slot};
  const std::vector<slot> results(reduces ? 1 : 0, reduces ? out.result(out.operand(0)) : 0);
  operation& step = out.emit(action::barrier, results, sources);
  step.meets = kind;
  step.is_aligned = !has_count && (out.instruction().opcode == "bar" || out.has("aligned"));
}

// The member mask is the last operand.
void decode_collective(builder& out, collective_kind kind) {
  const bool has_result = kind != collective_kind::sync;
  if (!out.has("sync")) throw refusal{};
  std::vector<slot> results;
  if (has_result)
    for (const ptx::operand* part : flattened(out.operand(0))) results.push_back(out.result(*part));
  std::vector<slot> sources{out.source(out.operand(out.operands() - 1))};
  for (std::size_t index = 1; index + 1 < out.operands(); ++index)
    sources.push_back(out.source(out.operand(index)));
  operation& step = out.emit(action::collective, results, sources);
  step.exchanges = kind;
  step.element_bytes = out.has("b64") ? 8 : 4;
}

std::optional<collective_kind> collective_of(const builder& out) {
  using enum collective_kind;
  using kind = collective_kind;
  const std::string& opcode = out.instruction().opcode;
  const bool is_signed = out.has("s32");
  if (opcode == "bar" && out.has("warp")) return sync;
  if (opcode == "elect") return elect;
  if (opcode == "shfl")
    return named_kind<kind>(
        out, {{"up", shuffle_up}, {"down", shuffle_down}, {"bfly", shuffle_xor}, {"idx", shuffle_index}});
  if (opcode == "vote")
    return named_kind<kind>(out,
                            {{"all", vote_all}, {"any", vote_any}, {"uni", vote_same}, {"ballot", ballot}});
  if (opcode == "match") return named_kind<kind>(out, {{"any", match_any}, {"all", match_all}});
  if (opcode != "redux") return std::nullopt;
  return named_kind<kind>(out, {{"add", sum},
                                {"min", is_signed ? least_signed : least},
                                {"max", is_signed ? most_signed : most},
                                {"and", bit_and},
                                {"or", bit_or},
                                {"xor", bit_xor}});
}

void decode_fence(builder& out) {
  // These order one thread's accesses through different hardware paths, of which the interpreter has one.
  if (out.has("proxy") || out.has("mbarrier_init")) return;
  memory_manner& manner = out.emit(action::fence).manner;
  manner.reach = out.has("cta") || out.has("cluster") ? scope::block : scope::device;
  manner.reaches_host = out.has("sys");
  manner.acquires = !out.has("release");
  manner.releases = !out.has("acquire");
}

}  // namespace

bool decode_synchronisation(builder& out) {
  const std::string& opcode = out.instruction().opcode;
  if (const auto kind = collective_of(out)) {
    decode_collective(out, *kind);
  } else if ((opcode == "bar" || opcode == "barrier") && !out.has("cluster")) {
    decode_barrier(out);
  } else if (opcode == "fence" || opcode == "membar") {
    decode_fence(out);
  } else if (opcode == "activemask") {
    const slot result = out.result(out.operand(0));
    out.emit(action::read_special, {result}).reads = special::active_lanes;
  } else if (opcode == "griddepcontrol") {
    out.emit(out.has("wait") ? action::wait_for_kernel : action::let_next_kernel_start);
  } else {
    return false;
  }
  return true;
}

}  // namespace muster::check
