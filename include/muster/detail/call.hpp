#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "muster/any_view.hpp"
#include "muster/bin_counts.hpp"
#include "muster/context.hpp"
#include "muster/detail/function_ref.hpp"
#include "muster/image.hpp"
#include "muster/list.hpp"

namespace muster::detail {

// What launching a kernel needs to know.
struct gpu_facts {
  int device = 0;
  cuda_stream stream = nullptr;
  int multiprocessors = 0;
  int shared_bytes_per_block = 0;  // the most that a kernel can ask for
  bool can_start_early = false;    // the library's kernels run as Hopper code; see launch_shape

  // Unlike scratch, these are zero between kernels: one that changes them puts them back.
  static constexpr int resting_word_count = 2;
  std::uint32_t* resting_words = nullptr;
};

// The span of one public call. It makes the context's GPU current and puts the caller's back, names the
// operation in errors and in profiles, checks arguments, and lends scratch memory. Calls may nest.
class call {
 public:
  call(context& context, const char* operation);
  call(const call&) = delete;
  call& operator=(const call&) = delete;
  ~call();

  [[nodiscard]] const char* operation() const { return operation_; }
  [[nodiscard]] detail::backend& backend() const { return backend_; }
  [[nodiscard]] bool on_gpu() const;

  [[noreturn]] void fail(error_code code, const std::string& text) const;

  // The sizes, strides and alignment make sense, and the memory is of the context's kind or of the one given.
  void check(const char* name, const region& view) const;
  void check(const char* name, const region& view, memory_kind memory) const;

  // check, and there are `batch` frames.
  void check(const char* name, const raw_list& list, int batch) const;
  void check(const char* name, const bin_counts_view& counts, int channels, int batch) const;
  void check_bins(const char* name, int bins, int channels) const;

  // check, and the width and height are within max_side.
  void check_image(const char* name, const region& image) const;
  void check_extent(const char* name, extent size) const;

  // check or check_image, and the type and the number of channels are supported.
  void check_samples(const char* name, const any_view& view, int most_channels) const;

  // check_image, and the output has the input's extent, and no two of its pixels share memory.
  void check_output_image(const char* name, const region& output, extent size) const;

  // Returns a view with a frame for each of the input's, or one with null data if there is no mask.
  [[nodiscard]] mask_view check_mask(const mask_view& mask, const region& input, bool input_is_image) const;

  // The output shares no bytes with the input.
  void check_apart(const char* name, const region& output, const char* input_name, const region& input) const;
  void check_apart(const char* name, const raw_list& output, const char* input_name,
                   const region& input) const;

  // Dirty memory, aligned to buffer_alignment and this call's until it ends. Take all that is needed before
  // enqueuing anything, since growing can fail. Several pieces cost less as one request.
  template <class T>
  [[nodiscard]] T* scratch(std::int64_t count) {
    return reinterpret_cast<T*>(scratch_bytes(static_cast<std::size_t>(count) * sizeof(T)));
  }

  // Enqueues the zeroing of the context's memory.
  void zero(void* data, std::size_t bytes) const;

  // For a cpu_context. Runs task(0) to task(count - 1) on its threads, and passes on the first exception.
  void parallel_for(std::int64_t count, function_ref<void(std::int64_t)> task) const;
  [[nodiscard]] int threads() const;

  // For a cuda_context. check_cuda throws unless the cudaError_t is cudaSuccess.
  [[nodiscard]] const gpu_facts& gpu() const;
  void check_cuda(int status) const;

 private:
  std::byte* scratch_bytes(std::size_t bytes);

  detail::backend& backend_;
  const char* operation_;
  std::size_t scratch_mark_;
  int callers_device_;
};

}  // namespace muster::detail
