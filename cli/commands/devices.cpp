#include <fmt/core.h>
#include <unistd.h>

#include "commands/commands.hpp"
#include "common_flags.hpp"
#include "console.hpp"
#include "device.hpp"
#include "errors.hpp"

namespace muster::cli {
namespace {

int list_devices(const table_options& options) {
  table_file file{options, {"device", "name", "processors", "memory_bytes", "compute_capability"}};
  table rows{file};
  const auto host_bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  rows.row(rows.encode("cpu"), rows.encode("CPU"), cpu_context{}.threads(), host_bytes, std::nullopt);

  const std::vector<cuda_device> gpus = cuda_devices();
  for (const cuda_device& gpu : gpus) {
    constexpr int minor_versions = 10;
    const std::string capability = fmt::format("{}.{}", gpu.compute_capability / minor_versions,
                                               gpu.compute_capability % minor_versions);
    rows.row(rows.encode(fmt::format("cuda:{}", gpu.index)), rows.encode(gpu.name), gpu.multiprocessors,
             std::uint64_t{gpu.memory_bytes}, rows.encode(capability));
  }
  rows.flush();
  file.commit();
  if (gpus.empty()) say(why_no_gpu());
  return exit_done;
}

}  // namespace

action define_devices(flag_set& flags) {
  const auto options = std::make_shared<table_options>();
  add_table_flags(flags, *options);
  flags.set_footer(
      "Prints device,name,processors,memory_bytes,compute_capability. --device takes the first column.");
  return [options] { return list_devices(*options); };
}

}  // namespace muster::cli
