// Several operations as one captured graph, and many small frames as one batch.

#include <algorithm>

#include "frame_operations.hpp"
#include "gpu.cuh"
#include "lines.hpp"
#include "muster/adapters/opencv.hpp"

namespace muster::bench {
namespace {

constexpr int best_corners = 1000;
constexpr int best_lines = 100;
constexpr target graph_goal{.time = 170};

// The histogram, FAST's best 1,000, Canny and the best 100 lines of one frame.
class pipeline {
 public:
  pipeline(cuda_context& gpu, const cv::Mat& frame)
      : frame_(upload(gpu, view_of<const std::uint8_t>(frame))),
        counts_(gpu, 256),
        corners_(gpu, static_cast<std::int64_t>(frame.total() / 32)),
        strongest_(gpu, best_corners),
        edges_(gpu, frame_.extent()),
        lines_(gpu, best_lines) {}

  void count_and_find_corners(cuda_context& gpu) const {
    histogram(gpu, frame_, counts_);
    fast(gpu, frame_, corners_, {.threshold = fast_threshold});
    keep_strongest(gpu, corners_, strongest_, {.count = best_corners});
  }

  void find_lines(cuda_context& gpu) const {
    canny(gpu, frame_, edges_, {.low = 50, .high = 150});
    hough_lines(gpu, edges_, lines_, {.count = best_lines});
  }

  // The replay must fill outputs that were empty with what OpenCV finds.
  void check_replay(cuda_context& gpu, const work_function& replay, const cv::Mat& frame) const {
    clear(gpu, counts_);
    clear(gpu, strongest_.view());
    clear(gpu, lines_.view());
    replay();
    std::vector<keypoint> corners = opencv_corners(frame);
    std::ranges::stable_sort(corners, std::ranges::greater{}, &keypoint::score);
    corners.resize(best_corners);
    std::vector<line> lines = opencv_lines(edges_of(frame), {});
    lines.resize(best_lines);
    require(counts_.fetch_sync(gpu).counts == opencv_histogram(frame) &&
                strongest_.fetch_sync(gpu) == corners && lines_.fetch_sync(gpu) == lines,
            "the pipeline");
  }

 private:
  image<std::uint8_t> frame_;
  bin_counts counts_;
  list<keypoint> corners_;
  list<keypoint> strongest_;
  image<std::uint8_t> edges_;
  list<line> lines_;
};

// Returns a function that replays what `enqueue` does.
work_function captured(cuda_context& gpu, const work_function& enqueue) {
  enqueue();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  check(cudaStreamBeginCapture(gpu.stream(), cudaStreamCaptureModeThreadLocal));
  enqueue();
  check(cudaStreamEndCapture(gpu.stream(), &graph));
  check(cudaGraphInstantiate(&executable, graph));
  check(cudaGraphDestroy(graph));
  return [&gpu, owner = std::shared_ptr<CUgraphExec_st>{executable, cudaGraphExecDestroy}] {
    check(cudaGraphLaunch(owner.get(), gpu.stream()));
  };
}

void order_after(cuda_context& earlier, cuda_context& later) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  check(cudaEventRecord(event, earlier.stream()));
  check(cudaStreamWaitEvent(later.stream(), event));
  check(cudaEventDestroy(event));
}

void bench_graphs(report& results, cuda_context& gpu, const std::string& content, frame_size size,
                  target goal = {}) {
  const cv::Mat frame = make_frame(content, size);
  const pipeline steps{gpu, frame};
  const auto add_row = [&](const char* form, const work_function& run, target row_goal) {
    steps.check_replay(gpu, run, frame);
    results.add(content + " " + size.name + form, call_time(gpu, run), {}, row_goal);
  };
  const auto in_turn = [&] {
    steps.count_and_find_corners(gpu);
    steps.find_lines(gpu);
  };
  cuda_context beside{gpu.device(), cudaStreamPerThread};
  const auto side_by_side = [&] {
    order_after(gpu, beside);
    steps.find_lines(gpu);
    steps.count_and_find_corners(beside);
    order_after(beside, gpu);
  };
  add_row(", as calls", in_turn, {});
  add_row(", one graph", captured(gpu, in_turn), goal);
  add_row(", one graph of two branches", captured(gpu, side_by_side), goal);
}

void bench_batch(report& results, cuda_context& gpu, const std::string& name) {
  const frame_operation& operation = frame_operation_named(name);
  const frame_shape batch{vga, 256};
  const frame_shape single{ultra_hd};
  const double at_same_rate =
      kernel_time(gpu, operation.checked(gpu, single).run) * batch.pixels() / single.pixels();
  results.add(name, kernel_time(gpu, operation.checked(gpu, batch).run),
              peer{"as many pixels at 4K's rate", at_same_rate}, {.speedup = 0.8});
}

}  // namespace

void bench_pipelines(report& results, cuda_context& gpu) {
  if (results.begin("pipelines", "Histogram, FAST's best 1,000, Canny and the best 100 lines, call time")) {
    bench_graphs(results, gpu, "camera", ultra_hd, graph_goal);
    bench_graphs(results, gpu, "rocket", ultra_hd);
    bench_graphs(results, gpu, "camera", full_hd);
  }
  if (results.begin("pipelines", "A batch of 256 frames of 640×480, kernel time")) {
    for (const char* name : {"FAST", "Canny"}) bench_batch(results, gpu, name);
  }
}

}  // namespace muster::bench
