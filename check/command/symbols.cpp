#include "check/command/symbols.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <sstream>

#include "check/report/frames.hpp"

namespace muster::check {
namespace {

std::vector<event*> events_of(journal_contents& run) {
  std::vector<event*> all;
  const auto add = [&](std::vector<event>& events) {
    for (event& happened : events) all.push_back(&happened);
  };
  for (finding& found : run.findings) {
    add(found.events);
    add(found.notes);
  }
  add(run.not_checked);
  add(run.denials);
  add(run.failures);
  return all;
}

bool is_host_frame(const frame& place) { return !place.object.empty(); }

// addr2line gives "FILE:LINE (discriminator N)", with question marks for what it doesn't know.
frame described(frame place, const std::string& function, const std::string& location) {
  if (function != "??") place.function = function;
  const std::size_t colon = location.rfind(':');
  if (colon == std::string::npos) return place;
  std::from_chars(&location[colon + 1], std::to_address(location.end()), place.line);
  if (place.line != 0) place.file = location.substr(0, colon);
  return place;
}

bool is_launch_stub(const frame& place) {
  return place.file.ends_with(".cudafe1.stub.c") ||
         place.function.find("__device_stub_") != std::string::npos;
}

// nvcc gives each kernel a host function of the same name and line, which calls the stub.
bool is_launcher_for(const frame& stub, const frame& caller) {
  const std::string stub_name = bare_name(stub.function);
  std::string name = bare_name(caller.function);
  name.erase(0, name.rfind(':') + 1);
  return is_launch_stub(stub) && name != "main" &&
         (stub_name.ends_with("_stub_" + name) || stub_name.ends_with("_stub__" + name) ||
          stub_name.find(std::to_string(name.size()) + name) != std::string::npos);
}

void drop_launch_stubs(std::vector<frame>& frames) {
  auto launch = std::ranges::find_if(frames.rbegin(), frames.rend(), is_launch_stub).base();
  if (launch == frames.begin() || launch == frames.end()) return;
  const auto is_its_stub = [&](const frame& stub) { return is_launcher_for(stub, *launch); };
  // addr2line gives an inlined function that has no mangled name the name of the one that it is in.
  const auto next = std::next(launch);
  const bool is_misnamed =
      next != frames.end() && next->offset == launch->offset && next->function == launch->function;
  if (is_misnamed || std::any_of(frames.begin(), launch, is_its_stub)) ++launch;
  frames.erase(std::find_if(frames.begin(), launch, is_host_frame), launch);
}

// With DWARF 5, binutils 2.40 may name nvcc's "tmpxft_N_N-N_STEM.cudafe1.cpp" in place of the source that it
// was made from. Another frame usually has that source's path.
void recover_source(frame& place, const std::vector<event*>& events) {
  constexpr std::string_view generated = ".cudafe1.cpp";
  if (!place.file.ends_with(generated)) return;
  const std::string made_from = place.file.substr(0, place.file.size() - generated.size());
  const auto is_source = [&](const frame& other) {
    return !other.file.empty() &&
           made_from.ends_with('_' + std::filesystem::path{other.file}.stem().string());
  };
  for (const event* happened : events) {
    const auto source = std::ranges::find_if(happened->frames, is_source);
    if (source == happened->frames.end()) continue;
    place.file = source->file;
    return;
  }
}

void drop_plumbing(std::vector<frame>& frames) {
  const auto main = std::ranges::find(frames.rbegin(), frames.rend(), "main", &frame::function);
  if (main != frames.rend() && is_host_frame(*main)) frames.erase(main.base(), frames.end());
  drop_launch_stubs(frames);
  // Where some of the user's code has lines, what has none is a library's.
  const bool has_lines = std::ranges::any_of(frames, [](const frame& place) {
    return is_host_frame(place) && place.line != 0 && !is_toolkit(place);
  });
  std::erase_if(frames, [&](const frame& place) {
    return is_host_frame(place) && place.line == 0 && (has_lines || place.function.empty());
  });
}

}  // namespace

void symbol_table::resolve(journal_contents& run) {
  const std::vector<event*> events = events_of(run);
  std::map<std::string, std::vector<std::uint64_t>> wanted;
  for (const event* happened : events) {
    for (const frame& place : happened->frames) {
      if (is_host_frame(place) && known_.try_emplace({place.object, place.offset}).second) {
        wanted[place.object].push_back(place.offset);
      }
    }
  }
  for (const auto& [object, offsets] : wanted) look_up(object, offsets);
  for (event* happened : events) resolve(*happened);
  for (event* happened : events) {
    for (frame& place : happened->frames) recover_source(place, events);
  }
}

void symbol_table::look_up(const std::string& object, const std::vector<std::uint64_t>& offsets) {
  std::vector<std::string> arguments{"addr2line",  "--addresses", "--functions", "--inlines",
                                     "--demangle", "-e",          object};
  for (const std::uint64_t offset : offsets) arguments.push_back(fmt::format("{:#x}", offset));

  // Each address is echoed, and then come two lines for each function that is inlined there.
  std::istringstream answer{shop_.ask(arguments).value_or("")};
  frame place;
  place.object = object;
  for (std::string line, location; std::getline(answer, line);) {
    if (line.starts_with("0x")) {
      std::from_chars(&line[2], std::to_address(line.end()), place.offset, 16);
    } else if (std::getline(answer, location)) {
      known_[{object, place.offset}].push_back(described(place, line, location));
    }
  }
}

void symbol_table::resolve(event& happened) const {
  std::vector<frame> frames;
  for (const frame& place : happened.frames) {
    const std::vector<frame> found =
        is_host_frame(place) ? known_.at({place.object, place.offset}) : std::vector{place};
    frames.insert(frames.end(), found.begin(), found.end());
  }
  for (frame& place : frames) {
    // Dropping "folder/.." would be wrong if the folder is a link.
    const std::filesystem::path file = with_original_paths(place.file, built_);
    const std::filesystem::path tidy = file.lexically_normal();
    std::error_code ignored;
    place.file = std::filesystem::exists(file, ignored) && !std::filesystem::equivalent(file, tidy, ignored)
                     ? file
                     : tidy;
  }
  drop_plumbing(frames);
  happened.frames = std::move(frames);
}

}  // namespace muster::check
