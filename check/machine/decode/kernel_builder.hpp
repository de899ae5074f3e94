#pragma once

#include <map>
#include <string>

#include "check/machine/code.hpp"

namespace muster::check {

// Thrown while decoding an instruction, which then becomes an `unsupported` operation.
struct refusal {
  std::string feature;  // empty if the instruction's spelling says it best
};

// What the functions of one kernel share.
class kernel_builder {
 public:
  kernel_builder(const library& linked, kernel& made);

  [[nodiscard]] const library& linked() const { return linked_; }
  [[nodiscard]] const kernel& made() const { return made_; }

  slot constant(const row& values);
  std::uint64_t shared_address(const ptx::variable& variable);
  std::uint64_t reserved_shared_address();

  // The function is decoded later, if it is new.
  function_code& function(const library::symbol& target);
  void include_address_taken_functions();

 private:
  std::uint64_t add_shared_array(const void* key, shared_array array, std::uint32_t alignment);

  const library& linked_;
  kernel& made_;
  std::map<row, slot> constants_;
  std::map<const void*, std::size_t> plots_;
  bool has_indirect_calls_ = false;
};

}  // namespace muster::check
