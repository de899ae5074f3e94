#include "array.hpp"

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <string>

namespace muster::python {
namespace {

using code = nb::dlpack::dtype_code;

const char* kind_name(code kind) {
  switch (kind) {
    case code::Int:
      return "int";
    case code::UInt:
      return "uint";
    case code::Float:
      return "float";
    case code::Bfloat:
      return "bfloat";
    case code::Complex:
      return "complex";
    default:
      return "float";  // the rest are small floats
  }
}

// Anything larger is past every limit, and the library says which.
int clamped(std::int64_t size) { return static_cast<int>(std::min<std::int64_t>(size, INT_MAX)); }

}  // namespace

array::array(nb::handle exported) {
  if (!nb::try_cast(exported, data_, /*convert=*/false)) throw nb::buffer_error("DLPack can't describe it");
  shape_ = nb::steal<nb::tuple>(PyTuple_New(static_cast<Py_ssize_t>(data_.ndim())));
  for (std::size_t axis = 0; axis < data_.ndim(); ++axis)
    PyTuple_SetItem(shape_.ptr(), static_cast<Py_ssize_t>(axis), nb::int_{data_.shape(axis)}.release().ptr());
}

nb::str array::dtype() const {
  const auto kind = static_cast<code>(data_.dtype().code);
  if (kind == code::Bool) return nb::str{"bool"};
  return nb::str{(kind_name(kind) + std::to_string(data_.dtype().bits)).c_str()};
}

memory_kind array::memory() const {
  const int type = data_.device_type();
  return type == nb::device::cpu::value || type == nb::device::cuda_host::value ? memory_kind::host
                                                                                : memory_kind::device;
}

bool array::is_packed() const {
  const auto axes = static_cast<int>(data_.ndim());
  if (data_.size() == 0) return true;
  return start() % data_.itemsize() == 0 && (data_.size() == 1 || joint_stride(0, axes) == 1);
}

std::int64_t array::joint_size(int first, int end) const {
  std::int64_t size = 1;
  for (int axis = first; axis < end; ++axis) size *= static_cast<std::int64_t>(data_.shape(axis));
  return size;
}

// The one stride, in items, that steps through these axes in order. An axis of size 1 has no say.
std::optional<std::int64_t> array::joint_stride(int first, int end) const {
  std::int64_t stride = 0;
  std::int64_t size = 1;
  for (int axis = end - 1; axis >= first; --axis) {
    if (data_.shape(axis) == 1) continue;
    if (size == 1) stride = data_.stride(axis);
    if (data_.stride(axis) != stride * size) return std::nullopt;
    size *= static_cast<std::int64_t>(data_.shape(axis));
  }
  return stride;
}

std::optional<array::layout> array::layout_of(bool colour) const {
  const auto axes = static_cast<int>(data_.ndim());
  const int columns = axes - (colour ? 2 : 1);
  const int rows = std::max(columns - 1, 0);
  if (columns < 0) return std::nullopt;

  const std::int64_t row_items = joint_size(columns, axes);
  layout found{.size = {clamped(joint_size(columns, columns + 1)), clamped(joint_size(rows, columns)),
                        clamped(joint_size(0, rows))},
               .channels = clamped(joint_size(columns + 1, axes))};
  if (data_.size() == 0) return found;
  if (start() % data_.itemsize() != 0 || (row_items > 1 && joint_stride(columns, axes) != 1))
    return std::nullopt;

  // Rows may repeat, but not overlap in part.
  const auto bytes_apart = [&](int first, int end) -> std::optional<std::int64_t> {
    const std::optional<std::int64_t> stride = joint_stride(first, end);
    if (!stride || (*stride != 0 && std::abs(*stride) < row_items)) return std::nullopt;
    return *stride * static_cast<std::int64_t>(data_.itemsize());
  };
  const std::optional<std::int64_t> row_stride = bytes_apart(rows, columns);
  const std::optional<std::int64_t> frame_stride = bytes_apart(0, rows);
  if (!row_stride || !frame_stride) return std::nullopt;
  found.row_stride = *row_stride;
  found.frame_stride = *frame_stride;
  return found;
}

array::layout array::checked_layout(bool colour) const {
  const std::optional<layout> rows = layout_of(colour);
  if (!rows) throw error{error_code::invalid_argument, "the array's rows aren't contiguous"};
  return *rows;
}

sample_type array::type() const {
  const auto kind = static_cast<code>(data_.dtype().code);
  if (kind == code::Float) return sample_type::float32;
  if (data_.itemsize() == 1) return kind == code::Int ? sample_type::int8 : sample_type::uint8;
  if (data_.itemsize() == 2) return kind == code::Int ? sample_type::int16 : sample_type::uint16;
  return kind == code::Int ? sample_type::int32 : sample_type::uint32;
}

any_view array::view(bool colour) const {
  const layout rows = checked_layout(colour);
  if (data_.ndim() == 1) return {data_.data(), memory(), type(), 1, joint_size(0, 1)};
  return {data_.data(), memory(), type(), rows.channels, rows.size, rows.row_stride, rows.frame_stride};
}

}  // namespace muster::python
