#pragma once

#include <optional>
#include <string>
#include <vector>

namespace muster::bench {

// A time to compare with, in microseconds.
struct peer {
  std::string name;
  double time = 0;
};

// A row meets its target if muster is at least `speedup` times as fast as the peer, and takes at most `time`.
struct target {
  std::optional<double> speedup = {};
  std::optional<double> time = {};
};

// A crop may take 1.3 times as long as the aligned image.
inline constexpr double crop_slowdown = 1.3;

// Prints Markdown tables, a row as soon as it is measured.
class report {
 public:
  explicit report(std::vector<std::string> wanted) : wanted_(std::move(wanted)) {}

  // Starts a table and returns true, unless the user asked only for other sections.
  [[nodiscard]] bool begin(const std::string& section, const std::string& title);

  void add(const std::string& work, double time, const std::optional<peer>& other = {}, target goal = {});
  void add_crop(const std::string& work, double time, double aligned_time);

  void finish() const;

 private:
  void print(const std::string& work, double time, const std::optional<peer>& other, const std::string& goal,
             bool met);

  std::vector<std::string> wanted_;
  int met_ = 0;
  int missed_ = 0;
};

// Throws unless a result was right. Nothing is timed before its check.
void require(bool correct, const std::string& work);

void bench_cpu(report& results);
void bench_gpu(report& results);

}  // namespace muster::bench
