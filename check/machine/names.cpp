// From numbers and offsets to what a person would call them.

#include "check/machine/grid.hpp"

namespace muster::check {
namespace {

dimensions coordinates_of(std::uint32_t number, const dimensions& size) {
  return {number % size[0], number / size[0] % size[1], number / size[0] / size[1]};
}

}  // namespace

thread_name name_of(const launch& config, std::uint32_t block, int thread) {
  return {coordinates_of(block, config.grid), coordinates_of(thread, config.block)};
}

memory_label label_of(const allocation& owner, std::uint64_t offset) {
  return {.space = owner.kind == memory_kind::constant ? memory_space::constant : memory_space::global,
          .offset = static_cast<std::int64_t>(offset),
          .size = owner.size(),
          .name = owner.name,
          .maker = owner.maker,
          .is_freed = owner.is_freed,
          .made_at = owner.made_at,
          .freed_at = owner.freed_at};
}

memory_label label_of_shared_array(const launch& config, std::size_t plot, std::int64_t offset) {
  const shared_array& array = config.entry->code->shared_arrays[plot];
  memory_label label;
  label.space = memory_space::shared;
  label.offset = offset;
  label.is_dynamic = plot == kernel_code::dynamic_array;
  label.size = label.is_dynamic ? config.dynamic_shared_bytes : array.bytes;
  label.name = array.name;
  return label;
}

const shared_array& array_at(const kernel_code& code, std::uint64_t offset) {
  std::size_t plot = code.shared_arrays.size() - 1;
  while (plot != kernel_code::dynamic_array &&
         offset - code.shared_arrays[plot].offset >= code.shared_arrays[plot].bytes)
    --plot;
  return code.shared_arrays[plot];
}

memory_label label_in(const launch& config, const allocation* owner, std::uint64_t offset) {
  if (owner != nullptr) return label_of(*owner, offset);
  const shared_array& array = array_at(*config.entry->code, offset);
  return label_of_shared_array(config, &array - config.entry->code->shared_arrays.data(),
                               static_cast<std::int64_t>(offset - array.offset));
}

}  // namespace muster::check
