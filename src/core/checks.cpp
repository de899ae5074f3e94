// The argument checks that every operation shares.

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "core/backend.hpp"
#include "core/message.hpp"
#include "muster/detail/call.hpp"
#include "muster/detail/sources.hpp"

namespace muster::detail {
namespace {

// No address space is larger, and below it no offset within a view overflows.
constexpr std::int64_t max_span_bytes = std::int64_t{1} << 60;

void check_sizes(const char* operation, const char* name, const region& view) {
  const auto refuse = [&](error_code code, const auto&... reason) {
    throw error{code, message(operation, ": ", name, " is ", view.width, " x ", view.height,
                              " in a batch of ", view.batch, "; ", reason...)};
  };
  if (view.width < 0 || view.height < 0 || view.batch < 0)
    refuse(error_code::invalid_argument, "no size may be negative");
  if (view.batch > max_batch) refuse(error_code::too_large, "a batch has at most ", max_batch, " frames");
  if (view.width > max_items / std::max(view.height, 1) / std::max(view.batch, 1)) {
    refuse(error_code::too_large, "a view has at most ", max_items, " items");
  }
}

void check_stride(const call& call, const char* name, const char* kind, std::int64_t stride, int count,
                  const region& view) {
  if (count <= 1) return;
  const auto refuse = [&](const auto&... reason) {
    call.fail(error_code::invalid_argument,
              message(name, " has a ", kind, " stride of ", stride, " bytes, ", reason...));
  };
  if (stride > max_span_bytes / count || stride < -max_span_bytes / count)
    refuse("which no memory could hold");
  if (stride % view.alignment != 0) refuse("which isn't a multiple of its alignment, ", view.alignment);
  if (stride != 0 && std::abs(stride) < view.row_bytes())
    refuse("but a row takes ", view.row_bytes(), " bytes");
}

struct address_range {
  std::uintptr_t first;
  std::uintptr_t end;
};

address_range addresses_of(const region& view) {
  const std::int64_t last_row = view.row_stride * (view.height - 1);
  const std::int64_t last_frame = view.frame_stride * (view.batch - 1);
  const std::int64_t back = std::min<std::int64_t>(last_row, 0) + std::min<std::int64_t>(last_frame, 0);
  const std::int64_t forward = last_row + last_frame - back + view.row_bytes();
  const auto start = reinterpret_cast<std::uintptr_t>(view.data);
  return {start - static_cast<std::uintptr_t>(-back), start + static_cast<std::uintptr_t>(forward)};
}

const char* name_of(memory_kind memory) { return memory == memory_kind::device ? "device" : "host"; }

}  // namespace

std::size_t checked_item_count(const char* operation, const region& shape) {
  check_sizes(operation, "the size", shape);
  return static_cast<std::size_t>(shape.frame_items() * shape.batch);
}

void check_part_on_host(const char* what, std::int64_t first, std::int64_t count, std::int64_t size) {
  if (first < 0 || count < 0 || first > size || count > size - first) {
    throw error{error_code::invalid_argument,
                message(what, ": ", count, " from ", first, " on don't fit in ", size)};
  }
}

void call::check(const char* name, const region& view, memory_kind memory) const {
  check_sizes(operation_, name, view);
  if (view.empty()) return;
  if (view.memory != memory && view.memory != memory_kind::unified) {
    fail(error_code::wrong_memory, message(name, " is in ", name_of(view.memory), " memory, but must be in ",
                                           name_of(memory), " memory; upload and download_sync move data"));
  }
  if (view.data == nullptr) fail(error_code::invalid_argument, message(name, " is null but not empty"));
  if (const auto excess =
          reinterpret_cast<std::uintptr_t>(view.data) % static_cast<unsigned>(view.alignment)) {
    fail(error_code::invalid_argument,
         message(name, " starts ", excess, " bytes past a multiple of its alignment, ", view.alignment));
  }
  check_stride(*this, name, "row", view.row_stride, view.height, view);
  check_stride(*this, name, "frame", view.frame_stride, view.batch, view);
}

void call::check(const char* name, const region& view) const { check(name, view, backend_.memory()); }

void call::check(const char* name, const raw_list& list, int batch) const {
  check(name, list.items);
  check(name, list.state_region());
  if (list.items.batch != batch) {
    fail(error_code::invalid_argument,
         message(name, " has a batch of ", list.items.batch, ", but needs ", batch));
  }
}

void call::check_bins(const char* name, int bins, int channels) const {
  if (bins < 1 || channels < 1) {
    fail(error_code::invalid_argument,
         message(name, " has ", bins, " bins and ", channels, " channels; it needs at least one of each"));
  }
  if (bins > max_bins)
    fail(error_code::too_large, message(name, " has ", bins, " bins; the most is ", max_bins));
}

void call::check(const char* name, const bin_counts_view& counts, int channels, int batch) const {
  check_bins(name, counts.bins(), counts.channels());
  check(name, region_of(counts));
  if (counts.channels() != channels || counts.batch() != batch) {
    fail(error_code::invalid_argument, message(name, " has ", counts.channels(), " channels and a batch of ",
                                               counts.batch(), ", but needs ", channels, " and ", batch));
  }
}

void call::check_extent(const char* name, extent size) const {
  check_sizes(operation_, name, {.width = size.width, .height = size.height, .batch = size.batch});
  if (size.width > max_side || size.height > max_side) {
    fail(error_code::too_large,
         message(name, " is ", size.width, " x ", size.height, "; a side is at most ", max_side));
  }
}

void call::check_image(const char* name, const region& image) const {
  check_extent(name, {static_cast<int>(image.width), image.height, image.batch});
  check(name, image);
}

void call::check_output_image(const char* name, const region& output, extent size) const {
  check_image(name, output);
  if (output.width != size.width || output.height != size.height || output.batch != size.batch) {
    fail(error_code::invalid_argument,
         message(name, " is ", output.width, " x ", output.height, " in a batch of ", output.batch,
                 ", but needs ", size.width, " x ", size.height, " in a batch of ", size.batch));
  }
  if (output.empty()) return;
  // Whole frames follow each other, or else whole sets of one row from each frame do.
  const auto repeats = [](std::int64_t stride, int count) { return count > 1 && stride == 0; };
  const auto nest = [&](std::int64_t inner, int inner_count, std::int64_t outer, int outer_count) {
    return outer_count == 1 || std::abs(outer) >= std::abs(inner) * (inner_count - 1) + output.row_bytes();
  };
  if (repeats(output.row_stride, output.height) || repeats(output.frame_stride, output.batch) ||
      !(nest(output.row_stride, output.height, output.frame_stride, output.batch) ||
        nest(output.frame_stride, output.batch, output.row_stride, output.height))) {
    fail(error_code::overlap, message(name, " overlaps itself, with a row stride of ", output.row_stride,
                                      " bytes and a frame stride of ", output.frame_stride));
  }
}

void call::check_samples(const char* name, const any_view& view, int most_channels) const {
  if (view.type() < sample_type::uint8 || view.type() > sample_type::float32) {
    fail(error_code::invalid_argument,
         message(name, " has the unknown sample type ", static_cast<int>(view.type())));
  }
  if (view.channels() < 1 || view.channels() > most_channels) {
    fail(error_code::invalid_argument, message(name, " has ", view.channels(),
                                               " channels; it needs at least 1 and at most ", most_channels));
  }
  if (view.is_image()) {
    check_image(name, view.region());
  } else {
    check(name, view.region());
  }
}

mask_view call::check_mask(const mask_view& mask, const region& input, bool input_is_image) const {
  if (mask.data() == nullptr && mask.extent() == extent{}) return {};
  if (!input_is_image)
    fail(error_code::invalid_argument, "options.mask is set, but the input isn't an image");
  check("options.mask", region_of(mask));
  if (mask.width() != input.width || mask.height() != input.height ||
      (mask.batch() != input.batch && mask.batch() != 1)) {
    fail(error_code::invalid_argument,
         message("options.mask is ", mask.width(), " x ", mask.height(), " in a batch of ", mask.batch(),
                 ", but the input is ", input.width, " x ", input.height, " in a batch of ", input.batch));
  }
  return {mask.data(),
          mask.memory(),
          {mask.width(), mask.height(), input.batch},
          mask.row_stride(),
          mask.batch() == 1 ? 0 : mask.frame_stride()};
}

void call::check_apart(const char* name, const region& output, const char* input_name,
                       const region& input) const {
  if (output.empty() || input.empty() || input.data == nullptr) return;
  const address_range written = addresses_of(output);
  const address_range read = addresses_of(input);
  if (written.first < read.end && read.first < written.end) {
    fail(error_code::overlap,
         message(name, " overlaps ", input_name, " by ",
                 std::min(written.end, read.end) - std::max(written.first, read.first), " bytes"));
  }
}

void call::check_apart(const char* name, const raw_list& output, const char* input_name,
                       const region& input) const {
  check_apart(name, output.items, input_name, input);
  check_apart(name, output.state_region(), input_name, input);
}

void check_apart(const call& call, const char* name, const region& output, const raw_source& source) {
  call.check_apart(name, output, "the input", source.items);
  call.check_apart(name, output, "the input",
                   packed_region(source.states, source.items.memory, source.items.batch));
  call.check_apart(name, output, "options.mask", region_of(source.mask));
}

}  // namespace muster::detail
