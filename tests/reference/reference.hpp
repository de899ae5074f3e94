#pragma once

// Plain, slow statements of what each operation computes. They share only its data types with the library.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "muster/bin_counts.hpp"
#include "muster/types.hpp"
#include "support/picture.hpp"

namespace muster::tests::reference {

// Bin ⌊(value − low) × bins / (high − low)⌋, in exact arithmetic.
bin_totals even_histogram(const std::vector<double>& values, int bins, double low, double high);

bin_totals uneven_histogram(const std::vector<double>& values, const std::vector<double>& edges);

// Adds to a bin, or to the count below or above.
void add_votes(bin_totals& totals, std::int64_t bin, std::uint64_t weight);

std::vector<keypoint> fast(const picture<int>& image, int threshold, bool suppress);

template <class Pixel>
std::vector<keypoint> fast(const picture<Pixel>& image, int threshold, bool suppress) {
  return fast(picture<int>{image.width, image.height, {image.pixels.begin(), image.pixels.end()}}, threshold,
              suppress);
}

// Those that lie where the mask isn't zero.
std::vector<keypoint> inside(const picture<std::uint8_t>& mask, std::vector<keypoint> corners);

std::vector<keypoint> strongest(std::vector<keypoint> items, std::size_t count);

}  // namespace muster::tests::reference
