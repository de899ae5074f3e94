#include "check/detectors/wording.hpp"

#include <fmt/format.h>

#include <span>

#include "check/machine/grid.hpp"
#include "check/report/frames.hpp"

namespace muster::check {
namespace {

std::string index_phrase(const dimensions& index) {
  if (index[1] == 0 && index[2] == 0) return std::to_string(index[0]);
  return fmt::format("({})", fmt::join(std::span{index}.first(index[2] == 0 ? 2 : 3), ","));
}

// Without the function that declares it, or the suffix that the optimiser gives to a piece of it.
std::string variable_name(const std::string& mangled) {
  const std::string name = demangle(mangled.substr(0, mangled.find("_$_")));
  const std::size_t scope = name.rfind(")::");
  return scope == std::string::npos ? name : name.substr(scope + 3);
}

std::string object_phrase(const memory_label& label) {
  const std::string size = counted(label.size, "byte");
  if (label.is_dynamic)
    return fmt::format("dynamic shared array `{}` (the launch gave it {})", variable_name(label.name), size);
  if (label.space == memory_space::parameter) return fmt::format("the kernel's parameters ({})", size);
  if (label.space == memory_space::local) return fmt::format("a function's local arrays ({})", size);
  if (!label.name.empty())
    return fmt::format("{} variable `{}` ({})", space_name(label.space), variable_name(label.name), size);
  return fmt::format("an allocation of {} from {}", size, label.maker);
}

std::string subject_of(const memory_label& label) {
  if (label.space == memory_space::none)
    return fmt::format("address {:#x}, which is in no allocation", static_cast<std::uint64_t>(label.offset));
  if (label.space == memory_space::local && label.is_freed)
    return "local memory of a function that has returned";
  if (label.space == memory_space::shared && label.name.empty())
    return "shared memory that is far from every array";
  if (label.offset < 0)
    return fmt::format("{} before {}", counted(-label.offset, "byte"), object_phrase(label));
  return fmt::format("byte {} of {}", label.offset, object_phrase(label));
}

}  // namespace

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", number, noun, number == 1 ? "" : "s");
}

std::string thread_phrase(const thread_name& name) {
  return fmt::format("thread {} of block {}", index_phrase(name.thread), index_phrase(name.block));
}

std::string threads_phrase(const launch& config, const threads& first, std::uint64_t count) {
  const std::string name = thread_phrase(name_of(config, first.block.number, first.first_thread()));
  return count == 1 ? name : fmt::format("{}, with {},", name, counted(count - 1, "other"));
}

std::string kernel_name(const launch& config) { return demangle(config.entry->source->name); }

std::string_view space_name(memory_space space) {
  switch (space) {
    case memory_space::constant:
      return "constant";
    case memory_space::shared:
      return "shared";
    case memory_space::local:
      return "local";
    case memory_space::parameter:
      return "parameter";
    default:
      return "global";
  }
}

std::string_view verb_for(access_kind kind) {
  if (kind == access_kind::update) return "atomically updates";
  return kind == access_kind::read ? "reads" : "writes";
}

event transfer_event(const work& place, std::string_view action) {
  return {fmt::format("{} in {} {}", place.call, place.stream, action), host_frames(place.issued_at)};
}

void name_memory(finding& found, const memory_label& label) {
  found.subject = subject_of(label);
  if (!label.made_at.empty()) found.notes.push_back({"allocated here", host_frames(label.made_at)});
  if (!label.freed_at.empty()) found.notes.push_back({"freed here", host_frames(label.freed_at)});
}

}  // namespace muster::check
