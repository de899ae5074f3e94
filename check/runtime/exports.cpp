#include "check/runtime/exports.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "check/runtime/call.hpp"

namespace muster::check::runtime {
namespace {

struct family {
  std::array<std::string_view, 6> name_parts;
  const char* name;
  const char* advice;
};

constexpr std::array families{
    family{{"DriverEntryPoint", "ExportTable", "ProcAddress", "FuncBySymbol", "cudaLibrary"},
           "the driver API",
           "Launch kernels through the runtime API, and leave out libraries such as cuBLAS that use the "
           "driver."},
    family{{"Graphics", "cudaGL", "EGL", "VDPAU", "External", "NvSci"},
           "graphics interoperability",
           "Check the kernels on memory from cudaMalloc instead."},
    family{{"Ipc", "ShareableHandle", "ExportPointer", "ImportPointer"},
           "sharing between processes",
           "Check the kernels in one process."},
    family{{"Cluster"}, "thread block clusters", "Check a version of the kernel that has none."},
    family{{"Mipmapped"}, "mipmapped textures", "Use a plain array."},
};

}  // namespace

void refuse_call(const char* name) {
  const auto is_in_name = [&](std::string_view part) {
    return !part.empty() && std::string_view{name}.find(part) != std::string_view::npos;
  };
  for (const family& each : families)
    if (std::ranges::any_of(each.name_parts, is_in_name))
      refuse(fmt::format("The program calls {}, and muster-check doesn't support {}. {}", name, each.name,
                         each.advice));
  refuse(fmt::format(
      "The program calls {}, which muster-check doesn't support. Leave that call out to check it.", name));
}

}  // namespace muster::check::runtime
