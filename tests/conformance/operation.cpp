#include "conformance/operation.hpp"

namespace muster::tests {

void paint_items(picture<std::uint32_t>& draws, content fill, random_numbers& random) {
  for (int y = 0; y < draws.height; ++y) {
    for (int x = 0; x < draws.width; ++x) {
      const std::uint32_t draw = random.next();
      const bool is_centre = x == draws.width / 2 && y == draws.height / 2;
      const bool is_hit = fill == content::all_hit || (fill == content::one_hit && is_centre) ||
                          (fill == content::sparse && random.below(50) == 0);
      if (is_hit) draws.at(x, y) = (passing_level + 20) << 24 | draw >> 8;
      if (fill == content::noise) draws.at(x, y) = draw;
    }
  }
}

output_form fills_counts(int bins, int channels) {
  return {output_kind::counts, type_of<std::uint64_t>,
          [=](extent /*input*/) { return extent{bins, channels}; }};
}

output_form adds_to_counts(int bins) {
  output_form form = fills_counts(bins);
  form.accumulates = true;
  return form;
}

bytes row_of(const bin_totals& totals) {
  std::vector<std::uint64_t> words = totals.counts;
  words.insert(words.end(), {totals.below, totals.above, totals.nan, totals.incomplete ? 1U : 0U});
  return bytes_of(words);
}

const std::vector<operation>& all_operations() {
  static const std::vector<operation> operations = [] {
    std::vector<operation> all;
    for (const auto family :
         {ready_made_operations, edge_and_shape_operations, corner_operations, keypoint_list_operations,
          contrast_operations, shadow_operations, operations_on_users_code}) {
      for (const operation& subject : family()) all.push_back(subject);
    }
    return all;
  }();
  return operations;
}

}  // namespace muster::tests
