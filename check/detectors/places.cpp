#include "check/detectors/places.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "check/report/frames.hpp"

namespace muster::check {
namespace {

// The optimiser gives line 0 to an instruction that it has merged from several, and the nearest line is then
// the best guess.
std::uint32_t position_of(const function_code& code, std::uint32_t instruction) {
  const std::vector<ptx::instruction>& body = code.source->body;
  if (body.empty()) return ptx::no_position;
  const std::size_t own = std::min<std::size_t>(instruction, body.size() - 1);
  if (body[own].position == ptx::no_position) return ptx::no_position;
  for (std::size_t index = own + 1; index-- > 0;)
    if (code.module->positions[body[index].position].line != 0) return body[index].position;
  return body[own].position;
}

void add_frames(const site& here, std::vector<frame>& frames) {
  const function_code& code = *here.path->function;
  std::uint32_t position = position_of(code, here.step().instruction);
  do {
    const ptx::position& source = code.module->positions[position];
    frame& made = frames.emplace_back();
    made.function = demangle(source.function.empty() ? code.source->name : source.function);
    if (position == ptx::no_position) {
      made.offset = here.step().instruction;
      return;
    }
    made.file = code.module->files[source.file];
    made.line = source.line;
    made.column = source.column;
    position = source.inlined_at;
  } while (position != ptx::no_position);
}

bool is_algorithm(const frame& place) {
  const std::string name = bare_name(place.function);
  return is_toolkit(place) &&
         (name.find("cub::") != std::string::npos || name.find("thrust::") != std::string::npos);
}

}  // namespace

std::vector<frame> places::frames_of(site_id id) const {
  std::vector<frame> frames;
  for (site here = site_of(id); here.path != nullptr; here = here.caller()) add_frames(here, frames);
  return frames;
}

const place& places::learn(site_id id) {
  const std::vector<frame> frames = frames_of(id);
  std::string key;
  for (const frame& each : frames)
    key += fmt::format("{}:{}:{}:{}\n", each.file.empty() ? each.function : each.file, each.line, each.column,
                       each.offset);
  const auto users_first = std::ranges::find_if_not(frames, is_toolkit);
  if (id >= known_.size()) known_.resize(id + 1);
  return known_[id] = {.number = numbers_.try_emplace(key, numbers_.size() + 1).first->second,
                       .is_toolkit = users_first != frames.begin(),
                       .is_in_algorithm = std::any_of(frames.begin(), users_first, is_algorithm)};
}

}  // namespace muster::check
