#pragma once

#include "edges/edge_finder.hpp"

namespace muster::cli {

// A file that holds edges already, as --edges says: every pixel that isn't zero or NaN is one.
class edge_map {
 public:
  explicit edge_map(context& context) : staging_(context), ranks_(context), counter_(context) {}

  // The edges that --mask admits. Says so if the file is evidently no edge map. Lasts until the next call.
  edge_view read(const frame& input);

 private:
  void warn_if_unlikely(const frame& input);

  staging staging_;
  value_ranks ranks_;
  pixel_counter counter_;
};

}  // namespace muster::cli
