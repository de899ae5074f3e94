// A stand-in for libcuda.so.1. Every way to a real GPU leads through the driver, so this is where the static
// runtime, cuBLAS and their like are caught: when they are used, in whatever process, and not for being
// linked.

#include <execinfo.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include "check/command/refusals.hpp"
#include "check/report/frames.hpp"
#include "check/report/journal.hpp"
#include "check/report/outcome.hpp"
#include "check/report/settings.hpp"

namespace muster::check {
namespace {

constexpr int no_device = 100;  // CUDA_ERROR_NO_DEVICE
constexpr int most_frames = 64;

// A program may ask whether there is a driver, and do without.
bool only_asks(std::string_view call) {
  constexpr std::array questions{"cuInit",           "cuDriverGet",     "cuDeviceGet",
                                 "cuDeviceTotalMem", "cuDeviceCompute", "cuCtxGet"};
  return std::ranges::any_of(questions, [&](const char* start) { return call.starts_with(start); });
}

// These are how NVIDIA's own libraries get at the driver.
bool opens_driver(std::string_view call) {
  return call.starts_with("cuGetProcAddress") || call == "cuGetExportTable";
}

struct judgement {
  event reason;
  bool is_final = true;
};

judgement judge(std::string_view call, std::vector<frame> callers) {
  // From the outside in, to name the library that the program called and not one that this one relies on.
  for (auto caller = callers.rbegin(); caller != callers.rend(); ++caller) {
    if (const std::optional<std::string> reason = refusal_of_library(caller->object)) {
      return {{*reason, {caller.base(), callers.end()}}};
    }
  }
  const std::string caller = callers.empty() ? "The program" : callers.front().object;
  // NVIDIA's OpenCL and graphics drivers look for CUDA whether or not the program will use them.
  const bool is_other_driver = caller.find("/libnvidia-") != std::string::npos;
  if (opens_driver(call) && !is_other_driver) return {{refusal_of_own_runtime(caller), {}}};
  return {{refusal_of_driver_call(call), callers}, !is_other_driver && !only_asks(call)};
}

int refuse(std::string_view call) noexcept try {
  const std::optional<settings> chosen = settings_from_environment();
  if (!chosen) return no_device;
  std::array<void*, most_frames> addresses{};
  const std::vector<frame> callers =
      host_frames(std::span{addresses}.first(backtrace(addresses.data(), most_frames)));
  const judgement judged = judge(call, callers);
  if (!judged.is_final) {
    static std::atomic_flag recorded;
    if (!recorded.test_and_set()) journal{chosen->journal_path}.denied(judged.reason);
    return no_device;
  }
  // Whatever the program did next would rest on work that never happened, and could be reported as a fault.
  journal{chosen->journal_path}.not_checked(judged.reason);
  static_cast<void>(std::fflush(stdout));
  std::_Exit(static_cast<int>(exit_status::not_checked));
} catch (const std::exception&) {
  return no_device;
}

// Programs print these texts without looking at the result.
int describe_error(const char** text, const char* description) {
  if (text != nullptr) *text = description;
  return 0;
}

}  // namespace
}  // namespace muster::check

// The arguments are never looked at, so one signature does for all.
#define MUSTER_REFUSE(name) \
  extern "C" [[gnu::visibility("default")]] int name() { return muster::check::refuse(#name); }

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's.
#include "driver_calls.inc"
MUSTER_REFUSE(nvrtcCreateProgram)

extern "C" [[gnu::visibility("default")]] int cuGetErrorName(int /*error*/, const char** text) {
  return muster::check::describe_error(text, "CUDA_ERROR_NO_DEVICE");
}

extern "C" [[gnu::visibility("default")]] int cuGetErrorString(int /*error*/, const char** text) {
  return muster::check::describe_error(text, "muster-check has no device for the driver API");
}
// NOLINTEND(readability-identifier-naming)
