#include "io/read_ahead.hpp"

#include <algorithm>

#include "io/decoder_messages.hpp"

namespace muster::cli {
namespace {

constexpr std::size_t budget_bytes = std::size_t{2} << 30;
constexpr std::size_t colour_channels = 3;

// How many to start before any image has shown how large they are.
constexpr std::size_t first_depth = 2;

}  // namespace

read_ahead::read_ahead(std::span<const std::string> paths, const read_options& options, int threads)
    : waiting_(paths), options_(options), threads_(static_cast<std::size_t>(threads)) {
  prepare_to_collect_decoder_messages();
  start_more();
}

decoded_image read_ahead::next() {
  decoded_image image = started_.front().get();
  started_.pop_front();
  // A gray image may have been colour while it was decoded.
  largest_bytes_ =
      std::max(largest_bytes_, image.pixels.total() * image.pixels.elemSize1() * colour_channels);
  start_more();
  return image;
}

void read_ahead::start_more() {
  const std::size_t affordable = largest_bytes_ == 0 ? first_depth : budget_bytes / largest_bytes_;
  const std::size_t depth = std::clamp<std::size_t>(affordable, 1, threads_);
  const std::launch when = threads_ == 1 ? std::launch::deferred : std::launch::async;
  while (started_.size() < depth && !waiting_.empty()) {
    started_.push_back(std::async(when, read_image, waiting_.front(), options_));
    waiting_ = waiting_.subspan(1);
  }
}

}  // namespace muster::cli
