#include "quality/score.hpp"

#include <iomanip>
#include <sstream>
#include <tuple>

namespace muster::tests::quality {
namespace {

std::ostream& operator<<(std::ostream& out, const stroke& shape) {
  return out << shape.from << " to " << shape.to;
}
std::ostream& operator<<(std::ostream& out, const disc& shape) {
  return out << shape.centre << " radius " << shape.radius;
}

template <class Shape>
std::string unmatched(const std::string& label, const std::vector<Shape>& shapes,
                      const std::vector<bool>& is_matched) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(1);
  for (std::size_t index = 0; index < shapes.size(); ++index) {
    if (!is_matched[index]) text << label << shapes[index] << '\n';
  }
  return text.str();
}

double ratio(double part, std::size_t whole) { return whole == 0 ? 0 : part / static_cast<double>(whole); }

}  // namespace

double line_error(const stroke& found, const stroke& truth) {
  return std::max(std::abs(found.along_and_across(truth.from).imag()),
                  std::abs(found.along_and_across(truth.to).imag()));
}

double end_error(const stroke& found, const stroke& truth) {
  return std::min(std::max(length_of(found.from - truth.from), length_of(found.to - truth.to)),
                  std::max(length_of(found.from - truth.to), length_of(found.to - truth.from)));
}

double circle_error(const disc& found, const disc& truth) {
  return std::max(length_of(found.centre - truth.centre), std::abs(found.radius - truth.radius));
}

template <class Shape>
void score::add(const std::string& scene, const std::vector<Shape>& found, const std::vector<Shape>& truth,
                double (*error)(const Shape&, const Shape&)) {
  std::vector<std::tuple<double, std::size_t, std::size_t>> pairs;
  for (std::size_t result = 0; result < found.size(); ++result) {
    for (std::size_t shape = 0; shape < truth.size(); ++shape) {
      const double size = error(found[result], truth[shape]);
      if (size <= tolerance_) pairs.emplace_back(size, result, shape);
    }
  }
  std::ranges::sort(pairs);

  std::vector<bool> is_true(found.size());
  std::vector<bool> is_found(truth.size());
  for (const auto& [size, result, shape] : pairs) {
    if (is_true[result] || is_found[shape]) continue;
    is_true[result] = true;
    is_found[shape] = true;
    ++matched_;
    error_sum_ += size;
    worst_error_ = std::max(worst_error_, size);
  }
  found_ += found.size();
  real_ += truth.size();
  faults_ += unmatched(scene + ": false ", found, is_true) + unmatched(scene + ": missed ", truth, is_found);
}

template void score::add(const std::string&, const std::vector<stroke>&, const std::vector<stroke>&,
                         double (*)(const stroke&, const stroke&));
template void score::add(const std::string&, const std::vector<disc>&, const std::vector<disc>&,
                         double (*)(const disc&, const disc&));

double score::precision() const { return ratio(static_cast<double>(matched_), found_); }
double score::recall() const { return ratio(static_cast<double>(matched_), real_); }
double score::f1() const { return ratio(2 * static_cast<double>(matched_), found_ + real_); }

std::string score::summary() const {
  std::ostringstream text;
  text << "within " << tolerance_ << " px: " << std::fixed << std::setprecision(3) << "precision "
       << precision() << ", recall " << recall() << " of " << real_ << std::setprecision(2) << ", error mean "
       << ratio(error_sum_, matched_) << ", worst " << worst_error_;
  return text.str();
}

}  // namespace muster::tests::quality
