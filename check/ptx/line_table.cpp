#include "check/ptx/line_table.hpp"

#include "check/ptx/constants.hpp"

namespace muster::check::ptx {
namespace {

constexpr std::uint32_t highest_file_number = 65535;
constexpr std::size_t hash_multiplier = 1'000'003;

}  // namespace

std::size_t line_table::hash::operator()(const place& where) const noexcept {
  return (where[0] * hash_multiplier + where[1]) * hash_multiplier + where[2];
}

std::size_t line_table::hash::operator()(const identity& key) const noexcept {
  return ((*this)(key.where) * hash_multiplier + key.inlined_at) * hash_multiplier +
         std::hash<std::string_view>{}(key.function.label) + key.function.offset;
}

line_table::line_table(lexer& tokens, module& target) : tokens_(tokens), target_(target) {
  target_.files.resize(1);
  intern({});
  string_offsets_[".debug_str"] = 0;
}

std::uint32_t line_table::parse_file_number() {
  const std::uint32_t number = parse_count(tokens_, highest_file_number);
  if (number >= target_.files.size()) target_.files.resize(number + 1);
  return number;
}

line_table::place line_table::parse_place() {
  return {parse_file_number(), parse_count(tokens_), parse_count(tokens_)};
}

std::uint32_t line_table::intern(const identity& key) {
  const auto [entry, is_new] = interned_.try_emplace(key, target_.positions.size());
  if (is_new) target_.positions.push_back({key.where[0], key.where[1], key.where[2], key.inlined_at, {}});
  return entry->second;
}

void line_table::begin_function() {
  latest_ = decltype(latest_)();  // clear() would wipe the largest function's buckets every time
  last_line_ = {};
  after_line_zero_ = false;
}

void line_table::parse_inlining(identity& key) {
  tokens_.expect("function_name");
  key.function.label = tokens_.at(".debug_str") ? tokens_.take() : tokens_.take_name();
  key.function.offset = parse_offset(tokens_);
  tokens_.expect(",");
  tokens_.expect("inlined_at");
  // Only the caller's place is given. Its own callers are those of the latest .loc there. nvcc names them
  // just once, so the later copies of an unrolled loop can't tell two calls of one function apart.
  const place caller = parse_place();
  const auto known = latest_.find(caller);
  key.inlined_at = known != latest_.end() ? known->second : intern({caller, no_position, {}});
}

std::uint32_t line_table::parse_location() {
  identity key;
  key.where = parse_place();
  const bool is_inlined = tokens_.accept(",");
  if (is_inlined) parse_inlining(key);

  // When nvcc comes back from line 0 to the line it left, it doesn't say again that the line is inlined.
  const bool has_line = key.where[1] != 0;
  const bool resumes = after_line_zero_ && has_line && !is_inlined && key.where == last_line_;
  after_line_zero_ = !has_line;
  if (has_line) last_line_ = key.where;

  std::uint32_t& latest = latest_[key.where];
  if (!resumes) latest = intern(key);
  return latest;
}

void line_table::parse_file() {
  std::string& path = target_.files[parse_file_number()];
  path = tokens_.take_string();
  if (tokens_.at(token_kind::string)) {
    const std::string name = tokens_.take_string();
    path = name.starts_with('/') ? name : path + '/' + name;
  }
  while (tokens_.accept(",")) parse_integer(tokens_);  // its time and size
}

void line_table::parse_strings() {
  tokens_.expect("{");
  while (!tokens_.accept("}")) {
    if (tokens_.accept(".b8")) {
      do strings_ += static_cast<char>(parse_count(tokens_, 255));
      while (tokens_.accept(","));
    } else {
      string_offsets_[tokens_.take_name()] = strings_.size();
      tokens_.expect(":");
    }
  }
}

void line_table::finish() {
  for (const auto& [key, index] : interned_) {
    // A report can do without the name, so a missing one is no reason to refuse the code.
    const auto start = string_offsets_.find(key.function.label);
    if (start == string_offsets_.end() || key.function.offset >= strings_.size() - start->second) continue;
    const std::string_view name = &strings_[start->second + key.function.offset];
    tokens_.count_expansion(name.size());
    target_.positions[index].function = name;
  }
}

}  // namespace muster::check::ptx
