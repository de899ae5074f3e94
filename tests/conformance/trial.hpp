#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <ostream>
#include <vector>

#include "conformance/operation.hpp"
#include "conformance/placed_output.hpp"
#include "support/expect.hpp"
#include "support/placed_image.hpp"

namespace muster::tests {

enum class masking { none, shared, per_frame };

// How the even frames of an input list, or of input counts, came about. The odd ones are always partly full
// and whole.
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
  layout output = {};                         // of which a list or counts has only the offset
};

std::ostream& operator<<(std::ostream& out, const scene& setting);

// A scene set up in a context's memory, with poison round the output.
class trial {
 public:
  trial(context& context, const operation& subject, const scene& setting);

  // Puts new data at the same addresses, and resets the output.
  void load(content fill, std::uint32_t seed, history input_list = history::partly_full);
  void reset_output() { output_->refill(); }

  // Only makes the call, so it may be captured.
  void run() const { subject_->run(*context_, arguments_); }

  // These three wait.
  [[nodiscard]] bytes snapshot() const { return output_->snapshot(); }
  [[nodiscard]] testing::AssertionResult matches_reference() const;
  [[nodiscard]] testing::AssertionResult output_is_untouched() const { return output_->is_untouched(); }

  [[nodiscard]] const arguments& call() const { return arguments_; }

  // What the reference gives for a frame, and how many items that is.
  [[nodiscard]] const bytes& expected(int frame = 0) const;
  [[nodiscard]] std::int64_t expected_count(int frame = 0) const;

 private:
  [[nodiscard]] std::vector<list_state> load_states(bytes& items);
  [[nodiscard]] bytes with_extra_words(const bytes& bins) const;
  [[nodiscard]] std::vector<std::uint8_t> load_mask();

  context* context_;
  const operation* subject_;
  scene setting_;
  placed_image input_;
  array<list_state> input_states_;
  std::optional<placed_image> mask_;
  std::unique_ptr<placed_output> output_;
  arguments arguments_;
  std::vector<expectation> expected_;
};

// Runs a scene once and compares.
testing::AssertionResult conforms(context& context, const operation& subject, const scene& setting);

}  // namespace muster::tests
