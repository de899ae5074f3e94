#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/output_file.hpp"
#include "options.hpp"

namespace muster::cli {

// Where a table's rows go. Nothing is written, not even the header, before the first of them.
class table_file {
 public:
  // Without options there is no file, and nothing is written.
  table_file(const std::optional<table_options>& options, const std::vector<std::string>& columns);

  [[nodiscard]] bool is_json() const { return is_json_; }
  [[nodiscard]] const std::vector<std::string>& lead_ins() const { return lead_ins_; }
  [[nodiscard]] bool has_begun() const { return has_begun_; }

  // Only for the thread whose turn it is.
  void write(const std::string& rows);
  void commit();

 private:
  bool is_json_;
  std::vector<std::string> lead_ins_;  // what comes before each column's cell
  std::string header_;
  bool has_begun_ = false;
  std::optional<output_file> file_;
};

// Writes one input's rows as CSV or JSON Lines. Numbers are the shortest that read back exactly, in any
// locale.
class table {
 public:
  // A cell's text, escaped once for all the rows that have it.
  struct text {
    std::string encoded;
  };

  // A number that is to read back exactly as a float, which takes fewer digits than as a double.
  struct single {
    float number;
  };

  explicit table(table_file& file) : file_(file) {}

  [[nodiscard]] text encode(const std::string& words) const;

  // Like encode, for a path, which may not be UTF-8 and which a spreadsheet mustn't take for a formula.
  [[nodiscard]] text file_name(const std::string& path) const;

  // One cell for each column: a text, a finite number, or std::nullopt.
  template <class... Cells>
  void row(const Cells&... cells) {
    auto lead_in = file_.lead_ins().begin();
    ((pending_ += *lead_in++, append(cells)), ...);
    end_row();
  }

  // Passes the rows so far to the file, in their turn.
  void flush();

 private:
  void append(const text& cell) { pending_ += cell.encoded; }
  void append(std::nullopt_t /*missing*/);
  void append(int number);
  void append(std::uint64_t number);
  void append(double number);
  void append(single cell);
  void end_row();

  table_file& file_;
  std::string pending_;
};

}  // namespace muster::cli
