#pragma once

// Results against the truth, matched one to one, so that a duplicate is a false result.

#include <cstddef>
#include <string>
#include <vector>

#include "quality/geometry.hpp"

namespace muster::tests::quality {

// The errors of a result, in pixels. A line's is at the true one's ends, where it leaves the frame.
double line_error(const stroke& found, const stroke& truth);
double end_error(const stroke& found, const stroke& truth);
double circle_error(const disc& found, const disc& truth);  // the greater of the centre's and the radius's

// The matches within one tolerance, summed over scenes.
class score {
 public:
  explicit score(double tolerance) : tolerance_(tolerance) {}

  template <class Shape>
  void add(const std::string& scene, const std::vector<Shape>& found, const std::vector<Shape>& truth,
           double (*error)(const Shape&, const Shape&));

  [[nodiscard]] double precision() const;
  [[nodiscard]] double recall() const;
  [[nodiscard]] double f1() const;

  // One line of figures.
  [[nodiscard]] std::string summary() const;

  // A line for each result that was false and each shape that was missed.
  [[nodiscard]] const std::string& faults() const { return faults_; }

 private:
  double tolerance_;
  std::size_t found_ = 0;
  std::size_t real_ = 0;
  std::size_t matched_ = 0;
  double error_sum_ = 0;
  double worst_error_ = 0;
  std::string faults_;
};

}  // namespace muster::tests::quality
