// The optimiser turns `if (first) x = shared;` into a load by every thread and a choice. Such a load counts
// as a read only for the lanes that choose it.

#include <map>
#include <optional>

#include "check/machine/decode/decode.hpp"

namespace muster::check {
namespace {

struct register_use {
  int reads = 0;
  int writes = 0;
  std::size_t reader = 0;  // the last one
};

std::vector<register_use> uses_in(const std::vector<operation>& operations, std::size_t registers) {
  std::vector<register_use> uses(registers);
  for (std::size_t index = 0; index < operations.size(); ++index) {
    for_each_read(operations[index], [&](slot read) {
      ++uses[read].reads;
      uses[read].reader = index;
    });
    for_each_written(operations[index], [&](slot written) { ++uses[written].writes; });
  }
  return uses;
}

// The operation that may discard a value, and the predicate under which it doesn't.
struct choice {
  std::size_t index;
  slot predicate;
  bool is_negated;
};

class choice_finder {
 public:
  choice_finder(const std::vector<operation>& operations, const std::vector<register_use>& uses)
      : operations_(operations), uses_(uses), starts_(basic_block_starts(operations)) {}

  // Follows the loaded value for as long as it has one use.
  [[nodiscard]] std::optional<choice> find(std::size_t load) const {
    const slot address = operations_[load].sources[0];
    if (!is_constant(address) && uses_[address].writes != 1) return std::nullopt;
    for (std::size_t index = load; operations_[index].result_count == 1;) {
      const slot value = operations_[index].results[0];
      const register_use& use = uses_[value];
      if (use.reads != 1 || use.writes != 1 || !runs_straight(index, use.reader)) break;
      index = use.reader;
      const operation& user = operations_[index];
      if (user.does != action::compute || user.is_guarded) break;
      const spread spreads = user.math.spreads;
      if (spreads == spread::choice && user.sources[2] != value)
        return choice{index, user.sources[2], user.sources[1] == value};
      const bool is_logic = spreads == spread::bit_and || spreads == spread::bit_or;
      if (is_logic && user.math.source_types[0].bits == 1 && is_constant(address))
        return choice{index, user.sources[user.sources[0] == value ? 1 : 0], spreads == spread::bit_or};
    }
    return std::nullopt;
  }

 private:
  // Whether one follows the other with no branch between them, and nothing that orders memory.
  [[nodiscard]] bool runs_straight(std::size_t from, std::size_t to) const {
    for (std::size_t index = from + 1; index <= to; ++index) {
      const operation& step = operations_[index];
      const bool orders =
          step.does == action::access ? step.manner.how != strength::plain : step.does > action::access;
      if (starts_[index] || orders) return false;
    }
    return from < to;
  }

  const std::vector<operation>& operations_;
  const std::vector<register_use>& uses_;
  std::vector<bool> starts_;
};

operation note_of(const operation& load, const choice& chosen) {
  operation note = load;
  note.does = action::note_read;
  note.weight = 0;
  note.result_count = 0;
  note.is_guarded = true;
  note.guard = chosen.predicate;
  note.guard_is_negated = chosen.is_negated;
  return note;
}

void insert_before(std::vector<operation>& operations,
                   const std::multimap<std::size_t, operation>& additions) {
  std::vector<operation> merged;
  std::vector<std::uint32_t> moved_to;
  for (std::size_t index = 0; index < operations.size(); ++index) {
    moved_to.push_back(merged.size());
    for (auto [entry, end] = additions.equal_range(index); entry != end; ++entry)
      merged.push_back(entry->second);
    merged.push_back(operations[index]);
  }
  for (operation& step : merged)
    if (step.does == action::branch) step.target = moved_to[step.target];
  operations = std::move(merged);
}

}  // namespace

void find_unwanted_reads(function_code& code, std::size_t registers) {
  const std::vector<register_use> uses = uses_in(code.operations, registers);
  const choice_finder finder{code.operations, uses};
  std::multimap<std::size_t, operation> notes;
  for (std::size_t index = 0; index < code.operations.size(); ++index) {
    operation& step = code.operations[index];
    if (step.does != action::access) continue;
    if (step.manner.kind == access_kind::update) step.manner.uses_result = uses[step.results[0]].reads != 0;
    // Only an address that is known to be valid can be loaded on a guess.
    const bool may_be_guessed = step.manner.kind == access_kind::read && step.manner.how == strength::plain &&
                                !step.is_guarded && (step.in_shared_space || is_constant(step.sources[0]));
    if (!may_be_guessed || code.module->is_debug) continue;
    if (const std::optional<choice> chosen = finder.find(index)) {
      notes.emplace(chosen->index, note_of(step, *chosen));
      step.manner.is_silent = true;
    }
  }
  insert_before(code.operations, notes);
}

}  // namespace muster::check
