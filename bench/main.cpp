#include <CLI/CLI.hpp>
#include <exception>
#include <iostream>

#include "muster/context.hpp"
#include "report.hpp"

int main(int argc, char** argv) try {
  CLI::App app{"Checks and times muster beside its peers, and prints Markdown tables."};
  std::vector<std::string> sections;
  app.add_option("section", sections, "What to measure; everything by default")
      ->check(CLI::IsMember({"pipelines",
                             "shapes",
                             "growth",
                             "histogram-frames",
                             "histogram-large",
                             "histogram-wide",
                             "indices",
                             "values",
                             "points",
                             "append",
                             "rows",
                             "fast",
                             "corners",
                             "keypoint-lists",
                             "contrast",
                             "edges",
                             "lines",
                             "segments",
                             "circles",
                             "shadows",
                             "cpu",
                             "cpu-rows",
                             "cpu-corners",
                             "cpu-keypoint-lists",
                             "cpu-contrast",
                             "cpu-edges",
                             "cpu-lines",
                             "cpu-segments",
                             "cpu-circles",
                             "cpu-shadows",
                             "cpu-growth"}));
  bool profile = false;
  app.add_flag("--profile", profile, "Time nothing, and run each operation once for a profiler");
  CLI11_PARSE(app, argc, argv);
  if (profile) {
    if constexpr (MUSTER_HAS_CUDA == 0)
      throw std::runtime_error{"--profile needs a build with CUDA"};
    else
      muster::bench::profile_calls();
    return 0;
  }

  muster::bench::report results{sections};
  if (muster::cuda_devices().empty()) {
    std::cout << "GPU sections skipped: there is no GPU, or this build has no CUDA.\n";
  } else if constexpr (MUSTER_HAS_CUDA != 0) {
    std::cout << "GPU: " << muster::cuda_devices().front().name << '\n' << std::flush;
    muster::bench::bench_gpu(results);
  }
  muster::bench::bench_cpu(results);
  results.finish();
  return 0;
} catch (const std::exception& failure) {
  std::cerr << "muster-bench: " << failure.what() << '\n';
  return 1;
}
