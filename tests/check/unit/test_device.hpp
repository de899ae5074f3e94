#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "check/detectors/checker.hpp"
#include "check/machine/lanes.hpp"
#include "check/ptx/parser.hpp"

namespace muster::check {

struct kernel_run {
  progress end = progress::running;
  std::vector<std::uint32_t> words;
  std::set<rule> broken;
  std::size_t refusals = 0;
};

struct kernel_shape {
  std::uint32_t blocks = 1;
  std::uint32_t threads = warp_size;
  std::size_t words = 0;
  std::uint64_t schedule = 0;
};

// Runs the body of a kernel on zeroed words, whose address is in %words. It has %thread, %block, the
// registers %r0 to %r7, %p and %address, and 256 shared words.
inline kernel_run run_kernel(const std::string& body, const kernel_shape& shape,
                             const std::string& functions = "") {
  std::vector<ptx::module> modules;
  modules.push_back(ptx::parse(".version 9.0\n.target sm_90\n.address_size 64\n" + functions + R"(
.entry test(.param .u64 given) {
.shared .align 4 .b8 shared[1024];
.reg .b64 %words, %address;
.reg .b32 %thread, %block, %r<8>;
.reg .pred %p;
ld.param.u64 %words, [given];
mov.u32 %thread, %tid.x;
mov.u32 %block, %ctaid.x;
)" + body + "\nret;\n}\n"));

  settings chosen;
  chosen.journal_path = testing::TempDir() + "journal-" + std::to_string(getpid());
  chosen.schedule = shape.schedule;
  kernel_run run;
  {
    journal log{chosen.journal_path};
    checker gpu{chosen, log};
    library code{gpu.global_memory(), std::move(modules)};
    const allocation& words = gpu.global_memory().allocate(memory_kind::pinned, shape.words * 4, "the test");
    launch config;
    config.entry = code.find_kernel("test");
    config.grid[0] = shape.blocks;
    config.block[0] = shape.threads;
    config.most_resident_blocks = 8;
    config.parameters.resize(sizeof words.address);
    std::memcpy(config.parameters.data(), &words.address, sizeof words.address);
    work place;
    place.step = 1;

    const auto running = gpu.start(place, config);
    while (run.end == progress::running) run.end = running->advance();
    if (run.end == progress::stalled) running->report_deadlock();
    const auto* first = reinterpret_cast<const std::uint32_t*>(words.contents.bytes());
    run.words.assign(first, first + shape.words);
  }
  const journal_contents written = read_journal(chosen.journal_path);
  std::filesystem::remove(chosen.journal_path);
  for (const finding& found : written.findings) run.broken.insert(found.broken);
  run.refusals = written.not_checked.size();
  return run;
}

}  // namespace muster::check
