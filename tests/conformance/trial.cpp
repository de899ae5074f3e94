#include "conformance/trial.hpp"

#include <algorithm>
#include <array>

namespace muster::tests {
namespace {

scene adapted_to(const input_form& input, scene setting) {
  if (!input.has_mask()) setting.mask = masking::none;
  if (input.has_rows()) return setting;
  const extent size = setting.size;
  if (input.kind == input_kind::counts) {
    setting.size = {input.counts_size.width, input.counts_size.height, size.batch};
  } else if (input.kind == input_kind::list) {
    setting.size = {size.width * size.height, 1, size.batch};
  } else {
    setting.size = {size.width * size.height * size.batch, 1};
  }
  setting.input = {.offset = setting.input.offset, .fenced = setting.input.fenced};
  return setting;
}

// The frames of a list or of counts touch, so they are placed as one row.
extent placed_size(const input_form& input, extent size) {
  if (input.has_rows()) return size;
  const int extra_words = input.kind == input_kind::counts ? bin_counts_view::extra_words : 0;
  return {(size.width + extra_words) * size.height * size.batch, 1};
}

// A stride of 0 can only show rows or frames that are equal.
std::vector<std::uint32_t> draws_for(painter paint, extent size, const layout& shape, content fill,
                                     std::uint32_t seed) {
  std::vector<std::uint32_t> draws;
  draws.reserve(item_count(size));
  random_numbers random{seed};
  picture<std::uint32_t> frame;
  for (int index = 0; index < size.batch; ++index) {
    if (index == 0 || shape.frames != order::repeated) {
      const content busy_or_idle = index % 2 == 0 ? content::noise : content::no_hit;
      frame = {size.width, size.height};
      paint(frame, fill == content::busy_and_idle ? busy_or_idle : fill, random);
    }
    for (int y = 0; y < size.height; ++y) {
      const std::uint32_t* row = frame.pixels.data() + frame.index(0, shape.rows == order::repeated ? 0 : y);
      draws.insert(draws.end(), row, row + size.width);
    }
  }
  return draws;
}

history history_of(const scene& setting, std::size_t frame) {
  return frame % 2 == 0 ? setting.input_list : history::partly_full;
}

bool lost_items(history past) { return past == history::overflowed || past == history::incomplete; }

list_state state_for(history past, std::uint64_t capacity, random_numbers& random) {
  const std::uint64_t most = capacity - random.below(capacity / 3 + 1);
  switch (past) {
    case history::full:
      return {.found = capacity};
    case history::empty:
      return {};
    case history::overflowed:
      // Its low 32 bits alone would look like a short list.
      return {.found = (std::uint64_t{1} << 32) + capacity / 2};
    case history::incomplete:
      return {.found = most, .incomplete = 1};
    case history::partly_full:
      break;
  }
  return {.found = most};
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const scene& setting) {
  constexpr std::array fills{"noise", "sparse", "no hit", "one hit", "all hit", "busy and idle"};
  constexpr std::array histories{"partly full", "full", "empty", "overflowed", "incomplete"};
  out << text_of(setting.size) << "; " << fills.at(static_cast<std::size_t>(setting.fill)) << ", seed "
      << setting.seed << "; input at " << setting.input << "; any input list "
      << histories.at(static_cast<std::size_t>(setting.input_list));
  if (setting.mask != masking::none) {
    out << "; " << (setting.mask == masking::shared ? "shared" : "per-frame") << " mask at "
        << setting.mask_layout;
  }
  if (setting.capacity) out << "; capacity " << *setting.capacity;
  return out << "; output at " << setting.output;
}

trial::trial(context& context, const operation& subject, const scene& setting)
    : context_(&context),
      subject_(&subject),
      setting_(adapted_to(subject.input, setting)),
      input_(context, placed_size(subject.input, setting_.size), subject.input.type, setting_.input) {
  const extent size = setting_.size;
  if (subject.input.kind == input_kind::list) input_states_ = {context, size.batch};
  arguments_.input = input_.view().data();
  arguments_.input_states = input_states_.data();
  arguments_.input_memory = context.memory();
  arguments_.size = size;
  arguments_.length = size.width;
  arguments_.row_stride = input_.view().row_stride();
  arguments_.frame_stride = input_.view().frame_stride();
  if (setting_.mask != masking::none) {
    const extent mask_size{size.width, size.height, setting_.mask == masking::shared ? 1 : size.batch};
    const image_view<std::byte> mask =
        mask_.emplace(context, mask_size, type_of<std::uint8_t>, setting_.mask_layout).view();
    arguments_.mask = {reinterpret_cast<const std::uint8_t*>(mask.data()), mask.memory(), mask_size,
                       mask.row_stride(), mask.frame_stride()};
  }
  const std::int64_t capacity = setting_.capacity.value_or(std::int64_t{size.width} * size.height);
  output_ = place_output(context, subject.output, size, capacity, setting_.output);
  output_->describe(arguments_);
  load(setting.fill, setting.seed, setting.input_list);
}

// Also poisons the items that each frame has room for but doesn't hold.
std::vector<list_state> trial::load_states(bytes& items) {
  const auto capacity = static_cast<std::uint64_t>(setting_.size.width);
  const std::size_t item_size = subject_->input.type.size;
  random_numbers random{setting_.seed};
  std::vector<list_state> states;
  for (std::size_t frame = 0; frame < static_cast<std::size_t>(setting_.size.batch); ++frame) {
    states.push_back(state_for(history_of(setting_, frame), capacity, random));
    const std::uint64_t stored = std::min(states.back().found, capacity);
    std::fill_n(items.data() + (frame * capacity + stored) * item_size, (capacity - stored) * item_size,
                poison);
  }
  upload(*context_, host_view(states), input_states_.view());
  return states;
}

bytes trial::with_extra_words(const bytes& bins) const {
  const extent size = setting_.size;
  const std::vector<std::uint64_t> counts = items_of<std::uint64_t>(bins);
  bytes rows;
  for (int row = 0; row < size.height * size.batch; ++row) {
    const auto first = counts.begin() + row * size.width;
    const history past = history_of(setting_, static_cast<std::size_t>(row / size.height));
    const bytes words = row_of({.counts = {first, first + size.width}, .incomplete = lost_items(past)});
    rows.insert(rows.end(), words.begin(), words.end());
  }
  return rows;
}

// Returns the mask's frames, or one that admits everything.
std::vector<std::uint8_t> trial::load_mask() {
  std::vector<std::uint8_t> admits;
  if (!mask_) {
    admits.assign(item_count({setting_.size.width, setting_.size.height}), 1);
    return admits;
  }
  for (const std::uint32_t draw :
       draws_for(paint_items, mask_->view().extent(), setting_.mask_layout, content::noise, ~setting_.seed)) {
    // Any one bit must admit a pixel.
    admits.push_back(static_cast<std::uint8_t>(1U << (draw >> 16) % 12));
  }
  mask_->write(std::as_bytes(std::span{admits}));
  return admits;
}

void trial::load(content fill, std::uint32_t seed, history input_list) {
  setting_.fill = fill;
  setting_.seed = seed;
  setting_.input_list = input_list;
  const extent size = setting_.size;
  const bool is_list = subject_->input.kind == input_kind::list;
  const std::size_t frame_items = item_count({size.width, size.height});
  const std::size_t item_size = subject_->input.type.size;

  bytes items = subject_->input.make(draws_for(subject_->input.paint, size, setting_.input, fill, seed));
  const std::vector<list_state> states = is_list ? load_states(items) : std::vector<list_state>{};
  const std::vector<std::uint8_t> admits = load_mask();
  input_.write(subject_->input.kind == input_kind::counts ? with_extra_words(items) : items);
  reset_output();

  expected_.clear();
  if (subject_->reference == nullptr) return;
  for (std::size_t frame = 0; frame < static_cast<std::size_t>(size.batch); ++frame) {
    const std::size_t stored =
        is_list ? std::min<std::size_t>(states[frame].found, frame_items) : frame_items;
    const std::uint8_t* mask =
        admits.data() + (setting_.mask == masking::per_frame ? frame * frame_items : 0);
    const input_frame input{
        std::span{items}.subspan(frame * frame_items * item_size, stored * item_size),
        {is_list ? static_cast<int>(stored) : size.width, size.height, {mask, mask + stored}}};
    const bool incomplete = subject_->input.has_history() && lost_items(history_of(setting_, frame));
    expected_.push_back({subject_->reference(input), incomplete});
  }
}

const bytes& trial::expected(int frame) const { return expected_.at(static_cast<std::size_t>(frame)).items; }

std::int64_t trial::expected_count(int frame) const {
  return static_cast<std::int64_t>(expected(frame).size() / subject_->output.type.size);
}

testing::AssertionResult trial::matches_reference() const {
  const testing::AssertionResult result = output_->holds(expected_);
  if (result) return result;
  return testing::AssertionFailure() << subject_->name << " on " << setting_ << "\n" << result.message();
}

testing::AssertionResult conforms(context& context, const operation& subject, const scene& setting) {
  try {
    const trial attempt{context, subject, setting};
    attempt.run();
    return attempt.matches_reference();
  } catch (const error& failure) {
    return testing::AssertionFailure() << subject.name << " on " << setting << "\nthrew: " << failure.what();
  }
}

}  // namespace muster::tests
