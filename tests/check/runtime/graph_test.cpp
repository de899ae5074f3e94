#include <array>
#include <atomic>
#include <chrono>
#include <functional>
#include <thread>

#include "support.hpp"

namespace muster::tests {
namespace {

using graph = owned<cudaGraph_t, cudaGraphDestroy>;
using executable = owned<cudaGraphExec_t, cudaGraphExecDestroy>;

class graphs : public testing::Test {
 protected:
  void capture(graph& made, const std::function<void()>& enqueue) const {
    ASSERT_CUDA(cudaStreamBeginCapture(origin_, cudaStreamCaptureModeGlobal));
    enqueue();
    ASSERT_CUDA(cudaStreamEndCapture(origin_, &made.handle));
  }

  // What ending the capture returns.
  cudaError_t end_after(const std::function<void()>& calls,
                        cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal) {
    graph made;
    EXPECT_CUDA(cudaStreamBeginCapture(origin_, mode));
    calls();
    const cudaError_t status = cudaStreamEndCapture(origin_, &made.handle);
    EXPECT_EQ(made.handle != nullptr, status == cudaSuccess);
    cudaGetLastError();
    return status;
  }

  void replay(cudaGraphExec_t ready) const {
    ASSERT_CUDA(cudaGraphLaunch(ready, origin_));
    ASSERT_CUDA(cudaStreamSynchronize(origin_));
  }

  void run(cudaGraph_t made, int times = 1) const {
    executable ready;
    ASSERT_CUDA(cudaGraphInstantiate(&ready.handle, made));
    for (int time = 0; time < times; ++time) replay(ready);
  }

  void order(cudaStream_t earlier, cudaStream_t later) const {
    ASSERT_CUDA(cudaEventRecord(link_, earlier));
    ASSERT_CUDA(cudaStreamWaitEvent(later, link_));
  }

  device_integers values_{{0, 0}};
  int* first_ = values_.data();
  int* second_ = values_.data() + 1;
  stream origin_{cudaStreamDefault};
  stream branch_;
  event link_;
};

TEST_F(graphs, CapturedWorkRunsAtEachLaunchAndNotBefore) {
  graph made;
  capture(made, [&] {
    append_digit(first_, 1, origin_);
    append_digit_early(first_, 2, origin_);
    cudaMemcpyAsync(second_, first_, sizeof(int), cudaMemcpyDeviceToDevice, origin_);
  });
  EXPECT_EQ(values_.read(), (integers{0, 0}));
  std::array<cudaGraphNode_t, 2> from{};
  std::array<cudaGraphNode_t, 2> to{};
  std::array<cudaGraphEdgeData, 2> kinds{};
  std::size_t count = kinds.size();
  ASSERT_CUDA(cudaGraphGetEdges(made, from.data(), to.data(), kinds.data(), &count));
  EXPECT_EQ(kinds[0].type, cudaGraphDependencyTypeProgrammatic);
  EXPECT_EQ(kinds[1].type, cudaGraphDependencyTypeDefault);
  run(made, 2);
  EXPECT_EQ(values_.read(), (integers{1212, 1212}));
}

TEST_F(graphs, EventsForkAndJoinACapture) {
  graph made;
  capture(made, [&] {
    append_digit(second_, 1, origin_);
    order(origin_, branch_);
    append_digit(first_, 2, origin_);
    append_digit(second_, 3, branch_);
    order(branch_, origin_);
    cudaStreamCaptureStatus status{};
    std::size_t dependencies = 0;
    const cudaGraphNode_t* nodes = nullptr;
    ASSERT_CUDA(cudaStreamGetCaptureInfo(origin_, &status, nullptr, nullptr, &nodes, nullptr, &dependencies));
    EXPECT_EQ(status, cudaStreamCaptureStatusActive);
    EXPECT_EQ(dependencies, 2);
    append_digit(second_, 4, origin_);
  });
  run(made, 2);
  EXPECT_EQ(values_.read(), (integers{22, 134134}));
}

TEST_F(graphs, LaunchesOfOneExecutableNeverOverlap) {
  graph made;
  capture(made, [&] { append_digit(first_, 1, origin_); });
  executable ready;
  ASSERT_CUDA(cudaGraphInstantiate(&ready.handle, made));
  ASSERT_CUDA(cudaGraphLaunch(ready, branch_));
  replay(ready);
  EXPECT_EQ(values_.read(), (integers{11, 0}));
}

TEST_F(graphs, ACaptureCanAllocateAndFree) {
  graph made;
  capture(made, [&] {
    int* scratch = nullptr;
    ASSERT_CUDA(cudaMallocAsync(&scratch, sizeof(int), origin_));
    cudaMemcpyAsync(scratch, first_, sizeof(int), cudaMemcpyDefault, origin_);
    append_digit(scratch, 4, origin_);
    cudaMemcpyAsync(first_, scratch, sizeof(int), cudaMemcpyDefault, origin_);
    ASSERT_CUDA(cudaFreeAsync(scratch, origin_));
  });
  run(made, 3);
  EXPECT_EQ(values_.read(), (integers{444, 0}));
}

TEST_F(graphs, AnAllocationMustBeFreedBeforeTheNextLaunch) {
  graph made;
  void* kept = nullptr;
  capture(made, [&] { cudaMallocAsync(&kept, sizeof(int), origin_); });
  executable ready;
  ASSERT_CUDA(cudaGraphInstantiate(&ready.handle, made));
  replay(ready);
  EXPECT_CUDA_ERROR(cudaGraphLaunch(ready, origin_), cudaErrorInvalidValue);
  ASSERT_CUDA(cudaFreeAsync(kept, origin_));
  replay(ready);
  EXPECT_CUDA(cudaFree(kept));
}

TEST_F(graphs, AnUpdateTakesNewArgumentsButNoNewShape) {
  graph old;
  graph same_shape;
  graph longer;
  capture(old, [&] { append_digit(first_, 1, origin_); });
  capture(same_shape, [&] { append_digit(second_, 2, origin_); });
  capture(longer, [&] {
    append_digit(first_, 3, origin_);
    append_digit(first_, 4, origin_);
  });
  executable ready;
  cudaGraphExecUpdateResultInfo result{};
  ASSERT_CUDA(cudaGraphInstantiate(&ready.handle, old));
  EXPECT_CUDA(cudaGraphExecUpdate(ready, same_shape, &result));
  EXPECT_CUDA_ERROR(cudaGraphExecUpdate(ready, longer, &result), cudaErrorGraphExecUpdateFailure);
  EXPECT_EQ(result.result, cudaGraphExecUpdateErrorTopologyChanged);
  replay(ready);
  EXPECT_EQ(values_.read(), (integers{0, 2}));
}

TEST_F(graphs, NodesRunInTheOrderOfTheirEdges) {
  graph child;
  capture(child, [&] { append_digit(first_, 2, origin_); });
  const pinned_integer seen;
  int digit = 1;
  std::array<void*, 2> arguments{static_cast<void*>(&first_), &digit};
  const cudaKernelNodeParams kernel{append_digit_kernel(), 1, 1, 0, arguments.data(), nullptr};
  const cudaMemsetParams fill{first_, 0, 7, sizeof(int), 2, 1};
  const cudaHostNodeParams negate{[](void* value) { *static_cast<int*>(value) *= -1; }, seen.data()};

  graph made;
  std::array<cudaGraphNode_t, 6> nodes{};
  ASSERT_CUDA(cudaGraphCreate(&made.handle, 0));
  ASSERT_CUDA(cudaGraphAddKernelNode(&nodes[1], made, nullptr, 0, &kernel));
  ASSERT_CUDA(cudaGraphAddMemsetNode(nodes.data(), made, nullptr, 0, &fill));
  ASSERT_CUDA(cudaGraphAddDependencies(made, nodes.data(), &nodes[1], nullptr, 1));
  ASSERT_CUDA(cudaGraphAddChildGraphNode(&nodes[2], made, &nodes[1], 1, child));
  ASSERT_CUDA(cudaGraphAddEmptyNode(&nodes[3], made, &nodes[2], 1));
  ASSERT_CUDA(cudaGraphAddMemcpyNode1D(&nodes[4], made, &nodes[3], 1, seen.data(), first_, sizeof(int),
                                       cudaMemcpyDefault));
  ASSERT_CUDA(cudaGraphAddHostNode(&nodes[5], made, &nodes[4], 1, &negate));
  executable ready;
  ASSERT_CUDA(cudaGraphInstantiate(&ready.handle, made));
  replay(ready);
  EXPECT_EQ(*seen.data(), -712);

  digit = 5;
  ASSERT_CUDA(cudaGraphExecKernelNodeSetParams(ready, nodes[1], &kernel));
  digit = 9;
  ASSERT_CUDA(cudaGraphKernelNodeSetParams(nodes[1], &kernel));
  replay(ready);
  EXPECT_EQ(*seen.data(), -752);
  ASSERT_CUDA(cudaGraphNodeSetEnabled(ready, nodes[1], 0));
  replay(ready);
  EXPECT_EQ(*seen.data(), -72);

  graph clone;
  ASSERT_CUDA(cudaGraphClone(&clone.handle, made));
  run(clone);
  EXPECT_EQ(values_.read(), (integers{792, 7}));

  executable circular;
  ASSERT_CUDA(cudaGraphAddDependencies(made, &nodes[5], nodes.data(), nullptr, 1));
  EXPECT_CUDA_ERROR(cudaGraphInstantiate(&circular.handle, made), cudaErrorInvalidValue);
}

TEST_F(graphs, WaitingForACaptureSpoilsIt) {
  const auto spoils = [&](cudaError_t expected, const std::function<cudaError_t()>& call) {
    return end_after([&] {
             EXPECT_EQ(call(), expected);
             EXPECT_EQ(cudaMemsetAsync(first_, 0, 1, origin_), cudaErrorStreamCaptureInvalidated);
           }) == cudaErrorStreamCaptureInvalidated;
  };
  EXPECT_TRUE(spoils(cudaErrorStreamCaptureUnsupported, [&] { return cudaStreamSynchronize(origin_); }));
  EXPECT_TRUE(spoils(cudaErrorStreamCaptureUnsupported, [&] { return cudaStreamQuery(origin_); }));
  EXPECT_TRUE(spoils(cudaErrorStreamCaptureUnsupported, cudaDeviceSynchronize));
  EXPECT_TRUE(spoils(cudaErrorStreamCaptureImplicit, [&] { return cudaMemsetAsync(first_, 0, 1, nullptr); }));
  EXPECT_TRUE(spoils(cudaErrorStreamCaptureUnsupported, [&] { return cudaStreamSynchronize(branch_); }));
  EXPECT_TRUE(spoils(cudaErrorStreamCaptureUnsupported, [] { return cudaFree(nullptr); }));
  EXPECT_TRUE(spoils(cudaErrorCapturedEvent, [&] {
    cudaEventRecord(link_, origin_);
    return cudaEventSynchronize(link_);
  }));
  EXPECT_TRUE(spoils(cudaErrorStreamCaptureIsolation, [&] {
    cudaEventRecord(link_, branch_);
    return cudaStreamWaitEvent(origin_, link_);
  }));
}

TEST_F(graphs, TheCaptureModeSaysWhoMayAllocate) {
  owned<void*, cudaFree> memory;
  const auto allocate = [&] { cudaMalloc(&memory.handle, 4); };
  const auto allocate_elsewhere = [&] { std::thread{allocate}.join(); };
  const auto allocate_relaxed = [&] {
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    cudaThreadExchangeStreamCaptureMode(&mode);
    allocate();
    cudaThreadExchangeStreamCaptureMode(&mode);
  };
  EXPECT_EQ(end_after(allocate), cudaErrorStreamCaptureInvalidated);
  EXPECT_EQ(end_after(allocate_elsewhere), cudaErrorStreamCaptureInvalidated);
  EXPECT_EQ(end_after(allocate, cudaStreamCaptureModeThreadLocal), cudaErrorStreamCaptureInvalidated);
  EXPECT_CUDA(end_after(allocate_elsewhere, cudaStreamCaptureModeThreadLocal));
  EXPECT_CUDA(end_after(allocate, cudaStreamCaptureModeRelaxed));
  EXPECT_CUDA(end_after(allocate_relaxed));
}

TEST_F(graphs, ABranchMustBeJoined) {
  const auto fork = [&] {
    order(origin_, branch_);
    append_digit(first_, 1, branch_);
  };
  EXPECT_EQ(end_after(fork), cudaErrorStreamCaptureUnjoined);
  EXPECT_CUDA_ERROR(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal),
                    cudaErrorStreamCaptureUnsupported);
}

// CUDA runs a user object's destructor on a thread of its own, some time after the last reference goes.
bool becomes_true(const std::atomic<bool>& flag) {
  for (int turn = 0; turn < 2000 && !flag; ++turn) std::this_thread::sleep_for(std::chrono::milliseconds{1});
  return flag;
}

TEST_F(graphs, KeepAUserObjectUntilTheLastCopyIsGone) {
  static std::atomic<bool> destroyed;
  cudaUserObject_t object = nullptr;
  const cudaHostFn_t destroy = [](void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; };
  ASSERT_CUDA(cudaUserObjectCreate(&object, &destroyed, destroy, 1, cudaUserObjectNoDestructorSync));
  {
    executable ready;
    {
      graph made;
      capture(made, [&] { cudaMemsetAsync(first_, 0, sizeof(int), origin_); });
      ASSERT_CUDA(cudaUserObjectRetain(object));
      ASSERT_CUDA(cudaGraphRetainUserObject(made, object, 1, cudaGraphUserObjectMove));
      ASSERT_CUDA(cudaGraphRetainUserObject(made, object, 2));
      ASSERT_CUDA(cudaGraphReleaseUserObject(made, object, 2));
      ASSERT_CUDA(cudaUserObjectRelease(object));
      ASSERT_CUDA(cudaGraphInstantiate(&ready.handle, made));
    }
    replay(ready);
    EXPECT_FALSE(destroyed);
    ASSERT_CUDA(cudaGraphLaunch(ready, origin_));
  }
  ASSERT_CUDA(cudaStreamSynchronize(origin_));
  EXPECT_TRUE(becomes_true(destroyed));
}

}  // namespace
}  // namespace muster::tests
