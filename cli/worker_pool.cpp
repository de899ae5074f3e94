#include "worker_pool.hpp"

#include <algorithm>
#include <utility>

#include "device.hpp"

namespace muster::cli {
namespace {

constexpr std::size_t budget_bytes = std::size_t{2} << 30;

// About what a command's own images take, beside the context's scratch.
constexpr std::size_t buffer_bytes_per_pixel = 12;

}  // namespace

worker::worker(const device_choice& device, int thread_count, const command_factory& make_command)
    : threads(thread_count),
      context(open_device(device, thread_count)),
      work(make_command(*context)),
      backdrop(*context) {
  context->sync();  // the next thread to use it has another stream
}

worker_pool::worker_pool(std::unique_ptr<worker> first, const device_choice& device,
                         command_factory make_command, std::size_t files)
    : device_(device), make_command_(std::move(make_command)), threads_(first->threads), files_(files) {
  idle_.push_back(std::move(first));
}

std::size_t worker_pool::most_workers() const {
  if (bytes_per_pixel_ == 0) return 1;
  const std::size_t unfinished = busy_ + files_ - next_file_;
  const std::size_t affordable = std::max<std::size_t>(budget_bytes / (most_pixels_ * bytes_per_pixel_), 1);
  return std::min({affordable, unfinished, static_cast<std::size_t>(threads_)});
}

int worker_pool::threads_of_each() const { return threads_ / static_cast<int>(most_workers()); }

void worker_pool::lend(std::size_t file, std::size_t pixels, const std::function<void(worker&)>& job) {
  std::unique_lock lock{mutex_};
  most_pixels_ = std::max(most_pixels_, pixels);
  changed_.wait(lock, [&] { return file == next_file_ && busy_ < most_workers(); });
  ++next_file_;
  ++busy_;
  const int threads = threads_of_each();
  std::erase_if(idle_, [&](const std::unique_ptr<worker>& each) { return each->threads != threads; });
  idle_.resize(std::min(idle_.size(), most_workers() - busy_ + 1));
  std::unique_ptr<worker> lent;
  if (!idle_.empty()) {
    lent = std::move(idle_.back());
    idle_.pop_back();
  }
  lock.unlock();
  changed_.notify_all();

  try {
    if (!lent) lent = std::make_unique<worker>(device_, threads, make_command_);
    job(*lent);
    lent->context->sync();
  } catch (...) {
    take_back(nullptr, 0);
    throw;
  }
  take_back(std::move(lent), pixels);
}

void worker_pool::take_back(std::unique_ptr<worker> lent, std::size_t pixels) {
  const std::scoped_lock lock{mutex_};
  if (pixels > measured_pixels_) {
    measured_pixels_ = pixels;
    bytes_per_pixel_ = lent->context->scratch_bytes() / pixels + buffer_bytes_per_pixel;
  }
  if (lent) idle_.push_back(std::move(lent));
  --busy_;
  changed_.notify_all();
}

}  // namespace muster::cli
