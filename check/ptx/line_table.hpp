#pragma once

// Line information: .loc, .file, and the names in .debug_str.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "check/ptx/lexer.hpp"
#include "check/ptx/module.hpp"

namespace muster::check::ptx {

// Fills a module's files and positions. Each `parse` starts after its directive. Files are numbered up to
// 65,535.
class line_table {
 public:
  line_table(lexer& tokens, module& target);

  // Inlining chains never lead from one function into another.
  void begin_function();

  // Returns the position.
  std::uint32_t parse_location();
  void parse_file();
  void parse_strings();

  // Names the inlined functions, whose strings come after the code.
  void finish();

 private:
  using place = std::array<std::uint32_t, 3>;  // file, line, column

  struct name_reference {
    std::string_view label;
    std::uint64_t offset = 0;
    bool operator==(const name_reference&) const = default;
  };

  struct identity {
    place where{};
    std::uint32_t inlined_at = no_position;
    name_reference function;
    bool operator==(const identity&) const = default;
  };

  struct hash {
    std::size_t operator()(const place& where) const noexcept;
    std::size_t operator()(const identity& key) const noexcept;
  };

  std::uint32_t parse_file_number();
  place parse_place();
  void parse_inlining(identity& key);
  std::uint32_t intern(const identity& key);

  lexer& tokens_;
  module& target_;
  std::unordered_map<identity, std::uint32_t, hash> interned_;
  std::unordered_map<place, std::uint32_t, hash> latest_;
  place last_line_{};  // of the latest .loc whose line isn't 0
  bool after_line_zero_ = false;
  std::string strings_;
  std::unordered_map<std::string_view, std::size_t> string_offsets_;
};

}  // namespace muster::check::ptx
