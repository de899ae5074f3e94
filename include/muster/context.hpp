#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "muster/error.hpp"
#include "muster/types.hpp"

struct CUstream_st;

namespace muster {

namespace detail {
class backend;
class call;
}  // namespace detail

/// The same type as cudaStream_t, named without CUDA's headers.
using cuda_stream = CUstream_st*;

/// Picks where operations run, and owns their scratch memory. Use a context from one thread at a time;
/// separate contexts share nothing. It must outlive the graphs captured through it.
class context {
 public:
  context(const context&) = delete;
  context& operator=(const context&) = delete;
  virtual ~context();

  /// Where this context allocates, and where the views given to it must be.
  [[nodiscard]] memory_kind memory() const;

  /// The scratch memory held now. It grows with the largest call so far, and is freed with the context.
  [[nodiscard]] std::size_t scratch_bytes() const;

  /// Waits for everything enqueued so far.
  void sync();

 protected:
  explicit context(std::unique_ptr<detail::backend> backend);
  context(context&&) noexcept;
  context& operator=(context&&) noexcept;

  [[nodiscard]] detail::backend& backend() const;

 private:
  friend class detail::call;

  std::unique_ptr<detail::backend> backend_;
};

/// Runs operations on the CPU. A call returns when its result is ready.
class cpu_context : public context {
 public:
  /// Uses up to `threads` threads, and no more than one for each core that the process may run on.
  /// 0 means all of those cores.
  explicit cpu_context(int threads = 0);

  [[nodiscard]] int threads() const;
};

/// Runs operations on a GPU. A call enqueues on the stream and returns.
class cuda_context : public context {
 public:
  /// `stream` belongs to `device` and remains the caller's; null is the default stream.
  /// Throws error_code::no_device if that GPU can't be used.
  explicit cuda_context(int device = 0, cuda_stream stream = nullptr);

  [[nodiscard]] int device() const { return device_; }
  [[nodiscard]] cuda_stream stream() const { return stream_; }

  /// Sends later calls to another stream of the same GPU. They use the same scratch, so the work enqueued so
  /// far, the constructor's included, must have ended or be ordered before that stream's.
  void set_stream(cuda_stream stream);

  /// Lets calls allocate while the stream is being captured, in place of throwing error_code::capture. The
  /// memory is allocated at once and not by the graph, so the allocation may wait for the GPU.
  void allow_allocation_in_capture(bool allowed = true);

 private:
  int device_;
  cuda_stream stream_;
};

struct cuda_device {
  int index = 0;
  std::string name;
  int compute_capability = 0;  ///< 90 for 9.0.
  int multiprocessors = 0;
  std::size_t memory_bytes = 0;
};

/// The GPUs that a cuda_context can use. Empty without a GPU, a driver, or CUDA in this build.
std::vector<cuda_device> cuda_devices();

/// Whether this build has the CUDA back end.
bool built_with_cuda();

/// The library's version, as "major.minor.patch".
const char* version();

}  // namespace muster
