#include "conformance/placed_output.hpp"

#include <algorithm>

#include "support/expect.hpp"

namespace muster::tests {
namespace {

// A list or counts. One allocation holds a margin, the states, a margin, the items or counts, and a margin.
class packed_output : public placed_output {
 public:
  packed_output(context& context, const output_form& form, extent size, std::int64_t capacity, int offset)
      : context_(&context), form_(&form), batch_(size.batch), capacity_(capacity) {
    std::int64_t frame_items = capacity;
    if (!form.is_list()) {
      const extent counts = form.counts_size(size);
      capacity_ = counts.width;
      channels_ = counts.height;
      frame_items = channels_ * (capacity_ + bin_counts_view::extra_words);
    }
    const auto batch = static_cast<std::size_t>(batch_);
    states_bytes_ = form.is_list() ? batch * sizeof(list_state) : 0;
    items_start_ = 2 * margin + states_bytes_ + static_cast<std::size_t>(offset) * form.type.alignment;
    frame_bytes_ = static_cast<std::size_t>(frame_items) * form.type.size;
    memory_ = {context, static_cast<std::int64_t>(items_start_ + batch * frame_bytes_ + margin)};
  }

  void describe(arguments& call) const override {
    call.output = memory_.data() + items_start_;
    call.output_states = reinterpret_cast<list_state*>(memory_.data() + margin);
    call.output_memory = context_->memory();
    call.capacity = capacity_;
    call.channels = channels_;
    call.output_batch = batch_;
  }

  void refill() override {
    const bytes output = fresh();
    upload(*context_, host_view(output), memory_.view());
  }

  [[nodiscard]] testing::AssertionResult holds(const std::vector<expectation>& frames) const override {
    bytes output = download_sync(*context_, memory_.view());
    for (std::size_t frame = 0; frame < frames.size(); ++frame) {
      const auto room = std::span{output}.subspan(items_start_ + frame * frame_bytes_, frame_bytes_);
      const auto result = form_->is_list() ? list_holds(state_of(output, frame), room, frames[frame])
                                           : counts_hold(room, frames[frame]);
      if (!result) return testing::AssertionFailure() << "frame " << frame << ": " << result.message();
    }

    std::fill_n(&output[margin], states_bytes_, poison);
    std::fill_n(&output[items_start_], frames.size() * frame_bytes_, poison);
    if (const auto result = same_items(output, bytes(output.size(), poison)); !result) {
      return testing::AssertionFailure()
             << "it wrote outside the output, whose states start at byte " << margin << " and items at "
             << items_start_ << ": " << result.message();
    }
    return testing::AssertionSuccess();
  }

  [[nodiscard]] testing::AssertionResult is_untouched() const override {
    return same_items(download_sync(*context_, memory_.view()), fresh());
  }

  // A list's slots past its stored items hold nothing that is promised.
  [[nodiscard]] bytes snapshot() const override {
    bytes output = download_sync(*context_, memory_.view());
    for (std::size_t frame = 0; frame < states_bytes_ / sizeof(list_state); ++frame) {
      const std::size_t stored_bytes =
          std::min(state_of(output, frame).found, static_cast<std::uint64_t>(capacity_)) * form_->type.size;
      std::fill_n(&output[items_start_ + frame * frame_bytes_ + stored_bytes], frame_bytes_ - stored_bytes,
                  poison);
    }
    return output;
  }

 private:
  static constexpr std::size_t margin = 256;

  static list_state state_of(const bytes& output, std::size_t frame) {
    return items_of<list_state>(
        std::span{output}.subspan(margin + frame * sizeof(list_state), sizeof(list_state)))[0];
  }

  [[nodiscard]] bytes fresh() const {
    bytes output(static_cast<std::size_t>(memory_.size()), poison);
    if (form_->accumulates)
      std::fill_n(&output[items_start_], output.size() - margin - items_start_, std::byte{0});
    return output;
  }

  [[nodiscard]] testing::AssertionResult counts_hold(std::span<const std::byte> room,
                                                     const expectation& expected) const {
    std::vector<std::uint64_t> words = items_of<std::uint64_t>(expected.items);
    const bin_counts_view rows{words.data(), memory_kind::host, static_cast<int>(capacity_), channels_};
    for (int channel = 0; channel < channels_; ++channel) {
      rows.row(channel)[rows.bins() + bin_counts_view::incomplete_word] = expected.incomplete ? 1 : 0;
    }
    return same_items(items_of<std::uint64_t>(room), words)
           << "; a row is " << rows.bins() << " bins, then below, above, NaN and incomplete";
  }

  [[nodiscard]] testing::AssertionResult list_holds(list_state state, std::span<const std::byte> room,
                                                    const expectation& expected) const {
    const list_state right{expected.items.size() / form_->type.size, expected.incomplete ? 1U : 0U};
    const std::size_t stored_bytes = std::min(expected.items.size(), frame_bytes_);
    const testing::AssertionResult items =
        same_bytes(room.first(stored_bytes), std::span{expected.items}.first(stored_bytes), form_->type);
    if (state == right) return items;
    return testing::AssertionFailure()
           << "found " << state.found << " and incomplete " << state.incomplete << " should be "
           << right.found << " and " << right.incomplete << "; " << items.message();
  }

  context* context_;
  const output_form* form_;
  int batch_;
  std::int64_t capacity_;  // or the number of bins
  int channels_ = 1;
  std::size_t states_bytes_ = 0;
  std::size_t items_start_ = 0;
  std::size_t frame_bytes_ = 0;
  array<std::byte> memory_;
};

class image_output : public placed_output {
 public:
  image_output(context& context, const item_type& type, extent size, const layout& shape)
      : type_(type), image_(context, size, type, shape) {}

  void describe(arguments& call) const override {
    const image_view<std::byte> view = image_.view();
    call.output = view.data();
    call.output_memory = view.memory();
    call.capacity = view.width();
    call.channels = view.height();
    call.output_batch = view.batch();
    call.output_row_stride = view.row_stride();
    call.output_frame_stride = view.frame_stride();
  }

  void refill() override { image_.write(fresh()); }

  [[nodiscard]] testing::AssertionResult holds(const std::vector<expectation>& frames) const override {
    bytes pixels;
    for (const expectation& frame : frames)
      pixels.insert(pixels.end(), frame.items.begin(), frame.items.end());
    return holds_pixels(pixels);
  }

  [[nodiscard]] testing::AssertionResult is_untouched() const override { return holds_pixels(fresh()); }

  [[nodiscard]] bytes snapshot() const override {
    bytes pixels = image_.read();
    pixels.push_back(image_.gaps_hold_poison() ? poison : ~poison);
    return pixels;
  }

 private:
  [[nodiscard]] bytes fresh() const { return bytes(item_count(image_.view().extent()) * type_.size, poison); }

  [[nodiscard]] testing::AssertionResult holds_pixels(const bytes& pixels) const {
    if (!image_.gaps_hold_poison())
      return testing::AssertionFailure() << "it wrote outside the output's rows";
    return same_bytes(image_.read(), pixels, type_) << "; pixels count in raster order, frame after frame";
  }

  item_type type_;
  placed_image image_;
};

}  // namespace

std::unique_ptr<placed_output> place_output(context& context, const output_form& form, extent size,
                                            std::int64_t capacity, const layout& shape) {
  if (form.is_image()) return std::make_unique<image_output>(context, form.type, size, shape);
  return std::make_unique<packed_output>(context, form, size, capacity, shape.offset);
}

}  // namespace muster::tests
