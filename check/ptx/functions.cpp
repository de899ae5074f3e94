#include "check/ptx/functions.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "check/ptx/constants.hpp"
#include "check/ptx/declarations.hpp"
#include "check/ptx/instructions.hpp"
#include "check/ptx/scopes.hpp"

namespace muster::check::ptx {
namespace {

class function_parser {
 public:
  function_parser(lexer& tokens, line_table& lines, function& target)
      : tokens_(tokens),
        lines_(lines),
        target_(target),
        names_(tokens, target),
        instructions_(tokens, names_) {}

  bool parse() {
    names_.open();
    if (tokens_.accept(".attribute")) parse_attributes(tokens_);
    target_.results = parse_parameters();
    target_.name = tokens_.take_name();
    target_.parameters = parse_parameters();
    while (tokens_.at(token_kind::dotted) && parse_tuning()) {
    }
    if (tokens_.accept(";")) return false;
    parse_body();
    return true;
  }

 private:
  std::vector<std::uint32_t> parse_parameters() {
    std::vector<std::uint32_t> indices;
    if (!tokens_.accept("(")) return indices;
    while (!tokens_.accept(")")) {
      if (!indices.empty()) tokens_.expect(",");
      if (tokens_.at(".reg")) tokens_.fail("parameters in registers are not supported");
      tokens_.expect(".param");
      indices.push_back(add_variable(space::parameter, parse_specifiers(tokens_)));
    }
    return indices;
  }

  std::uint32_t add_variable(space where, const specifiers& common) {
    const std::string_view name = tokens_.peek().text;
    const auto index = static_cast<std::uint32_t>(target_.variables.size());
    target_.variables.push_back(parse_variable(tokens_, where, common));
    if (name != "_") names_.declare_variable(name, index);
    return index;
  }

  std::array<std::uint32_t, 3> parse_extents() {
    std::array<std::uint32_t, 3> extents{parse_count(tokens_), 1, 1};
    for (std::size_t axis = 1; axis < extents.size() && tokens_.accept(","); ++axis)
      extents[axis] = parse_count(tokens_);
    return extents;
  }

  std::uint32_t parse_thread_limit() {
    std::uint64_t product = 1;
    for (const std::uint32_t extent : parse_extents())
      product = std::min<std::uint64_t>(product * extent, std::numeric_limits<std::uint32_t>::max());
    return static_cast<std::uint32_t>(product);
  }

  // One directive between the signature and the body, if there is one.
  bool parse_tuning() {
    if (tokens_.accept(".maxntid")) {
      target_.max_threads = parse_thread_limit();
    } else if (tokens_.accept(".reqntid")) {
      target_.required_threads = parse_extents();
    } else if (tokens_.accept(".explicitcluster") || tokens_.accept(".blocksareclusters")) {
      target_.uses_clusters = true;
    } else if (tokens_.accept(".reqnctapercluster")) {
      parse_extents();
      target_.uses_clusters = true;
    } else if (tokens_.accept(".pragma")) {
      tokens_.skip_statement();
    } else if (at_hint()) {
      tokens_.take();
      parse_count(tokens_);
    } else {
      return tokens_.accept(".noreturn");
    }
    return true;
  }

  // These take one number, and don't change what the code does. A bound on clusters asks for none.
  [[nodiscard]] bool at_hint() const {
    constexpr std::array<std::string_view, 6> hints{".minnctapersm", ".maxnctapersm",
                                                    ".maxnreg",      ".maxclusterrank",
                                                    ".abi_preserve", ".abi_preserve_control"};
    return std::ranges::find(hints, tokens_.peek().text) != hints.end();
  }

  void parse_body() {
    tokens_.expect("{");
    lines_.begin_function();
    const std::size_t outside = names_.depth();
    names_.open();
    while (names_.depth() > outside) parse_statement();
    names_.close();
  }

  void parse_statement() {
    if (tokens_.at(token_kind::word)) {
      const std::string_view word = tokens_.take();
      if (tokens_.accept(":"))
        parse_labelled(word);
      else
        add_instruction(word);
    } else if (tokens_.at(token_kind::dotted)) {
      parse_directive();
    } else if (tokens_.accept("@")) {
      operand guard = instructions_.parse_guard();
      add_instruction(tokens_.take_name()).guard = std::move(guard);
    } else if (tokens_.accept("{")) {
      names_.open();
    } else if (tokens_.accept("}")) {
      names_.close();
    } else if (!tokens_.accept(";")) {
      tokens_.fail_expecting("a statement or '}'");
    }
  }

  instruction& add_instruction(std::string_view opcode) {
    instruction& added = target_.body.emplace_back(instructions_.parse(opcode));
    added.position = position_;
    added.has_unused_bytes = std::exchange(has_unused_bytes_, false);
    return added;
  }

  void parse_labelled(std::string_view name) {
    if (tokens_.accept(".callprototype") || tokens_.accept(".calltargets"))
      tokens_.skip_statement();
    else if (tokens_.accept(".branchtargets"))
      names_.declare_jump_table(name, parse_jump_table());
    else
      names_.declare_label(name);
  }

  // The count of `name<count>`, if the name has one.
  std::optional<std::uint32_t> parse_range() {
    if (!tokens_.accept("<")) return std::nullopt;
    const std::uint32_t count = parse_count(tokens_);
    tokens_.expect(">");
    return count;
  }

  std::vector<label_use> parse_jump_table() {
    std::vector<label_use> labels;
    do {
      const std::string_view name = tokens_.take_name();
      if (const auto count = parse_range()) {
        tokens_.count_expansion(*count * sizeof(label_use));
        for (std::uint32_t suffix = 0; suffix < *count; ++suffix) labels.push_back({name, suffix});
      } else {
        labels.push_back({name, std::nullopt});
      }
    } while (tokens_.accept(","));
    tokens_.expect(";");
    return labels;
  }

  void parse_directive() {
    const std::string_view directive = tokens_.take();
    const bool is_prototype = directive == ".func" || (directive == ".extern" && tokens_.at(".func"));
    if (directive == ".loc")
      position_ = lines_.parse_location();
    else if (directive == ".reg")
      parse_registers();
    else if (const auto where = space_named(directive))
      parse_variables(*where);
    else if (directive == ".pragma")
      parse_pragma();
    else if (is_prototype)
      tokens_.skip_statement();
    else if (directive == ".file")
      lines_.parse_file();
    else
      tokens_.fail_at(directive, "unknown directive");
  }

  void parse_pragma() {
    if (tokens_.take_string().starts_with("used_bytes_mask")) has_unused_bytes_ = true;
    tokens_.skip_statement();
  }

  void parse_registers() {
    const element_type type = parse_specifiers(tokens_).type;
    do {
      const std::string_view name = tokens_.take_name();
      if (const auto count = parse_range())
        names_.declare_registers(name, *count, type);
      else
        names_.declare_register(name, type);
    } while (tokens_.accept(","));
    tokens_.expect(";");
  }

  void parse_variables(space where) {
    const specifiers common = parse_specifiers(tokens_);
    do add_variable(where, common);
    while (tokens_.accept(","));
    tokens_.expect(";");
  }

  lexer& tokens_;
  line_table& lines_;
  function& target_;
  scopes names_;
  instruction_parser instructions_;
  std::uint32_t position_ = no_position;
  bool has_unused_bytes_ = false;  // for the next instruction
};

}  // namespace

bool parse_function(lexer& tokens, line_table& lines, function& target) {
  return function_parser(tokens, lines, target).parse();
}

}  // namespace muster::check::ptx
