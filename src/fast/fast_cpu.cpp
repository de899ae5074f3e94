// FAST on the CPU: bands of rows go to threads, and their corners are joined in order.

#include <algorithm>

#include "core/work_split.hpp"
#include "fast/band_cpu.hpp"
#include "fast/ring.hpp"

namespace muster::detail {
namespace {

constexpr std::int64_t grain = 1 << 16;

// A band scores a row on either side of it too. This also keeps workspaces under 0.45 bytes a pixel.
constexpr int min_band_rows = 16;

// 1.5 bytes a pixel. Suppression leaves a corner in every 10 pixels of noise, and far fewer in a photograph.
constexpr int pixels_per_staged_corner = 8;

template <class Pixel>
class corner_search {
 public:
  // Scratch holds each worker's workspace and then, if frames are shared, each band's place and corners.
  corner_search(call& call, const fast_job<Pixel>& job)
      : call_(call),
        job_(job),
        inner_rows_(job.image.height() - 2 * ring_radius),
        split_(work_split::of(call, job.image.batch(), frame_pixels(), grain, inner_rows_ / min_band_rows)),
        workspace_bytes_(padded_for_worker(margin_layout{job.image.width(), sizeof(Pixel)}.bytes())),
        stage_size_(
            std::min(frame_pixels() / split_.parts / pixels_per_staged_corner, job.corners.capacity())) {
    const std::int64_t staged_bands = split_.parts > 1 ? split_.pieces() : 0;
    const std::int64_t band_bytes = sizeof(std::int64_t) + stage_size_ * sizeof(keypoint);
    workspaces_ = call.scratch<std::byte>(split_.workers * workspace_bytes_ + staged_bands * band_bytes);
    places_ = reinterpret_cast<std::int64_t*>(workspaces_ + split_.workers * workspace_bytes_);
    stages_ = reinterpret_cast<keypoint*>(places_ + staged_bands);
  }

  void run() const {
    if (split_.parts == 1) {
      for_each_piece(call_, split_, [&](std::int64_t worker, int frame, int part) {
        set_found(frame, find(worker, frame, part, output(frame)));
      });
      return;
    }
    for_each_piece(call_, split_, [&](std::int64_t worker, int frame, int part) {
      places_[split_.piece(frame, part)] = find(worker, frame, part, stage(frame, part));
    });
    for (int frame = 0; frame < split_.batch; ++frame) set_found(frame, split_.scan(places_, frame));
    for_each_piece(call_, split_,
                   [&](std::int64_t worker, int frame, int part) { deliver(worker, frame, part); });
  }

 private:
  [[nodiscard]] std::int64_t frame_pixels() const {
    return std::int64_t{job_.image.width()} * job_.image.height();
  }

  [[nodiscard]] std::span<keypoint> output(int frame) const {
    return {job_.corners.frame(frame).data(), static_cast<std::size_t>(job_.corners.capacity())};
  }

  [[nodiscard]] std::span<keypoint> stage(int frame, int part) const {
    return {stages_ + split_.piece(frame, part) * stage_size_, static_cast<std::size_t>(stage_size_)};
  }

  void set_found(int frame, std::int64_t found) const {
    job_.corners.states()[frame] = {.found = static_cast<std::uint64_t>(found)};
  }

  [[nodiscard]] std::int64_t find(std::int64_t worker, int frame, int part,
                                  std::span<keypoint> corners) const {
    const auto row = [&](int index) {
      return ring_radius + static_cast<int>(split_.start(index, inner_rows_));
    };
    return find_in_band(job_, {frame, row(part), row(part + 1)}, workspaces_ + worker * workspace_bytes_,
                        corners);
  }

  // A band with more corners than its stage holds is searched again, now that its place is known.
  void deliver(std::int64_t worker, int frame, int part) const {
    const std::int64_t* place = places_ + split_.piece(frame, part);
    const std::int64_t stored = job_.corners.frame(frame).stored();
    const std::int64_t first = std::min(place[0], stored);
    const std::int64_t end = part + 1 < split_.parts ? std::min(place[1], stored) : stored;
    const std::span<keypoint> target = output(frame).subspan(first, end - first);
    if (end - first <= stage_size_) {
      std::ranges::copy(stage(frame, part).first(target.size()), target.begin());
    } else {
      static_cast<void>(find(worker, frame, part, target));
    }
  }

  const call& call_;
  const fast_job<Pixel>& job_;
  int inner_rows_;
  work_split split_;
  std::int64_t workspace_bytes_;
  std::int64_t stage_size_;
  std::byte* workspaces_ = nullptr;
  std::int64_t* places_ = nullptr;
  keypoint* stages_ = nullptr;
};

}  // namespace

void fast_on_cpu(call& call, const fast_job<std::uint8_t>& job) { corner_search{call, job}.run(); }
void fast_on_cpu(call& call, const fast_job<std::uint16_t>& job) { corner_search{call, job}.run(); }

}  // namespace muster::detail
