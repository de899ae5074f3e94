#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <optional>
#include <ostream>
#include <vector>

#include "conformance/operation.hpp"
#include "support/expect.hpp"
#include "support/placed_image.hpp"

namespace muster::tests {

// Which items pass an adapter's test. With `busy_and_idle`, even frames are noise and odd ones have no hit.
enum class content { noise, sparse, no_hit, one_hit, all_hit, busy_and_idle };

enum class masking { none, shared, per_frame };

// How the even frames of an input list came about. The odd ones are always partly full and whole.
enum class history { partly_full, full, empty, overflowed, incomplete };

// One case for any operation. An input with no rows gets each frame's items as one row, and one with no
// frames gets them all as one; what doesn't apply to it is ignored.
struct scene {
  extent size = {67, 45};
  content fill = content::noise;
  std::uint32_t seed = 1;
  layout input = {};
  history input_list = history::partly_full;
  masking mask = masking::none;
  layout mask_layout = {};
  std::optional<std::int64_t> capacity = {};  // the default has room for every item
  int output_offset = 0;
};

std::ostream& operator<<(std::ostream& out, const scene& setting);

// A scene set up in a context's memory, with poison round the output.
class trial {
 public:
  trial(context& context, const operation& subject, const scene& setting);

  // Puts new data at the same addresses, and resets the output.
  void load(content fill, std::uint32_t seed, history input_list = history::partly_full);
  void reset_output();

  // Only makes the call, so it may be captured.
  void run() const { subject_->run(*context_, arguments_); }

  // These two wait.
  [[nodiscard]] testing::AssertionResult matches_reference() const;
  [[nodiscard]] testing::AssertionResult output_is_untouched() const;

  [[nodiscard]] const arguments& call() const { return arguments_; }

  // The items that the reference finds in a frame.
  [[nodiscard]] std::int64_t expected_count(int frame = 0) const;

 private:
  struct expectation {
    bytes items;
    bool incomplete;
  };

  void place_output();
  [[nodiscard]] std::vector<list_state> load_states(bytes& items);
  [[nodiscard]] std::vector<std::uint8_t> load_mask();
  [[nodiscard]] bytes fresh_output() const;
  [[nodiscard]] testing::AssertionResult frame_matches(const bytes& output, std::size_t frame) const;

  context* context_;
  const operation* subject_;
  scene setting_;
  placed_image input_;
  array<list_state> input_states_;
  std::optional<placed_image> mask_;

  // One allocation holds a margin, the states, a margin, the items or counts, and a margin.
  array<std::byte> output_;
  std::size_t states_bytes_ = 0;
  std::size_t items_start_ = 0;
  std::size_t frame_bytes_ = 0;

  arguments arguments_;
  std::vector<expectation> expected_;
};

// Runs a scene once and compares.
testing::AssertionResult conforms(context& context, const operation& subject, const scene& setting);

}  // namespace muster::tests
