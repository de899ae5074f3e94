#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "check/command/compile.hpp"
#include "check/command/workshop.hpp"
#include "check/report/journal.hpp"

namespace muster::check {

// Makes a run's frames fit to report: host frames get their functions and lines from addr2line, nvcc's launch
// stubs and the C library's start-up go, and each file has the one path that the user knows it by.
class symbol_table {
 public:
  symbol_table(const programs& built, workshop& shop) : built_(built), shop_(shop) {}

  void resolve(journal_contents& run);

 private:
  void look_up(const std::string& object, const std::vector<std::uint64_t>& offsets);
  void resolve(event& happened) const;

  const programs& built_;
  workshop& shop_;
  std::map<std::pair<std::string, std::uint64_t>, std::vector<frame>> known_;  // innermost first
};

}  // namespace muster::check
