// Loads that look like faults and are not.

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "check/machine/decode/decode.hpp"

namespace muster::check {
namespace {

constexpr std::int64_t largest_struct = 256;

bool is_plain_load(const operation& step) {
  return step.does == action::access && step.manner.kind == access_kind::read &&
         step.manner.how == strength::plain;
}

std::uint32_t position_of(const function_code& code, const operation& step) {
  return step.instruction < code.source->body.size() ? code.source->body[step.instruction].position
                                                     : ptx::no_position;
}

// A register's value, or an address, as a base and a constant.
using pointer = std::pair<slot, std::int64_t>;

// One expression's loads through one pointer, where they leave no large gap, are a struct's copy.
void find_copied_structs(const function_code& code, std::span<operation> block) {
  std::map<slot, pointer> sums;
  const auto plus = [&](slot base, std::uint64_t offset) {
    const pointer start = sums.contains(base) ? sums[base] : pointer{base, 0};
    return pointer{start.first, start.second + offset};
  };
  std::map<std::pair<std::uint32_t, pointer>, operation*> loads;
  for (operation& step : block) {
    if (is_plain_load(step)) loads[{position_of(code, step), plus(step.sources[0], step.offset)}] = &step;
    if (step.does != action::compute) continue;
    const ptx::instruction& source = code.source->body[step.instruction];
    if (source.opcode == "add" && source.operands.back().kind == ptx::form::integer)
      sums[step.results[0]] = plus(step.sources[0], source.operands.back().bits);
  }

  const auto start_of = [](const auto& load) { return load.first.second.second; };
  const auto end_of = [&](const auto& load) { return start_of(load) + load.second->bytes(); };
  const auto is_apart = [&](const auto& a, const auto& b) {
    constexpr std::int64_t largest_gap = 16;
    return a.first.first != b.first.first || a.first.second.first != b.first.second.first ||
           start_of(b) > end_of(a) + largest_gap;
  };
  for (auto first = loads.begin(); first != loads.end();) {
    auto last = std::adjacent_find(first, loads.end(), is_apart);
    if (last == loads.end()) --last;
    const std::int64_t start = start_of(*first);
    for (const auto end = std::next(last); first != end; ++first) {
      first->second->object_before = std::min(start_of(*first) - start, largest_struct);
      first->second->object_after = std::min(end_of(*last) - start_of(*first), largest_struct);
    }
  }
}

// A larger struct is copied by a loop, which is all one expression.
void find_copying_loop(const function_code& code, std::span<operation> block) {
  const std::uint32_t position = position_of(code, block.front());
  const auto is_part = [&](const operation& step) { return position_of(code, step) == position; };
  if (std::ranges::count_if(block, is_plain_load) != 1 || !std::ranges::all_of(block, is_part)) return;
  std::ranges::find_if(block, is_plain_load)->object_before = largest_struct;
}

bool calls_swap(const operation& step) {
  return step.callee != nullptr && step.callee->source->name.find("tomicCAS") != std::string::npos;
}

}  // namespace

void find_struct_copies(function_code& code) {
  const std::vector<bool> starts = basic_block_starts(code.operations);
  for (std::size_t first = 0, end = 1; end <= code.operations.size(); ++end) {
    if (!starts[end]) continue;
    const std::span block{&code.operations[first], end - first};
    find_copied_structs(code, block);
    const operation& last = block.back();
    if (last.does == action::branch && last.target == first) find_copying_loop(code, block);
    first = end;
  }
}

void find_swap_seeds(function_code& code, std::size_t registers) {
  // With -G the swap is in a function of its own, and so may be the casts on the way to it.
  const bool swaps_by_call = std::ranges::any_of(code.operations, calls_swap);
  std::vector<bool> is_expected(registers);
  const auto expect = [&](slot value) {
    const bool is_new = !is_constant(value) && !is_expected[value];
    if (is_new) is_expected[value] = true;
    return is_new;
  };
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const operation& step : code.operations) {
      if (step.manner.compares) has_grown |= expect(step.sources[1]);
      const bool copies =
          step.does == action::compute && step.math.spreads == spread::moved && is_expected[step.results[0]];
      if (copies || (swaps_by_call && step.is_outgoing)) has_grown |= expect(step.sources[0]);
    }
  }
  for (operation& step : code.operations)
    step.manner.seeds_swap = is_plain_load(step) && is_expected[step.results[0]];
}

}  // namespace muster::check
