#pragma once

// The response with Sobel 3 and a small window. A warp walks down a strip with four columns to a lane, and
// keeps the last rows in registers. Its first and last lanes only feed their neighbours.

#include <cstdint>
#include <type_traits>

#include "corners/lane_columns.cuh"
#include "corners/response.hpp"

namespace muster::detail {

// Mirroring the image turns a gradient round, while it is the products that are to be mirrored. This turns it
// back, for a position that was mirrored once.
__device__ inline int mirror_sign(int position, int size) {
  return position < 0 || position >= size ? -1 : 1;
}

// The same as mirrored, up to size − 1 past either end. Further out it is some pixel of the image.
__device__ inline int mirrored_once(int position, int size) {
  return larger(smaller(abs(position), 2 * (size - 1) - position), 0);
}

// Takes rows of pixels in order.
template <class Pixel, int Window>
class tensor_window {
 public:
  // At 8 bits the sums of 9 products stay under 2²⁴, so floats hold them exactly, and cost less than
  // integers.
  using value = std::conditional_t<sizeof(Pixel) == 1 && Window <= 3, float, std::int32_t>;
  using sum = std::conditional_t<sizeof(Pixel) == 1, value, std::int64_t>;

  static constexpr int back = Window / 2;
  static constexpr int forward = Window - 1 - back;
  static_assert(back + 1 <= lane_columns);

  __device__ tensor_window(int x, int width) {
#pragma unroll
    for (int column = 0; column < lane_columns; ++column) signs_[column] = mirror_sign(x + column, width);
  }

  // Gives the sums of the row that is forward + 1 before these pixels. `row_sign` is that of the row just
  // before.
  __device__ void advance(const unsigned (&pixels)[lane_columns], int row_sign,
                          tensor<sum> (&sums)[lane_columns]) {
    value along_x[lane_columns + Window - 1];
    value along_y[lane_columns + Window - 1];
    find_gradients(pixels, row_sign, along_x + back, along_y + back);
    borrow_neighbours<back, forward>(along_x);
    borrow_neighbours<back, forward>(along_y);
#pragma unroll
    for (int column = 0; column < lane_columns; column += 2) {
      // Two neighbours share all of their windows but the ends.
      tensor<sum> left{};
#pragma unroll
      for (int tap = 1; tap < Window; ++tap) left.add_gradient(along_x[column + tap], along_y[column + tap]);
      tensor<sum> right = left;
      left.add_gradient(along_x[column], along_y[column]);
      right.add_gradient(along_x[column + Window], along_y[column + Window]);
      sums[column] = add_row(column, left);
      sums[column + 1] = add_row(column + 1, right);
    }
  }

 private:
  __device__ void find_gradients(const unsigned (&pixels)[lane_columns], int row_sign, value* along_x,
                                 value* along_y) {
    value level[lane_columns + 2];
    value change[lane_columns + 2];
#pragma unroll
    for (int column = 0; column < lane_columns; ++column) {
      const auto below = static_cast<value>(pixels[column]);
      level[column + 1] = above_[column] + below + 2 * middle_[column];
      change[column + 1] = (below - above_[column]) * row_sign;
      above_[column] = middle_[column];
      middle_[column] = below;
    }
    borrow_neighbours<1, 1>(level);
    borrow_neighbours<1, 1>(change);
#pragma unroll
    for (int column = 0; column < lane_columns; ++column) {
      along_x[column] = (level[column + 2] - level[column]) * signs_[column];
      along_y[column] = change[column] + change[column + 2] + 2 * change[column + 1];
    }
  }

  __device__ tensor<sum> add_row(int column, const tensor<sum>& row) {
    const tensor<sum> total = last_rows_[Window - 2][column] + row;
#pragma unroll
    for (int rows = Window - 2; rows > 0; --rows)
      last_rows_[rows][column] = last_rows_[rows - 1][column] + row;
    last_rows_[0][column] = row;
    return total;
  }

  value signs_[lane_columns];
  value above_[lane_columns] = {};
  value middle_[lane_columns] = {};
  tensor<sum> last_rows_[Window - 1][lane_columns] = {};  // the sums of the last row, the last two, and so on
};

// Loads a lane's columns of each row in turn, some steps before they are wanted.
template <class Pixel>
class row_reader {
 public:
  static constexpr int in_flight = 2;

  __device__ row_reader(const image_view<const Pixel>& image, point first, int frame)
      : image_(image), frame_(frame), next_(first.y) {
#pragma unroll
    for (int column = 0; column < lane_columns; ++column)
      columns_[column] = mirrored_once(first.x + column, image.width());
#pragma unroll
    for (int slot = 0; slot < in_flight; ++slot) ask_for_next(slot);
  }

  // Calls visit(pixels, y). The slots take turns.
  template <class Visit>
  __device__ void take(int slot, const Visit& visit) {
    visit(pending_[slot], next_ - in_flight);
    ask_for_next(slot);
  }

 private:
  __device__ void ask_for_next(int slot) {
    const Pixel* row = image_.row(mirrored_once(next_++, image_.height()), frame_);
    asm("" : "+l"(row));  // or the compiler would work it out again for each column
#pragma unroll
    for (int column = 0; column < lane_columns; ++column)
      pending_[slot][column] = __ldg(row + columns_[column]);
  }

  const image_view<const Pixel>& image_;
  int frame_;
  int next_;
  unsigned columns_[lane_columns];
  unsigned pending_[in_flight][lane_columns];
};

// Stores a lane's scores a row at a time, and keeps the highest of each column. It has no branch, since one
// would cost the loop round it a copy of every register that it carries.
class score_writer {
 public:
  __device__ score_writer(const image_view<float>& response, point first, int frame)
      : target_(reinterpret_cast<std::byte*>(&response(first.x, first.y, frame))),
        stride_(response.row_stride()) {
    const int columns = is_inner_lane() ? response.width() - first.x : 0;
    is_vector_ = columns >= lane_columns &&
                 (reinterpret_cast<std::uintptr_t>(target_) | stride_) % sizeof(float4) == 0;
    loose_columns_ = is_vector_ ? 0 : columns;
  }

  __device__ void write(const float (&scores)[lane_columns], bool is_row) {
    if (is_row && is_vector_) stream_four(target_, scores);
#pragma unroll
    for (int column = 0; column < lane_columns; ++column) {
      if (is_row && column < loose_columns_) store_one(target_ + column * sizeof(float), scores[column]);
      if (is_row) highest_[column] = fmaxf(highest_[column], scores[column]);
    }
    target_ += stride_;
  }

  [[nodiscard]] __device__ float highest(int column) const { return highest_[column]; }

 private:
  // CUDA's __stcs and __stwb do the same, but clang's headers lack them.
  __device__ static void stream_four(void* target, const float (&scores)[lane_columns]) {
    asm("st.global.cs.v4.f32 [%0], {%1, %2, %3, %4};" ::"l"(target), "f"(scores[0]), "f"(scores[1]),
        "f"(scores[2]), "f"(scores[3])
        : "memory");
  }
  __device__ static void store_one(void* target, float score) {
    asm("st.global.wb.f32 [%0], %1;" ::"l"(target), "f"(score) : "memory");
  }

  std::byte* target_;
  std::int64_t stride_;
  bool is_vector_;
  int loose_columns_;
  float highest_[lane_columns] = {};
};

// The highest strength that counts among those that a lane has written. A mask makes it read them back.
template <class Pixel>
__device__ std::int32_t strongest_written(const response_job<Pixel>& job, const score_writer& writer,
                                          point first, int end, int frame) {
  const int columns = is_inner_lane() ? job.image.width() - first.x : 0;
  std::int32_t strongest = 0;
  if (job.mask.data() == nullptr) {
#pragma unroll
    for (int column = 0; column < lane_columns; ++column) {
      if (column < columns) strongest = larger(strongest, strength_of(writer.highest(column)));
    }
    return strongest;
  }
#pragma unroll 4
  for (int y = first.y; y < end; ++y) {
#pragma unroll
    for (int column = 0; column < lane_columns; ++column) {
      if (column >= columns) continue;
      const std::int32_t strength = strength_of(job.response(first.x + column, y, frame));
      strongest = larger(strongest, strength & (job.mask(first.x + column, y, frame) != 0 ? ~0 : 0));
    }
  }
  return strongest;
}

// Scores `rows` rows from `corner` on, and returns the lane's highest strength.
template <int Window, corner_measure Measure, class Pixel>
__device__ std::int32_t score_strip(const response_job<Pixel>& job, point corner, int rows, int frame) {
  using window_type = tensor_window<Pixel, Window>;
  constexpr int in_flight = row_reader<Pixel>::in_flight;
  constexpr int lead_in = divide_up(Window + 1, in_flight) * in_flight;
  const point first{lane_x(corner.x), corner.y};
  const int end = smaller(corner.y + rows, job.image.height());
  row_reader<Pixel> reader{job.image, {first.x, first.y + window_type::forward + 1 - lead_in}, frame};
  window_type window{first.x, job.image.width()};
  score_writer writer{job.response, first, frame};
  tensor<typename window_type::sum> sums[lane_columns];
  const auto advance = [&](const auto& pixels, int y) {
    window.advance(pixels, mirror_sign(y - 1, job.image.height()), sums);
  };

#pragma unroll 1
  for (int row = 0; row < lead_in; row += in_flight) {
#pragma unroll
    for (int slot = 0; slot < in_flight; ++slot) reader.take(slot, advance);
  }
#pragma unroll 1
  for (int y = first.y; y < end; y += in_flight) {
#pragma unroll
    for (int slot = 0; slot < in_flight; ++slot) {
      reader.take(slot, advance);
      float scores[lane_columns];
#pragma unroll
      for (int column = 0; column < lane_columns; ++column)
        scores[column] = job.scorer.template score<Measure>(sums[column]);
      writer.write(scores, y + slot < end);
    }
  }
  return strongest_written(job, writer, first, end, frame);
}

}  // namespace muster::detail
