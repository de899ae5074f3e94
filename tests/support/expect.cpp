#include "support/expect.hpp"

#include <algorithm>
#include <cstring>

namespace muster::tests {

testing::AssertionResult same_bytes(std::span<const std::byte> actual, std::span<const std::byte> expected,
                                    const item_type& type) {
  if (actual.size() == expected.size() &&
      (actual.empty() || std::memcmp(actual.data(), expected.data(), actual.size()) == 0)) {
    return testing::AssertionSuccess();
  }
  const auto difference = std::ranges::mismatch(actual, expected);
  const std::size_t index = static_cast<std::size_t>(difference.in1 - actual.begin()) / type.size;
  const auto item_in = [&](std::span<const std::byte> items) {
    return index * type.size < items.size() ? type.describe(items.subspan(index * type.size, type.size))
                                            : "nothing";
  };
  return testing::AssertionFailure() << "item " << index << " is " << item_in(actual) << " but should be "
                                     << item_in(expected) << " (" << actual.size() / type.size << " items, "
                                     << expected.size() / type.size << " expected)";
}

testing::AssertionResult same_totals(const bin_totals& actual, const bin_totals& expected) {
  if (actual == expected) return testing::AssertionSuccess();
  const auto extras = [](const bin_totals& totals) {
    return testing::Message() << totals.below << " below, " << totals.above << " above, " << totals.nan
                              << " NaN, incomplete " << totals.incomplete;
  };
  const testing::AssertionResult bins = same_items(actual.counts, expected.counts);
  return testing::AssertionFailure() << "bins: " << (bins ? "equal" : bins.message()) << "; "
                                     << extras(actual) << "; expected " << extras(expected);
}

testing::AssertionResult is_error(error_code expected, const std::optional<error>& actual) {
  if (!actual) return testing::AssertionFailure() << "nothing was thrown";
  if (actual->code() == expected) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the code is " << static_cast<int>(actual->code()) << ", not "
                                     << static_cast<int>(expected) << ": " << actual->what();
}

}  // namespace muster::tests
