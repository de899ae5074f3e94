// refine_corners on the CPU. The pixels, the patch and the window all have one stride, so each step runs
// along flat arrays with SIMD. Cells between the window's rows have no weight.

#include <algorithm>
#include <array>

#include "core/work_split.hpp"
#include "refine/corner_steps.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "refine/refine_corners_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace muster::detail::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// One worker's windows on one frame.
class window_summer {
 public:
  window_summer(const corner_refinement& job, int frame, float* workspace)
      : image_(job.image),
        frame_(frame),
        window_{job.options.radius},
        weights_(workspace),
        offsets_x_(weights_ + window_.array_length()),
        offsets_y_(offsets_x_ + window_.array_length()),
        patch_(offsets_y_ + window_.array_length()),
        pixels_(patch_ + window_.array_length()) {
    std::fill_n(workspace, corner_window::cpu_arrays * window_.array_length(), 0.0F);
    for (int row = 0; row < window_.side(); ++row) {
      for (int column = 0; column < window_.side(); ++column) {
        const int cell = row * window_.stride() + column;
        weights_[cell] = job.weights[row] * job.weights[column];
        offsets_x_[cell] = static_cast<float>(column - window_.radius);
        offsets_y_[cell] = static_cast<float>(row - window_.radius);
      }
    }
  }

  gradient_sums operator()(const patch_origin& origin) {
    if (loaded_ != point{origin.x, origin.y}) {
      loaded_ = {origin.x, origin.y};
      if (image_.item_size == 1) {
        load_pixels<std::uint8_t>();
      } else {
        load_pixels<std::uint16_t>();
      }
    }
    sample_patch(origin);
    return sum_window();
  }

 private:
  using tag = hn::CappedTag<float, partial_sums / 2>;
  using vector = hn::Vec<tag>;
  using partials = std::array<float, partial_sums>;

  static HWY_INLINE int lanes() { return static_cast<int>(hn::Lanes(tag{})); }
  static HWY_INLINE vector load(const float* values) { return hn::LoadU(tag{}, values); }

  static HWY_INLINE vector blend(vector from, vector to, vector fraction) {
    return hn::Add(from, hn::Mul(fraction, hn::Sub(to, from)));
  }

  static HWY_INLINE float total_of(partials& sums) {
    MUSTER_UNROLL
    for (int half = partial_sums / 2; half != 0; half /= 2) {
      for (int index = 0; index < half; ++index) sums[index] += sums[index + half];
    }
    return sums[0];
  }

  template <class Pixel>
  void load_pixels() const {
    const int stride = window_.stride();
    const auto width = static_cast<int>(image_.width);
    // A row's last vector spills into the next row, which then replaces that.
    const bool is_clear_of_sides = loaded_.x >= 0 && loaded_.x + stride + lanes() <= width;
    for (int row = 0; row < stride; ++row) {
      const auto* source = reinterpret_cast<const Pixel*>(
          image_.row(std::clamp(loaded_.y + row, 0, image_.height - 1), frame_));
      float* target = pixels_ + row * stride;
      if (is_clear_of_sides) {
        for (int column = 0; column < stride; column += lanes()) {
          const auto narrow = hn::LoadU(hn::Rebind<Pixel, tag>{}, source + loaded_.x + column);
          hn::StoreU(hn::ConvertTo(tag{}, hn::PromoteTo(hn::RebindToSigned<tag>{}, narrow)), tag{},
                     target + column);
        }
      } else {
        for (int column = 0; column < stride; ++column)
          target[column] = source[std::clamp(loaded_.x + column, 0, width - 1)];
      }
    }
  }

  void sample_patch(const patch_origin& origin) const {
    const vector fraction_x = hn::Set(tag{}, origin.fraction_x);
    const vector fraction_y = hn::Set(tag{}, origin.fraction_y);
    const int cells = window_.patch_cells();
    const float* const upper = pixels_;
    const float* const lower = pixels_ + window_.stride();
    float* const patch = patch_;
    for (int cell = 0; cell < cells; cell += lanes()) {
      hn::StoreU(blend(blend(load(upper + cell), load(upper + cell + 1), fraction_x),
                       blend(load(lower + cell), load(lower + cell + 1), fraction_x), fraction_y),
                 tag{}, patch + cell);
    }
  }

  [[nodiscard]] gradient_sums sum_window() const {
    const int stride = window_.stride();
    std::array<partials, 5> sums;
    for (int first = 0; first < partial_sums; first += lanes()) {
      vector sum_xx = hn::Zero(tag{});
      vector sum_xy = sum_xx;
      vector sum_yy = sum_xx;
      vector sum_x = sum_xx;
      vector sum_y = sum_xx;
      for (int cell = first; cell < window_.cells(); cell += partial_sums) {
        const float* centre = patch_ + cell + stride + 1;
        const vector gradient_x = hn::Sub(load(centre + 1), load(centre - 1));
        const vector gradient_y = hn::Sub(load(centre + stride), load(centre - stride));
        const vector size = hn::Add(hn::Abs(gradient_x), hn::Abs(gradient_y));
        const vector weight = hn::Div(load(weights_ + cell), hn::Add(size, hn::Set(tag{}, least_gradient)));
        const vector xx = hn::Mul(hn::Mul(weight, gradient_x), gradient_x);
        const vector xy = hn::Mul(hn::Mul(weight, gradient_x), gradient_y);
        const vector yy = hn::Mul(hn::Mul(weight, gradient_y), gradient_y);
        const vector x = load(offsets_x_ + cell);
        const vector y = load(offsets_y_ + cell);
        sum_xx = hn::Add(sum_xx, xx);
        sum_xy = hn::Add(sum_xy, xy);
        sum_yy = hn::Add(sum_yy, yy);
        sum_x = hn::Add(sum_x, hn::Add(hn::Mul(xx, x), hn::Mul(xy, y)));
        sum_y = hn::Add(sum_y, hn::Add(hn::Mul(xy, x), hn::Mul(yy, y)));
      }
      hn::StoreU(sum_xx, tag{}, &sums[0][first]);
      hn::StoreU(sum_xy, tag{}, &sums[1][first]);
      hn::StoreU(sum_yy, tag{}, &sums[2][first]);
      hn::StoreU(sum_x, tag{}, &sums[3][first]);
      hn::StoreU(sum_y, tag{}, &sums[4][first]);
    }
    return {total_of(sums[0]), total_of(sums[1]), total_of(sums[2]), total_of(sums[3]), total_of(sums[4])};
  }

  region image_;
  int frame_;
  corner_window window_;
  float* weights_;
  float* offsets_x_;
  float* offsets_y_;
  float* patch_;
  float* pixels_;
  point loaded_{INT32_MIN, INT32_MIN};  // the first of `pixels_`
};

void refine_run(const corner_refinement& job, int frame, std::int64_t first, std::int64_t end,
                float* workspace) {
  window_summer sums_at{job, frame, workspace};
  const list_view<const keypoint> input = job.lists.input.frame(frame);
  const list_view<keypoint> output = job.lists.output.frame(frame);
  for (std::int64_t index = first; index < end; ++index)
    output[index] = refined_corner(job, input[index], sums_at);
}

}  // namespace
}  // namespace muster::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muster::detail {

HWY_EXPORT(refine_run);

void refine_corners_on_cpu(call& call, const corner_refinement& job) {
  constexpr std::int64_t grain = 32;
  const auto split = work_split::of(call, job.image.batch, job.lists.most(), grain);
  const int workspace_floats = corner_window::cpu_arrays * corner_window{job.options.radius}.array_length();
  auto* workspaces = call.scratch<float>(std::int64_t{workspace_floats} * split.workers);
  for_each_piece(call, split, [&](std::int64_t worker, int frame, int part) {
    const std::int64_t first = split.start(part, job.lists.count(frame));
    const std::int64_t end = split.start(part + 1, job.lists.count(frame));
    if (first != end)
      HWY_DYNAMIC_DISPATCH(refine_run)(job, frame, first, end, workspaces + worker * workspace_floats);
    if (part == 0) job.lists.write_state(frame);
  });
}

}  // namespace muster::detail
#endif
