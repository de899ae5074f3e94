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

frame frame_at(const function_code& code, const ptx::position& source) {
  frame made;
  made.function = demangle(source.function.empty() ? code.source->name : source.function);
  made.file = code.module->files[source.file];
  made.line = source.line;
  made.column = source.column;
  return made;
}

// With -G, code that must be inlined doesn't name its caller, which is the last of the user's lines before
// it.
void add_unnamed_caller(const function_code& code, std::size_t instruction, std::vector<frame>& frames) {
  const std::vector<ptx::instruction>& body = code.source->body;
  std::uint32_t toolkit_file = 0;
  for (std::size_t index = std::min(instruction, body.size()); index-- > 0;) {
    const ptx::position& source = code.module->positions[body[index].position];
    if (source.line == 0 || source.file == toolkit_file) continue;
    if (!is_toolkit_file(code.module->files[source.file])) {
      frames.push_back(frame_at(code, source));
      return;
    }
    toolkit_file = source.file;
  }
}

void add_frames(const site& here, std::vector<frame>& frames) {
  const function_code& code = *here.path->function;
  const std::vector<ptx::position>& positions = code.module->positions;
  const std::uint32_t instruction = here.step().instruction;
  std::uint32_t position = position_of(code, instruction);
  if (position == ptx::no_position)
    frames.emplace_back(frame_at(code, positions[position])).offset = instruction;
  for (; position != ptx::no_position; position = positions[position].inlined_at)
    frames.push_back(frame_at(code, positions[position]));
  if (code.module->is_debug && is_toolkit_file(frames.back().file))
    add_unnamed_caller(code, instruction, frames);
}

bool names(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

bool is_group_algorithm(const frame& place) {
  return names(place.file, "/cooperative_groups/details/") && !names(place.file, "async");
}

bool is_algorithm(const frame& place) {
  if (!place.file.empty()) return names(place.file, "/cub/") || names(place.file, "/thrust/");
  const std::string name = bare_name(place.function);
  return names(name, "cub::") || names(name, "thrust::");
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
                       .is_in_group_algorithm = std::any_of(frames.begin(), users_first, is_group_algorithm),
                       .is_in_algorithm = std::any_of(frames.begin(), users_first, is_algorithm)};
}

}  // namespace muster::check
