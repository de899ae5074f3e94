#pragma once

// What must hold for any input at all. The fuzzers and the unit tests share it.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <iterator>
#include <random>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "check/ptx/fat_binary.hpp"
#include "check/ptx/parser.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chose the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace muster::check::ptx::harness {

inline void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(std::string("broken promise: ") + promise);
}

inline std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("can't read " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

inline void check_variable(const variable& checked) {
  require(checked.initial.size() <= checked.bytes, "initial bytes fit their variable");
  require(checked.alignment > 0, "a variable has an alignment");
  for (const relocation& address : checked.relocations) {
    require(address.offset + address.bytes <= checked.bytes, "a relocation is inside its variable");
    require(address.bytes >= 1 && address.bytes <= 8 && address.shift < 64,
            "a relocation is part of an address");
  }
}

// NOLINTNEXTLINE(misc-no-recursion): operands nest three deep.
inline void check_operand(const operand& checked, const function& owner) {
  if (checked.kind == form::reg) require(checked.index < owner.register_bits.size(), "a register exists");
  if (checked.kind == form::variable) require(checked.index < owner.variables.size(), "a variable exists");
  if (checked.kind == form::label) require(checked.index <= owner.body.size(), "a label is in the body");
  if (checked.kind == form::pair) require(checked.parts.size() == 2, "a pair has two parts");
  if (checked.kind == form::address) require(!checked.parts.empty(), "an address has a base");
  for (const operand& part : checked.parts) check_operand(part, owner);
}

inline void check_instruction(const instruction& checked, const function& owner) {
  require(checked.guard.kind == form::reg || checked.guard.kind == form::sink, "a guard is a register");
  check_operand(checked.guard, owner);
  const auto& operands = checked.operands;
  for (const operand& each : operands) check_operand(each, owner);
  if (checked.opcode == "call")
    require(operands.size() == 3 && operands[0].kind == form::list && operands[2].kind == form::list,
            "a call has results, a callee and arguments");
}

inline void check_function(const function& checked, const module& owner) {
  std::ranges::for_each(checked.variables, check_variable);
  const auto exists = [&](std::uint32_t index) { return index < checked.variables.size(); };
  require(std::ranges::all_of(checked.parameters, exists), "parameters exist");
  require(std::ranges::all_of(checked.results, exists), "results exist");
  for (const instruction& each : checked.body) {
    require(each.position < owner.positions.size(), "a position exists");
    check_instruction(each, checked);
  }
}

inline void check_module(const module& checked) {
  std::ranges::for_each(checked.variables, check_variable);
  for (const function& each : checked.functions) check_function(each, checked);
  require(!checked.positions.empty(), "there is a blank position");
  for (std::size_t index = 0; index < checked.positions.size(); ++index) {
    const position& place = checked.positions[index];
    require(place.file < checked.files.size(), "a file exists");
    require(place.inlined_at == no_position || place.inlined_at < index, "an inlining chain ends");
  }
}

// These two say whether the input was accepted, and throw if the outcome was anything but a sound result or a
// refusal.

inline bool try_ptx(std::string_view text) {
  try {
    check_module(parse(text));
    return true;
  } catch (const damaged_input& refusal) {
    require(std::string_view(refusal.what()).starts_with("PTX line "), "a refusal names its line");
    return false;
  }
}

inline bool try_fat_binary(std::string_view data) {
  const auto container = std::as_bytes(std::span(data));
  try {
    for (const fat_entry& entry : entries_of(container)) {
      require(entry.payload.data() >= container.data() &&
                  entry.payload.data() + entry.payload.size() <= container.data() + container.size(),
              "a payload is inside its container");
      require(unpack(entry).size() <= entry.unpacked_bytes, "an entry is no larger than it says");
    }
    return true;
  } catch (const damaged_input&) {
    return false;
  }
}

// Tries the same thousand copies every time, each with up to three bytes replaced by others of the input.
inline int count_refused_mutations(const std::string& input, bool (*attempt)(std::string_view)) {
  std::mt19937 random(input.size());
  int refused = 0;
  for (int copy = 0; copy < 1000; ++copy) {
    std::string mutated = input;
    for (int change = 0; change <= copy % 3; ++change)
      mutated[random() % input.size()] = input[random() % input.size()];
    refused += attempt(mutated) ? 0 : 1;
  }
  return refused;
}

}  // namespace muster::check::ptx::harness
