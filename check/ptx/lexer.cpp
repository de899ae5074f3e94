#include "check/ptx/lexer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "check/ptx/module.hpp"

namespace muster::check::ptx {
namespace {

constexpr std::uint64_t free_expansion = std::uint64_t{16} << 20;
constexpr std::uint64_t expansion_per_byte = 256;

constexpr std::uint8_t blank = 1;
constexpr std::uint8_t digit = 2;
constexpr std::uint8_t letter = 4;
constexpr std::uint8_t lone_mark = 8;      // always a token by itself
constexpr std::uint8_t pairing_mark = 16;  // may start an operator of two characters

constexpr auto character_classes = [] {
  std::array<std::uint8_t, 256> classes{};
  const auto assign = [&](std::string_view members, std::uint8_t kind) {
    for (const char member : members) classes[static_cast<unsigned char>(member)] = kind;
  };
  assign(" \t\r\n\v\f", blank);
  assign("0123456789", digit);
  assign("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_$", letter);
  assign(",;:()[]{}@+-*/%~^?", lone_mark);
  assign("<>=!&|", pairing_mark);
  return classes;
}();

bool is(char character, std::uint8_t classes) {
  return (character_classes[static_cast<unsigned char>(character)] & classes) != 0;
}

// Short and printable, whatever the input holds.
std::string quote(std::string_view text) {
  constexpr std::size_t longest = 80;
  std::string shown;
  for (const char character : text.substr(0, longest)) {
    if (character >= ' ' && character <= '~')
      shown += character;
    else
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(character));
  }
  return fmt::format("'{}{}'", shown, text.size() > longest ? "..." : "");
}

// Takes what follows a backslash. A path's bytes outside ASCII come as three octal digits.
char take_escape(std::string_view& rest) {
  const std::string_view digits = rest.substr(0, 3);
  unsigned code = 0;
  const auto length = std::from_chars(digits.begin(), digits.end(), code, 8).ptr - digits.begin();
  const char first = rest.front();
  rest.remove_prefix(std::max<std::ptrdiff_t>(length, 1));
  if (length > 0) return static_cast<char>(code);
  const std::size_t control = std::string_view("bfnrt").find(first);
  return control == std::string_view::npos ? first : "\b\f\n\r\t"[control];
}

}  // namespace

lexer::lexer(std::string_view text)
    : text_(text), expansion_left_(free_expansion + expansion_per_byte * text.size()) {
  advance();
}

char lexer::ahead(std::size_t distance) const {
  return cursor_ + distance < text_.size() ? text_[cursor_ + distance] : '\0';
}

void lexer::skip_while(std::uint8_t classes) {
  std::size_t cursor = cursor_;
  while (cursor < text_.size() && is(text_[cursor], classes)) ++cursor;
  cursor_ = cursor;
}

void lexer::skip_blanks() {
  for (skip_while(blank); ahead(0) == '/'; skip_while(blank)) {
    if (ahead(1) == '/') {
      cursor_ = std::min(text_.find('\n', cursor_), text_.size());
    } else if (ahead(1) == '*') {
      const std::size_t close = text_.find("*/", cursor_ + 2);
      if (close == std::string_view::npos) fail_near(text_.substr(cursor_), "a comment is never closed");
      cursor_ = close + 2;
    } else {
      return;
    }
  }
}

void lexer::advance() {
  skip_blanks();
  const std::size_t start = cursor_;
  next_.kind = scan();
  next_.text = {text_.data() + start, cursor_ - start};
}

token_kind lexer::scan() {
  if (cursor_ == text_.size()) return token_kind::end;
  const char first = text_[cursor_++];
  if (is(first, letter) || (first == '%' && is(ahead(0), letter | digit))) {
    skip_while(letter | digit);
    return token_kind::word;
  }
  if (is(first, lone_mark)) return token_kind::punctuation;
  if (first == '.' && is(ahead(0), letter | digit)) {
    scan_dotted();
    return token_kind::dotted;
  }
  if (is(first, digit)) {
    scan_number();
    return token_kind::number;
  }
  if (first == '"') {
    scan_string();
    return token_kind::string;
  }
  scan_punctuation();
  return token_kind::punctuation;
}

void lexer::scan_dotted() {
  for (skip_while(letter | digit); ahead(0) == ':' && ahead(1) == ':'; skip_while(letter | digit))
    cursor_ += 2;
}

void lexer::scan_number() {
  skip_while(digit);
  if (ahead(0) == '.') {
    ++cursor_;
    skip_while(digit);
  }
  if ((ahead(0) == 'e' || ahead(0) == 'E') && (ahead(1) == '+' || ahead(1) == '-')) cursor_ += 2;
  skip_while(letter | digit);
}

void lexer::scan_string() {
  for (; ahead(0) != '"'; ++cursor_) {
    if (ahead(0) == '\\') ++cursor_;
    if (cursor_ >= text_.size() || ahead(0) == '\n')
      fail_near(text_.substr(cursor_ - 1), "a string is never closed");
  }
  ++cursor_;
}

void lexer::scan_punctuation() {
  const std::string_view mark = text_.substr(cursor_ - 1, 1);
  if (!is(mark.front(), pairing_mark)) fail_at(mark, "stray character");
  constexpr std::array<std::string_view, 8> operators{"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
  if (std::ranges::find(operators, text_.substr(cursor_ - 1, 2)) != operators.end()) ++cursor_;
}

std::string lexer::take_string() {
  if (!at(token_kind::string)) fail_expecting("a string");
  const std::string_view quoted = take();
  std::string plain;
  for (std::string_view rest = quoted.substr(1, quoted.size() - 2); !rest.empty();) {
    const char character = rest.front();
    rest.remove_prefix(1);
    plain += character == '\\' ? take_escape(rest) : character;
  }
  return plain;
}

void lexer::skip_statement() {
  while (!at(";") && !at("}") && !at(token_kind::end)) advance();
  expect(";");
}

void lexer::skip_flat_block() {
  if (!at("{")) fail_expecting("'{'");
  std::size_t close = text_.find('}', cursor_);
  while (true) {
    if (close == std::string_view::npos) fail("a section is never closed");
    // Only a comment can hide a brace.
    const std::size_t slash = text_.substr(0, close).find('/', cursor_);
    if (slash == std::string_view::npos) break;
    cursor_ = slash;
    skip_blanks();
    cursor_ = std::max(cursor_, slash + 1);
    if (cursor_ > close) close = text_.find('}', cursor_);
  }
  cursor_ = close + 1;
  advance();
}

void lexer::count_expansion(std::uint64_t bytes) {
  if (bytes > expansion_left_) fail("the module needs too much memory for the length of its text");
  expansion_left_ -= bytes;
}

void lexer::fail_near(std::string_view place, std::string_view cause) const {
  throw damaged_input(
      fmt::format("PTX line {}: {}", 1 + std::count(text_.begin(), place.begin(), '\n'), cause));
}

void lexer::fail(std::string_view cause) const { fail_near(next_.text, cause); }

void lexer::fail_expecting(std::string_view wanted) const {
  fail(fmt::format("expected {}, found {}", wanted, at(token_kind::end) ? "the end" : quote(next_.text)));
}

void lexer::fail_missing(std::string_view text) const { fail_expecting(quote(text)); }

void lexer::fail_at(std::string_view culprit, std::string_view cause) const {
  fail_near(culprit, fmt::format("{} {}", cause, quote(culprit)));
}

}  // namespace muster::check::ptx
