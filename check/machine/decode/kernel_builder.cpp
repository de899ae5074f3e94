#include "check/machine/decode/kernel_builder.hpp"

#include <utility>

#include "check/machine/addresses.hpp"

namespace muster::check {
namespace {

constexpr std::uint64_t reserved_shared_bytes = 1024;

}  // namespace

kernel_builder::kernel_builder(const library& linked, kernel& made) : linked_(linked), made_(made) {
  constant(row{});  // zero_slot
  made_.code->shared_arrays.emplace_back();
}

slot kernel_builder::constant(const row& values) {
  const auto [entry, is_new] = constants_.try_emplace(values, ~static_cast<slot>(constants_.size()));
  if (is_new) made_.code->constants.push_back(values);
  return entry->second;
}

std::uint64_t kernel_builder::shared_address(const ptx::variable& variable) {
  if (!variable.is_extern)
    return add_shared_array(&variable, {.name = variable.name, .bytes = variable.bytes}, variable.alignment);
  std::string& name = made_.code->shared_arrays[kernel_code::dynamic_array].name;
  if (name.empty()) name = variable.name;
  return start_of_plot(kernel_code::dynamic_array);
}

std::uint64_t kernel_builder::reserved_shared_address() {
  return add_shared_array(this, {.name = "reserved", .bytes = reserved_shared_bytes, .is_reserved = true}, 1);
}

std::uint64_t kernel_builder::add_shared_array(const void* key, shared_array array, std::uint32_t alignment) {
  std::vector<shared_array>& arrays = made_.code->shared_arrays;
  if (const auto known = plots_.find(key); known != plots_.end()) return start_of_plot(known->second);
  if (arrays.size() == most_plots) throw refusal{"more than 4,095 shared variables in one kernel"};
  if (!array.is_reserved)
    made_.static_shared_bytes = round_up(made_.static_shared_bytes, alignment) + array.bytes;
  constexpr std::uint64_t widest_access = 16;
  std::uint64_t& end = arrays[kernel_code::dynamic_array].offset;
  array.offset = end;
  end = round_up(end + array.bytes, widest_access);
  plots_[key] = arrays.size();
  arrays.push_back(std::move(array));
  return start_of_plot(arrays.size() - 1);
}

function_code& kernel_builder::function(const library::symbol& target) {
  function_code*& known = made_.code->by_address[library::address_of(target)];
  if (known == nullptr) {
    known = &made_.code->functions.emplace_back();
    known->module = target.module;
    known->source = target.function;
  }
  return *known;
}

void kernel_builder::include_address_taken_functions() {
  if (std::exchange(has_indirect_calls_, true)) return;
  for (const library::symbol* target : linked_.address_taken_functions()) function(*target);
}

}  // namespace muster::check
