#include "conformance/trial.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace muster::tests {
namespace {

constexpr std::size_t margin = 256;

scene adapted_to(const input_form& input, scene setting) {
  if (input.has_rows()) return setting;
  const extent size = setting.size;
  setting.size = input.has_frames() ? extent{size.width * size.height, 1, size.batch}
                                    : extent{size.width * size.height * size.batch, 1};
  setting.input = {.offset = setting.input.offset, .fenced = setting.input.fenced};
  setting.mask = masking::none;
  return setting;
}

// A list's frames touch, so they are placed as one row.
extent placed_size(const input_form& input, extent size) {
  return input.has_rows() ? size : extent{size.width * size.batch, 1};
}

std::uint32_t draw_for(content fill, bool is_centre, int frame, random_numbers& random) {
  const std::uint32_t draw = random.next();
  const std::uint32_t hit = (passing_level + 20) << 24 | draw >> 8;
  switch (fill) {
    case content::noise:
      return draw;
    case content::sparse:
      return random.below(50) == 0 ? hit : 0;
    case content::one_hit:
      return is_centre ? hit : 0;
    case content::all_hit:
      return hit;
    case content::busy_and_idle:
      return frame % 2 == 0 ? draw : 0;
    case content::no_hit:
      break;
  }
  return 0;
}

// A stride of 0 can only show rows or frames that are equal.
std::vector<std::uint32_t> draws_for(extent size, const layout& shape, content fill, std::uint32_t seed) {
  const std::size_t frame_items = item_count({size.width, size.height});
  std::vector<std::uint32_t> draws(item_count(size));
  random_numbers random{seed};
  std::size_t index = 0;
  for (int frame = 0; frame < size.batch; ++frame) {
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x, ++index) {
        if (shape.frames == order::repeated && frame > 0) {
          draws[index] = draws[index - frame_items];
        } else if (shape.rows == order::repeated && y > 0) {
          draws[index] = draws[index - static_cast<std::size_t>(size.width)];
        } else {
          draws[index] = draw_for(fill, x == size.width / 2 && y == size.height / 2, frame, random);
        }
      }
    }
  }
  return draws;
}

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
  return out << "; output at offset " << setting.output_offset;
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
  place_output();
  load(setting.fill, setting.seed, setting.input_list);
}

void trial::place_output() {
  const output_form& form = subject_->output;
  const extent size = setting_.size;
  const auto batch = static_cast<std::size_t>(size.batch);
  const std::int64_t capacity = setting_.capacity.value_or(std::int64_t{size.width} * size.height);
  const std::int64_t words = std::int64_t{form.channels} * (form.bins + bin_counts_view::extra_words);
  states_bytes_ = form.is_list() ? batch * sizeof(list_state) : 0;
  items_start_ =
      2 * margin + states_bytes_ + static_cast<std::size_t>(setting_.output_offset) * form.type.alignment;
  frame_bytes_ = static_cast<std::size_t>(form.is_list() ? capacity : words) * form.type.size;
  output_ = {*context_, static_cast<std::int64_t>(items_start_ + batch * frame_bytes_ + margin)};

  arguments_.output = output_.data() + items_start_;
  arguments_.output_states = reinterpret_cast<list_state*>(output_.data() + margin);
  arguments_.output_memory = context_->memory();
  arguments_.capacity = form.is_list() ? capacity : form.bins;
  arguments_.channels = form.channels;
  arguments_.output_batch = size.batch;
}

// Also poisons the items that each frame has room for but doesn't hold.
std::vector<list_state> trial::load_states(bytes& items) {
  const auto capacity = static_cast<std::uint64_t>(setting_.size.width);
  const std::size_t item_size = subject_->input.type.size;
  random_numbers random{setting_.seed};
  std::vector<list_state> states;
  for (std::size_t frame = 0; frame < static_cast<std::size_t>(setting_.size.batch); ++frame) {
    states.push_back(
        state_for(frame % 2 == 0 ? setting_.input_list : history::partly_full, capacity, random));
    const std::uint64_t stored = std::min(states.back().found, capacity);
    std::fill_n(items.data() + (frame * capacity + stored) * item_size, (capacity - stored) * item_size,
                poison);
  }
  upload(*context_, host_view(states), input_states_.view());
  return states;
}

// Returns the mask's frames, or one that admits everything.
std::vector<std::uint8_t> trial::load_mask() {
  std::vector<std::uint8_t> admits;
  if (!mask_) {
    admits.assign(item_count({setting_.size.width, setting_.size.height}), 1);
    return admits;
  }
  for (const std::uint32_t draw :
       draws_for(mask_->view().extent(), setting_.mask_layout, content::noise, ~setting_.seed)) {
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

  bytes items = subject_->input.make(draws_for(size, setting_.input, fill, seed));
  const std::vector<list_state> states = is_list ? load_states(items) : std::vector<list_state>{};
  const std::vector<std::uint8_t> admits = load_mask();
  input_.write(items);
  reset_output();

  expected_.clear();
  for (std::size_t frame = 0; frame < static_cast<std::size_t>(size.batch); ++frame) {
    const list_state state = is_list ? states[frame] : list_state{.found = frame_items};
    const std::size_t stored = std::min<std::size_t>(state.found, frame_items);
    const std::uint8_t* mask =
        admits.data() + (setting_.mask == masking::per_frame ? frame * frame_items : 0);
    const input_frame input{
        std::span{items}.subspan(frame * frame_items * item_size, stored * item_size),
        {is_list ? static_cast<int>(stored) : size.width, size.height, {mask, mask + stored}}};
    expected_.push_back({subject_->reference(input), state.incomplete != 0 || state.found > frame_items});
  }
}

bytes trial::fresh_output() const {
  bytes output(static_cast<std::size_t>(output_.size()), poison);
  if (subject_->output.accumulates) {
    std::fill_n(&output[items_start_], output.size() - margin - items_start_, std::byte{0});
  }
  return output;
}

void trial::reset_output() {
  const bytes output = fresh_output();
  upload(*context_, host_view(output), output_.view());
}

std::int64_t trial::expected_count(int frame) const {
  return static_cast<std::int64_t>(expected_.at(static_cast<std::size_t>(frame)).items.size() /
                                   subject_->output.type.size);
}

testing::AssertionResult trial::frame_matches(const bytes& output, std::size_t frame) const {
  const output_form& form = subject_->output;
  const expectation& expected = expected_[frame];
  const auto room = std::span{output}.subspan(items_start_ + frame * frame_bytes_, frame_bytes_);
  if (!form.is_list()) {
    std::vector<std::uint64_t> words = items_of<std::uint64_t>(expected.items);
    const bin_counts_view rows{words.data(), memory_kind::host, form.bins, form.channels};
    for (int channel = 0; channel < form.channels; ++channel) {
      rows.row(channel)[form.bins + bin_counts_view::incomplete_word] = expected.incomplete ? 1 : 0;
    }
    return same_items(items_of<std::uint64_t>(room), words)
           << "; a row is " << form.bins << " bins, then below, above, NaN and incomplete";
  }

  const list_state state = items_of<list_state>(
      std::span{output}.subspan(margin + frame * sizeof(list_state), sizeof(list_state)))[0];
  const list_state right{expected.items.size() / form.type.size, expected.incomplete ? 1U : 0U};
  const std::size_t stored_bytes = std::min(expected.items.size(), frame_bytes_);
  const testing::AssertionResult items =
      same_bytes(room.first(stored_bytes), std::span{expected.items}.first(stored_bytes), form.type);
  if (state == right) return items;
  return testing::AssertionFailure() << "found " << state.found << " and incomplete " << state.incomplete
                                     << " should be " << right.found << " and " << right.incomplete << "; "
                                     << items.message();
}

testing::AssertionResult trial::matches_reference() const {
  bytes output = download_sync(*context_, output_.view());
  const auto failure = [&] {
    return testing::AssertionFailure() << subject_->name << " on " << setting_ << "\n";
  };
  for (std::size_t frame = 0; frame < expected_.size(); ++frame) {
    if (const auto result = frame_matches(output, frame); !result) {
      return failure() << "frame " << frame << ": " << result.message();
    }
  }

  std::fill_n(&output[margin], states_bytes_, poison);
  std::fill_n(&output[items_start_], expected_.size() * frame_bytes_, poison);
  if (const auto result = same_items(output, bytes(output.size(), poison)); !result) {
    return failure() << "it wrote outside the output, whose states start at byte " << margin
                     << " and items at " << items_start_ << ": " << result.message();
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult trial::output_is_untouched() const {
  return same_items(download_sync(*context_, output_.view()), fresh_output());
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
