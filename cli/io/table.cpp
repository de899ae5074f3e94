// nlohmann's JSON is slow to compile, so no other file includes it.

#include "io/table.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <nlohmann/json.hpp>
#include <utility>

#include "console.hpp"
#include "io/held_output.hpp"

namespace muster::cli {
namespace {

constexpr std::size_t flush_bytes = 1 << 16;
constexpr std::size_t longest_number = 32;
constexpr unsigned char first_non_ascii = 0x80;
constexpr std::string_view formula_starts = "=+-@\t\r";

template <class Number>
void append_number(std::string& line, Number number) {
  std::array<char, longest_number> digits{};
  const char* const end = fmt::format_to(digits.data(), FMT_COMPILE("{}"), number);
  line.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
}

std::string csv_field(const std::string& words) {
  // Spreadsheets also split at semicolons and tabs, and what follows one could start a formula.
  if (words.find_first_of(",\"\r\n;\t") == std::string::npos) return words;
  std::string field = "\"";
  for (const char character : words) field.append(character == '"' ? 2 : 1, character);
  return field + '"';
}

bool is_utf8(const std::string& bytes) {
  try {
    return !nlohmann::json(bytes).dump().empty();
  } catch (const nlohmann::json::type_error&) {
    return false;
  }
}

// Escapes keep two such names apart, which replacement characters wouldn't.
std::string with_high_bytes_escaped(const std::string& bytes) {
  std::string result;
  for (const char character : bytes) {
    const auto byte = static_cast<unsigned char>(character);
    result += byte >= first_non_ascii ? fmt::format("\\x{:02x}", byte) : std::string{character};
  }
  return result;
}

}  // namespace

table_file::table_file(const std::optional<table_options>& options, const std::vector<std::string>& columns)
    : is_json_(options && options->format == table_format::json) {
  if (options) file_.emplace(options->path);
  for (const std::string& column : columns) {
    const bool is_first = lead_ins_.empty();
    if (is_json_) {
      lead_ins_.push_back(fmt::format("{}\"{}\":", is_first ? '{' : ',', column));
    } else {
      lead_ins_.emplace_back(is_first ? "" : ",");
    }
  }
  if (!is_json_) header_ = fmt::format("{}\n", fmt::join(columns, ","));
}

void table_file::write(const std::string& rows) {
  if (!file_) return;
  if (file_->is_terminal()) hide_progress();
  if (!std::exchange(has_begun_, true)) file_->write(header_);
  file_->write(rows);
}

void table_file::commit() {
  if (file_) file_->commit();
}

table::text table::encode(const std::string& words) const {
  return {file_.is_json() ? nlohmann::json(words).dump() : csv_field(words)};
}

table::text table::file_name(const std::string& path) const {
  const bool starts_formula = !file_.is_json() && path.find_first_of(formula_starts) == 0;
  return encode((starts_formula ? "./" : "") + (is_utf8(path) ? path : with_high_bytes_escaped(path)));
}

void table::append(std::nullopt_t /*missing*/) { pending_ += file_.is_json() ? "null" : ""; }
void table::append(int number) { append_number(pending_, number); }
void table::append(std::uint64_t number) { append_number(pending_, number); }
void table::append(double number) { append_number(pending_, number); }
void table::append(single cell) { append_number(pending_, cell.number); }

void table::end_row() {
  if (file_.is_json()) pending_ += '}';
  pending_ += '\n';
  if (pending_.size() >= flush_bytes) flush();
}

void table::flush() {
  const std::size_t size = pending_.size();
  in_turn(size, [&file = file_, rows = std::exchange(pending_, {})] { file.write(rows); });
}

}  // namespace muster::cli
