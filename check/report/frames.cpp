#include "check/report/frames.hpp"

#include <cxxabi.h>
#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>

namespace muster::check {
namespace {

namespace fs = std::filesystem;

// These hold wherever the program was built. None is just "cuda/include", which many projects have.
bool has_toolkit_path(std::string_view path) {
  constexpr std::array marks{"/include/cccl/",     "/include/cub/",    "/include/thrust/",
                             "/include/cuda/std/", "/include/cuda/__", "/libcudacxx/include/",
                             "/cub/cub/",          "/thrust/thrust/",  "/include/crt/",
                             "/include/c++/",      "/lib/gcc/",        "-linux-gnu/bits/",
                             ".cudafe1.stub.c"};
  const auto has = [&](std::string_view mark) { return path.find(mark) != std::string_view::npos; };
  const bool usual_place = path.starts_with("/usr/local/cuda") || path.starts_with("/opt/cuda/");
  return std::ranges::any_of(marks, has) || (usual_place && has("/include/")) ||
         (has("/targets/") && has("-linux/include/"));
}

// Finds a toolkit that is installed anywhere on this machine.
bool lies_among_toolkit_headers(std::string_view path) {
  constexpr std::string_view include = "/include/";
  const std::size_t at = path.rfind(include);
  if (at == std::string_view::npos) return false;

  // Never destroyed, as reports are also made while the process exits.
  static auto& answers = *new std::map<std::string, bool>;
  static std::mutex guard;
  const std::scoped_lock lock{guard};
  const auto [answer, is_new] = answers.try_emplace(std::string{path.substr(0, at + include.size())});
  std::error_code ignored;
  if (is_new) answer->second = fs::exists(answer->first + "cuda_runtime_api.h", ignored);
  return answer->second;
}

bool has_toolkit_namespace(std::string_view function) {
  std::string name = bare_name(function);
  // nvcc wraps functions of internal linkage in a namespace of its own.
  if (name.starts_with("_INTERNAL_")) name.erase(0, name.find("::") + 2);
  constexpr std::array prefixes{"cub::",    "thrust::",    "cuda::",         "cooperative_groups::",
                                "nvcuda::", "std::",       "__nv_",          "__cuda",
                                "__gnu_",   "__internal_", "__device_stub_", "__wrapper__device_stub_"};
  return std::ranges::any_of(prefixes, [&](const char* prefix) { return name.starts_with(prefix); });
}

// These have lines too, where their debug information is installed.
bool is_system_library(std::string_view object) {
  const std::string_view name = object.substr(object.rfind('/') + 1);
  constexpr std::array prefixes{"libc.so", "libstdc++.so", "libasan.so", "ld-linux"};
  return std::ranges::any_of(prefixes, [&](const char* prefix) { return name.starts_with(prefix); });
}

const link_map* object_at(const void* address) {
  Dl_info symbol;
  void* object = nullptr;
  return dladdr1(address, &symbol, &object, RTLD_DL_LINKMAP) != 0 ? static_cast<link_map*>(object) : nullptr;
}

bool is_main_program(const link_map& object) { return *object.l_name == '\0'; }

}  // namespace

std::string demangle(const std::string& name) {
  // Otherwise a variable called `i` would be taken for the type int.
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(void*)> plain{
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free};
  return plain ? plain.get() : name;
}

std::string bare_name(std::string_view function) {
  std::string name;
  int depth = 0;
  for (std::size_t at = 0; at < function.size(); ++at) {
    const char next = function[at];
    if (depth == 0 && name.ends_with("operator") &&
        std::string_view{"(<>-"}.find(next) != std::string::npos) {
      // These brackets are the name.
      const std::size_t end = std::min(function.find_first_of("( ", at + 1), function.size());
      name += function.substr(at, next == '(' ? 2 : end - at);
      break;
    }
    if (next == '<' || next == '(') {
      ++depth;
    } else if (next == '>' || next == ')') {
      depth = std::max(depth - 1, 0);
    } else if (depth == 0 && next == ' ' && !name.ends_with("operator")) {
      if (function.substr(at) == " const") break;
      name.clear();  // that was the return type
    } else if (depth == 0 && (next != ':' || !(name.empty() || name.ends_with("::")))) {
      name += next;  // but not the colons after "(anonymous namespace)"
    }
  }
  return name;
}

bool is_toolkit_file(std::string_view path) {
  return has_toolkit_path(path) || lies_among_toolkit_headers(path);
}

bool is_toolkit(const frame& place) {
  if (is_system_library(place.object)) return true;
  return place.file.empty() ? has_toolkit_namespace(place.function) : is_toolkit_file(place.file);
}

const frame& user_frame(const event& happened) {
  static const frame nowhere;
  const auto rank = [](const frame& place) { return std::pair{is_toolkit(place), place.line == 0}; };
  return happened.frames.empty() ? nowhere : *std::ranges::min_element(happened.frames, {}, rank);
}

std::vector<frame> host_frames(std::span<void* const> return_addresses) {
  const link_map* const own = object_at(reinterpret_cast<const void*>(&object_at));
  std::vector<frame> frames;
  for (void* const address : return_addresses) {
    const link_map* const object = object_at(address);
    if (object == nullptr || (object == own && !is_main_program(*own))) continue;
    std::error_code ignored;
    frame& place = frames.emplace_back();
    place.object = fs::canonical(is_main_program(*object) ? "/proc/self/exe" : object->l_name, ignored);
    // The byte before a return address is part of the call, and so has the call's line.
    place.offset = reinterpret_cast<std::uintptr_t>(address) - object->l_addr - 1;
  }
  return frames;
}

}  // namespace muster::check
