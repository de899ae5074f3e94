#include "support/samples.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace muster::tests {
namespace {

constexpr int random_count = 500;

void add_floats_beside(std::vector<double>& values, double landmark) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const auto nearest = static_cast<float>(landmark);
  values.insert(values.end(),
                {std::nextafter(nearest, -infinity), nearest, std::nextafter(nearest, infinity)});
}

void add_integers_beside(std::vector<double>& values, double landmark, sample_type type) {
  for (const int step : {-1, 0, 1, 2}) {
    values.push_back(std::clamp(std::floor(landmark) + step, lowest_of(type), highest_of(type)));
  }
}

void add_random_values(std::vector<double>& values, sample_type type, random_numbers& random) {
  const int bits = 8 * size_of(type);
  for (int index = 0; index < random_count; ++index) {
    if (type == sample_type::float32) {
      values.push_back(std::bit_cast<float>(random.next()));
    } else if (bits == 8) {
      values.push_back(lowest_of(type) + index % 256);
    } else {
      values.push_back(lowest_of(type) + random.below(std::uint64_t{1} << bits));
    }
  }
}

}  // namespace

const char* name_of(sample_type type) {
  constexpr std::array names{"uint8", "int8", "uint16", "int16", "uint32", "int32", "float32"};
  return names.at(static_cast<std::size_t>(type));
}

double lowest_of(sample_type type) {
  return with_type(type, []<class T>(T) { return static_cast<double>(std::numeric_limits<T>::lowest()); });
}

double highest_of(sample_type type) {
  return with_type(type, []<class T>(T) { return static_cast<double>(std::numeric_limits<T>::max()); });
}

std::vector<double> telling_values(sample_type type, const std::vector<double>& landmarks) {
  std::vector<double> values;
  const auto add_beside = [&](double landmark) {
    const double within = std::clamp(landmark, lowest_of(type), highest_of(type));
    if (type == sample_type::float32) {
      add_floats_beside(values, within);
    } else {
      add_integers_beside(values, within, type);
    }
  };
  for (const double landmark : landmarks) add_beside(landmark);
  for (const double landmark : {lowest_of(type), 0.0, highest_of(type)}) add_beside(landmark);
  if (type == sample_type::float32) {
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    add_beside(std::numeric_limits<float>::min());
    values.insert(values.end(), {-0.0, nan, -nan});
  }
  random_numbers random{landmarks.size()};
  add_random_values(values, type, random);
  random.shuffle(values);
  return values;
}

bytes encode(sample_type type, const std::vector<double>& values) {
  return with_type(type, [&]<class T>(T) { return bytes_of(std::vector<T>(values.begin(), values.end())); });
}

}  // namespace muster::tests
