#include "muster/select.hpp"

#include <cmath>

#include "core/backend.hpp"
#include "core/message.hpp"
#include "select/select_paths.hpp"

namespace muster::detail {
namespace {

key_range key_range_of(const call& call, const value_test& test, sample_type type) {
  if (std::isnan(test.above.value_or(0))) call.fail(error_code::invalid_argument, "test.above is NaN");
  if (std::isnan(test.below.value_or(0))) call.fail(error_code::invalid_argument, "test.below is NaN");
  const sample_keys keys = sample_keys::of(type);
  if (!test.above && !test.below && !test.above_levels && !test.below_levels) {
    const std::int64_t zeros = keys.first_above(0) - keys.first_at_least(0);
    const std::int64_t all = std::int64_t{1} << (8 * size_of(type));
    return {keys, static_cast<std::uint32_t>(keys.first_above(0)),
            static_cast<std::uint32_t>(all - zeros - 1)};
  }
  const std::int64_t first = test.above ? keys.first_above(*test.above) : keys.lowest;
  const std::int64_t last = test.below ? keys.first_at_least(*test.below) - 1 : keys.highest;
  return key_range::of(keys, first, last);
}

frame_levels checked_levels(const call& call, const char* name,
                            const std::optional<array_view<const double>>& levels, int batch,
                            std::initializer_list<region> outputs) {
  if (!levels) return {};
  call.check(name, region_of(*levels));
  if (levels->size() != 1 && levels->size() != batch) {
    call.fail(
        error_code::invalid_argument,
        message(name, " has ", levels->size(), " items; it needs 1, or one for each of ", batch, " frames"));
  }
  for (const region& output : outputs) call.check_apart("the output", output, name, region_of(*levels));
  return {levels->data(), levels->size() == 1 ? 0 : 1};
}

}  // namespace

key_test checked_test(const call& call, const value_test& test, sample_type type, int batch,
                      std::initializer_list<region> outputs) {
  return {key_range_of(call, test, type),
          checked_levels(call, "test.above_levels", test.above_levels, batch, outputs),
          checked_levels(call, "test.below_levels", test.below_levels, batch, outputs)};
}

selection checked_selection(const call& call, const raw_source& input, const raw_list& output,
                            output_kind kind) {
  call.check("the output", output, input.items.batch);
  check_apart(call, "the output", output.items, input);
  check_apart(call, "the output", output.state_region(), input);
  if (kind == output_kind::indices && output.items.item_size == sizeof(std::uint32_t) &&
      input.items.frame_items() - 1 > UINT32_MAX) {
    call.fail(error_code::too_large, message("the input has ", input.items.frame_items(),
                                             " items, which need std::uint64_t indices"));
  }
  return {input, output, kind};
}

void select_ready_made(context& context, const any_view& input, const raw_list& output, output_kind kind,
                       const value_test& test, const select_options& options) {
  call call{context, kind == output_kind::indices ? "select_indices" : "select"};
  call.check_samples("the input", input, 1);
  if (kind == output_kind::points && !input.is_image()) {
    call.fail(error_code::invalid_argument, "the input is an array, which has indices but no points");
  }
  const mask_view mask = call.check_mask(options.mask, input.region(), input.is_image());
  const selection job = checked_selection(call, {.items = input.region(), .mask = mask}, output, kind);
  const key_test keys =
      checked_test(call, test, input.type(), input.region().batch, {output.items, output.state_region()});

  if (keys.fixed.empty || input.region().empty()) {
    call.zero(output.states, static_cast<std::size_t>(output.items.batch) * sizeof(list_state));
  } else if (!call.on_gpu()) {
    select_keys_on_cpu(call, job, keys);
  } else if constexpr (has_cuda) {
    select_keys_on_gpu(call, job, keys);
  }
}

void select_ready_made_values(context& context, const any_view& input, const raw_list& output,
                              sample_type type, const value_test& test, const select_options& options) {
  if (type != input.type()) {
    throw error{
        error_code::invalid_argument,
        message("select: the output has sample type ", static_cast<int>(type), " and the input ",
                static_cast<int>(input.type()), "; they must agree, or use select_indices for indices")};
  }
  select_ready_made(context, input, output, output_kind::values, test, options);
}

}  // namespace muster::detail
