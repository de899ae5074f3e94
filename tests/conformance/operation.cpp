#include "conformance/operation.hpp"

namespace muster::tests {

bytes row_of(const bin_totals& totals) {
  std::vector<std::uint64_t> words = totals.counts;
  words.insert(words.end(), {totals.below, totals.above, totals.nan, totals.incomplete ? 1U : 0U});
  return bytes_of(words);
}

const std::vector<operation>& all_operations() {
  static const std::vector<operation> operations = [] {
    std::vector<operation> all = ready_made_operations();
    for (const operation& subject : operations_on_users_code()) all.push_back(subject);
    return all;
  }();
  return operations;
}

}  // namespace muster::tests
