#include <functional>
#include <future>

#include "support.hpp"

namespace muster::tests {
namespace {

// Whether a call waits for earlier work in the given stream.
bool waits_for(cudaStream_t held, const std::function<cudaError_t()>& call) {
  const gate blocked{held, gate::briefly};
  EXPECT_CUDA(call());
  return !blocked.is_holding();
}

bool returns_despite(cudaStream_t held, const std::function<cudaError_t()>& call) {
  const gate blocked{held};
  EXPECT_CUDA(call());
  return blocked.is_holding();
}

TEST(Streams, WorkQueuesBehindAHostFunction) {
  const device_integers value;
  const stream held;
  gate blocked{held};
  append_digit(value.data(), 1, held);
  append_digit(value.data(), 2, held);
  EXPECT_EQ(cudaStreamQuery(held), cudaErrorNotReady);
  EXPECT_CUDA(cudaGetLastError());
  EXPECT_TRUE(blocked.is_holding());
  blocked.open();
  ASSERT_CUDA(cudaStreamSynchronize(held));
  EXPECT_CUDA(cudaStreamQuery(held));
  EXPECT_EQ(value.read(), integers{12});
}

TEST(Streams, TheLegacyStreamAndBlockingStreamsWaitForEachOther) {
  const device_integers value;
  const stream first{cudaStreamDefault};
  const stream second{cudaStreamDefault};
  gate blocked{first};
  append_digit(value.data(), 1, first);
  append_digit(value.data(), 2);
  append_digit(value.data(), 3, second);
  append_digit(value.data(), 4);
  append_digit_in_own_stream(value.data(), 5);
  blocked.open();
  EXPECT_EQ(value.read(), integers{12345});
}

TEST(Streams, WaitsReachAsFarAsTheLegacyStreamDoes) {
  const stream blocking{cudaStreamDefault};
  const stream apart;
  EXPECT_TRUE(waits_for(blocking, [] { return cudaStreamSynchronize(nullptr); }));
  EXPECT_TRUE(returns_despite(nullptr, [&] { return cudaStreamSynchronize(blocking); }));
  EXPECT_TRUE(waits_for(apart, cudaDeviceSynchronize));
  EXPECT_TRUE(returns_despite(apart, [] { return cudaStreamSynchronize(nullptr); }));
  EXPECT_TRUE(returns_despite(nullptr, [&] { return cudaStreamSynchronize(apart); }));
}

TEST(Streams, EachThreadHasItsOwnDefaultStream) {
  const device_integers value;
  const gate blocked{cudaStreamPerThread};
  std::thread{[&] {
    append_digit_in_own_stream(value.data(), 7);
    EXPECT_CUDA(cudaStreamSynchronize(cudaStreamPerThread));
  }}.join();
  EXPECT_TRUE(blocked.is_holding());
}

TEST(Streams, ADestroyedStreamFinishesItsWork) {
  const device_integers value;
  cudaStream_t doomed = nullptr;
  ASSERT_CUDA(cudaStreamCreate(&doomed));
  gate blocked{doomed};
  append_digit(value.data(), 3, doomed);
  ASSERT_CUDA(cudaStreamDestroy(doomed));
  blocked.open();
  EXPECT_EQ(value.read(), integers{3});
}

TEST(Streams, KeepTheirFlagsAndPriority) {
  int least = 0;
  int greatest = 0;
  ASSERT_CUDA(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  owned<cudaStream_t, cudaStreamDestroy> urgent;
  ASSERT_CUDA(cudaStreamCreateWithPriority(&urgent.handle, cudaStreamNonBlocking, greatest - 10));
  int priority = least;
  unsigned flags = 0;
  ASSERT_CUDA(cudaStreamGetPriority(urgent, &priority));
  ASSERT_CUDA(cudaStreamGetFlags(urgent, &flags));
  EXPECT_LT(greatest, least);
  EXPECT_EQ(priority, greatest);
  EXPECT_EQ(flags, cudaStreamNonBlocking);
}

TEST(Streams, ACallbackCanTellTheHostThatWorkIsOver) {
  const device_integers value;
  const stream first;
  std::promise<cudaError_t> told;
  append_digit(value.data(), 1, first);
  const auto tell = [](cudaStream_t, cudaError_t status, void* data) {
    static_cast<std::promise<cudaError_t>*>(data)->set_value(status);
  };
  ASSERT_CUDA(cudaStreamAddCallback(first, tell, &told, 0));
  EXPECT_CUDA(told.get_future().get());
  append_digit(value.data(), 2);
  EXPECT_EQ(value.read(), integers{12});
  ASSERT_CUDA(cudaStreamSynchronize(first));
}

TEST(Streams, AnEarlyLaunchSeesTheKernelThatItWaitsFor) {
  const device_integers value;
  const stream only;
  for (int digit = 1; digit <= 3; ++digit) append_digit_early(value.data(), digit, only);
  ASSERT_CUDA(cudaStreamSynchronize(only));
  EXPECT_EQ(value.read(), integers{123});
}

TEST(Events, AWaitIsForTheRecordBeforeIt) {
  const device_integers value;
  const stream first;
  const stream second;
  const stream idle;
  const event reached;
  gate blocked{first};
  append_digit(value.data(), 1, first);
  ASSERT_CUDA(cudaEventRecord(reached, first));
  EXPECT_EQ(cudaEventQuery(reached), cudaErrorNotReady);
  ASSERT_CUDA(cudaStreamWaitEvent(second, reached));
  ASSERT_CUDA(cudaEventRecord(reached, idle));
  append_digit(value.data(), 2, second);
  ASSERT_CUDA(cudaEventSynchronize(reached));
  EXPECT_EQ(cudaStreamQuery(second), cudaErrorNotReady);
  blocked.open();
  ASSERT_CUDA(cudaStreamSynchronize(second));
  EXPECT_EQ(value.read(), integers{12});
}

TEST(Events, PollingOrdersTheHostsLaterWork) {
  const device_integers value;
  const stream first;
  const stream second;
  const event reached;
  EXPECT_CUDA(cudaEventQuery(reached));
  append_digit(value.data(), 1, first);
  ASSERT_CUDA(cudaEventRecord(reached, first));
  while (cudaEventQuery(reached) == cudaErrorNotReady) std::this_thread::yield();
  append_digit(value.data(), 2, second);
  while (cudaStreamQuery(second) == cudaErrorNotReady) std::this_thread::yield();
  EXPECT_EQ(value.read(), integers{12});
}

TEST(Events, TimeTheWorkBetweenThem) {
  const stream timed;
  const event start;
  const event end;
  const event untimed{cudaEventDisableTiming};
  float milliseconds = 0;
  EXPECT_CUDA_ERROR(cudaEventElapsedTime(&milliseconds, start, end), cudaErrorInvalidResourceHandle);
  ASSERT_CUDA(cudaEventRecord(start, timed));
  ASSERT_CUDA(cudaEventSynchronize(start));
  gate blocked{timed};
  ASSERT_CUDA(cudaEventRecord(untimed, timed));
  ASSERT_CUDA(cudaEventRecord(end, timed));
  EXPECT_CUDA_ERROR(cudaEventElapsedTime(&milliseconds, start, end), cudaErrorNotReady);
  std::this_thread::sleep_for(gate::briefly);
  blocked.open();
  ASSERT_CUDA(cudaEventSynchronize(end));
  ASSERT_CUDA(cudaEventElapsedTime(&milliseconds, start, end));
  EXPECT_GT(milliseconds, gate::briefly.count() / 2);
  EXPECT_CUDA_ERROR(cudaEventElapsedTime(&milliseconds, start, untimed), cudaErrorInvalidResourceHandle);
}

class host_waits : public testing::Test {
 protected:
  static auto copy(void* to, const void* from) {
    return [=] { return cudaMemcpy(to, from, sizeof(int), cudaMemcpyDefault); };
  }
  static auto copy_async(void* to, const void* from) {
    return [=] { return cudaMemcpyAsync(to, from, sizeof(int), cudaMemcpyDefault); };
  }

  device_integers device_{{1, 2}};
  pinned_integer pinned_;
  int pageable_ = 0;
};

TEST_F(host_waits, ForCopiesThatTouchTheHost) {
  EXPECT_TRUE(waits_for(nullptr, copy(device_.data(), pinned_.data())));
  EXPECT_TRUE(waits_for(nullptr, copy(pinned_.data(), device_.data())));
  EXPECT_TRUE(waits_for(nullptr, copy(device_.data(), &pageable_)));
  EXPECT_TRUE(waits_for(nullptr, copy(&pageable_, device_.data())));
  EXPECT_TRUE(waits_for(nullptr, copy_async(&pageable_, device_.data())));
  EXPECT_TRUE(waits_for(nullptr, [&] { return cudaMemset(pinned_.data(), 0, sizeof(int)); }));
}

TEST_F(host_waits, NotForWorkOnTheDeviceAlone) {
  EXPECT_TRUE(returns_despite(nullptr, copy(device_.data(), device_.data() + 1)));
  EXPECT_TRUE(returns_despite(nullptr, copy_async(device_.data(), pinned_.data())));
  EXPECT_TRUE(returns_despite(nullptr, copy_async(pinned_.data(), device_.data())));
  EXPECT_TRUE(returns_despite(nullptr, [&] { return cudaMemset(device_.data(), 0, sizeof(int)); }));
}

TEST_F(host_waits, NotForAPageableSourceWhichIsReadAtOnce) {
  gate blocked{nullptr};
  pageable_ = 5;
  *pinned_.data() = 5;
  ASSERT_CUDA(copy_async(device_.data(), &pageable_)());
  ASSERT_CUDA(copy_async(device_.data() + 1, pinned_.data())());
  pageable_ = 6;
  *pinned_.data() = 6;
  blocked.open();
  EXPECT_EQ(device_.read(), (integers{5, 6}));
}

TEST_F(host_waits, ForTheWholeDeviceBeforeAFree) {
  const stream apart;
  void* on_device = nullptr;
  void* on_host = nullptr;
  void* from_pool = nullptr;
  ASSERT_CUDA(cudaMalloc(&on_device, 4));
  ASSERT_CUDA(cudaMallocHost(&on_host, 4));
  ASSERT_CUDA(cudaMallocAsync(&from_pool, 4, nullptr));
  ASSERT_CUDA(cudaDeviceSynchronize());
  EXPECT_TRUE(waits_for(apart, [&] { return cudaFree(on_device); }));
  EXPECT_TRUE(waits_for(apart, [&] { return cudaFreeHost(on_host); }));
  EXPECT_TRUE(returns_despite(apart, [&] { return cudaFree(from_pool); }));
}

}  // namespace
}  // namespace muster::tests
