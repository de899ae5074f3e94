#pragma once

// PTX text as a stream of tokens, with one token of lookahead.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace muster::check::ptx {

enum class token_kind {
  end,
  word,         // ld, %r1, $L__BB0_1, _
  dotted,       // .reg, .2d, .L2::128B
  number,       // 12, 0xFFU, 0f3F800000, 1.5e-3
  string,       // with its quotes
  punctuation,  // one character, or an operator of two
};

struct token {
  token_kind kind = token_kind::end;
  std::string_view text;
};

// Whatever fails throws damaged_input, with the line. Tokens point into the text.
class lexer {
 public:
  explicit lexer(std::string_view text);

  [[nodiscard]] const token& peek() const { return next_; }
  [[nodiscard]] bool at(token_kind kind) const { return next_.kind == kind; }
  [[nodiscard]] bool at(std::string_view text) const { return next_.text == text; }

  std::string_view take() {
    const std::string_view taken = next_.text;
    advance();
    return taken;
  }

  bool accept(std::string_view text) {
    if (!at(text)) return false;
    advance();
    return true;
  }

  void expect(std::string_view text) {
    if (!accept(text)) fail_missing(text);
  }

  std::string_view take_name() {
    if (!at(token_kind::word)) fail_expecting("a name");
    return take();
  }

  // Without its quotes and escapes.
  std::string take_string();

  // Passes the next `;`.
  void skip_statement();

  // Passes a `{ ... }` with no braces inside, without making tokens of it.
  void skip_flat_block();

  // A few constructs make far more bytes than they take to write: padding between initialisers, aliases,
  // jump tables, and the names of inlined functions. Each counts its bytes here, so that memory stays in
  // proportion to the text: at most 16 MiB, and 256 bytes for each of the text's.
  void count_expansion(std::uint64_t bytes);
  [[nodiscard]] std::uint64_t expansion_left() const { return expansion_left_; }

  [[noreturn]] void fail(std::string_view cause) const;
  [[noreturn]] void fail_expecting(std::string_view wanted) const;
  // "CAUSE 'CULPRIT'", on the line of a token that was taken earlier.
  [[noreturn]] void fail_at(std::string_view culprit, std::string_view cause) const;

 private:
  void advance();
  void skip_blanks();
  void skip_while(std::uint8_t classes);
  token_kind scan();
  void scan_dotted();
  void scan_number();
  void scan_string();
  void scan_punctuation();
  [[nodiscard]] char ahead(std::size_t distance) const;
  [[noreturn]] void fail_missing(std::string_view text) const;
  [[noreturn]] void fail_near(std::string_view place, std::string_view cause) const;

  std::string_view text_;
  std::size_t cursor_ = 0;  // just past next_
  token next_;
  std::uint64_t expansion_left_;
};

}  // namespace muster::check::ptx
