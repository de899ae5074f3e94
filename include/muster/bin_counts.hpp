#pragma once

#include <cstdint>
#include <vector>

#include "muster/image.hpp"

namespace muster {

/// One channel's histogram, on the host.
struct bin_totals {
  std::vector<std::uint64_t> counts;  ///< One for each bin.
  std::uint64_t below = 0;            ///< Values before the first bin.
  std::uint64_t above = 0;            ///< Values past the last bin.
  std::uint64_t nan = 0;
  bool incomplete = false;  ///< Counted from a list that had lost items.

  friend bool operator==(const bin_totals&, const bin_totals&) = default;
};

/// The output of histogram, vote and tally. Each channel of each frame has a row of 64-bit words: its bins,
/// then the counts below, above and NaN, then the incomplete flag. Trivially copyable, and usable in kernels.
class bin_counts_view {
 public:
  /// Where the words after the bins are, as in row()[bins() + above_word].
  static constexpr int below_word = 0;
  static constexpr int above_word = 1;
  static constexpr int nan_word = 2;
  static constexpr int incomplete_word = 3;
  static constexpr int extra_words = 4;

  bin_counts_view() = default;

  /// The view would outlive the memory: keep the owner in a variable.
  template <detail::temporary_owner Owner>
  bin_counts_view(Owner&&) = delete;  // NOLINT(bugprone-forwarding-reference-overload): only owners match

  /// Over the caller's own memory: `batch` × `channels` × (`bins` + extra_words) words.
  MUSTER_HOST_DEVICE bin_counts_view(std::uint64_t* data, memory_kind memory, int bins, int channels = 1,
                                     int batch = 1)
      : data_(data), bins_(bins), channels_(channels), batch_(batch), memory_(memory) {}

  [[nodiscard]] MUSTER_HOST_DEVICE std::uint64_t* data() const { return data_; }
  [[nodiscard]] MUSTER_HOST_DEVICE memory_kind memory() const { return memory_; }
  [[nodiscard]] MUSTER_HOST_DEVICE int bins() const { return bins_; }
  [[nodiscard]] MUSTER_HOST_DEVICE int channels() const { return channels_; }
  [[nodiscard]] MUSTER_HOST_DEVICE int batch() const { return batch_; }
  [[nodiscard]] MUSTER_HOST_DEVICE std::int64_t row_words() const {
    return std::int64_t{bins_} + extra_words;
  }

  /// Unchecked.
  [[nodiscard]] MUSTER_HOST_DEVICE std::uint64_t* row(int channel = 0, int frame = 0) const {
    return data_ + (std::int64_t{frame} * channels_ + channel) * row_words();
  }

  /// One frame of the batch. The host checks the bounds.
  [[nodiscard]] MUSTER_HOST_DEVICE bin_counts_view frame(int index) const {
    detail::check_part("frame", index, 1, batch_);
    return {row(0, index), memory_, bins_, channels_};
  }

  /// One channel of one-frame counts. The host checks both.
  [[nodiscard]] MUSTER_HOST_DEVICE bin_counts_view channel(int index) const {
    detail::check_part("channel: pick a frame() first; the frames", 0, batch_, 1);
    detail::check_part("channel", index, 1, channels_);
    return {row(index), memory_, bins_};
  }

  /// The bins as pixels, with a row for each channel: for downloading or drawing a Hough accumulator.
  [[nodiscard]] MUSTER_HOST_DEVICE image_view<std::uint64_t> as_image() const {
    return {data_, memory_, {bins_, channels_, batch_}, row_words() * std::int64_t{sizeof(std::uint64_t)}};
  }

  /// Waits, and returns the counts of one channel and one frame. Throws error_code::incomplete if they were
  /// made from a list that had lost items.
  [[nodiscard]] bin_totals fetch_sync(context& context) const;

  /// fetch_sync for each channel of each frame: that of a channel is at frame × channels() + channel.
  [[nodiscard]] std::vector<bin_totals> fetch_batch_sync(context& context) const;

  /// fetch_sync that accepts incomplete counts.
  [[nodiscard]] bin_totals fetch_partial_sync(context& context) const;

 private:
  std::uint64_t* data_ = nullptr;
  int bins_ = 0;
  int channels_ = 1;
  int batch_ = 0;
  memory_kind memory_ = memory_kind::host;
};

namespace detail {

inline region region_of(const bin_counts_view& view) {
  return packed_region(view.data(), view.memory(), view.row_words(), view.channels(), view.batch());
}

}  // namespace detail

/// Owns counts, at first zero, in a context's memory. Move-only, and usable as its own view.
class bin_counts : public detail::owner<bin_counts_view> {
 public:
  bin_counts() = default;
  bin_counts(context& context, int bins, int channels = 1, int batch = 1);
};

/// Enqueues the zeroing of every count. Only tally and hough_accumulate add to what is there, and so need
/// this.
void clear(context& context, bin_counts_view counts);

}  // namespace muster
