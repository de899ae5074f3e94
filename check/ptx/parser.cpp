#include "check/ptx/parser.hpp"

#include <charconv>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "check/ptx/constants.hpp"
#include "check/ptx/declarations.hpp"
#include "check/ptx/functions.hpp"
#include "check/ptx/lexer.hpp"
#include "check/ptx/line_table.hpp"

namespace muster::check::ptx {
namespace {

constexpr std::uint64_t parsed_bytes_per_text_byte = 16;

struct linkage {
  bool is_extern = false;
  bool is_visible = false;
};

class module_parser {
 public:
  explicit module_parser(std::string_view text) : tokens_(text), lines_(tokens_, result_) {}

  module parse() && {
    parse_header();
    while (!tokens_.at(token_kind::end)) parse_directive();
    for (const auto& [name, original] : aliases_) define_alias(name, original);
    lines_.finish();
    return std::move(result_);
  }

 private:
  struct definition {
    std::size_t index = 0;
    std::uint64_t bytes = 0;  // roughly what a copy takes
  };

  void parse_header() {
    tokens_.expect(".version");
    parse_constant(tokens_);
    tokens_.expect(".target");
    do {
      const std::string_view word = tokens_.take_name();
      if (word == "debug") result_.is_debug = true;
      if (word.starts_with("sm_") || word.starts_with("compute_"))
        std::from_chars(word.begin() + word.find('_') + 1, word.end(), result_.target);
    } while (tokens_.accept(","));
    if (result_.target == 0) tokens_.fail(".target names no architecture");
    if (tokens_.accept(".address_size")) tokens_.expect("64");
  }

  void parse_directive() {
    if (tokens_.accept(".file"))
      lines_.parse_file();
    else if (tokens_.accept(".section"))
      parse_section();
    else if (tokens_.accept(".pragma"))
      tokens_.skip_statement();
    else if (tokens_.accept(".alias"))
      parse_alias();
    else if (!tokens_.accept(";"))
      parse_declaration();
  }

  void parse_section() {
    if (tokens_.take() == ".debug_str")
      lines_.parse_strings();
    else
      tokens_.skip_flat_block();
  }

  void parse_declaration() {
    linkage links;
    links.is_extern = tokens_.accept(".extern");
    links.is_visible = tokens_.accept(".visible") || tokens_.accept(".weak") || tokens_.accept(".common");
    if (tokens_.at(".entry") || tokens_.at(".func")) {
      add_function(links);
    } else if (const auto where = space_named(tokens_.peek().text); where && where != space::parameter) {
      tokens_.take();
      add_variables(*where, links);
    } else {
      tokens_.fail_expecting("a declaration");
    }
  }

  void add_variables(space where, linkage links) {
    const specifiers common = parse_specifiers(tokens_);
    do {
      variable& added = result_.variables.emplace_back(parse_variable(tokens_, where, common));
      added.is_extern = links.is_extern;
      added.is_visible = links.is_visible;
    } while (tokens_.accept(","));
    tokens_.expect(";");
  }

  void add_function(linkage links) {
    const std::string_view keyword = tokens_.take();
    const std::uint64_t expansion_before = tokens_.expansion_left();
    function parsed;
    parsed.is_kernel = keyword == ".entry";
    parsed.is_visible = links.is_visible;
    const bool has_body = parse_function(tokens_, lines_, parsed);
    if (!has_body) {
      if (links.is_visible) visible_prototypes_.insert(parsed.name);
      return;
    }
    const auto text_bytes = static_cast<std::size_t>(tokens_.peek().text.data() - keyword.data());
    define(std::move(parsed),
           text_bytes * parsed_bytes_per_text_byte + expansion_before - tokens_.expansion_left());
  }

  void define(function defined, std::uint64_t bytes) {
    if (!definitions_.try_emplace(defined.name, definition{result_.functions.size(), bytes}).second)
      tokens_.fail("a second definition of " + defined.name);
    result_.functions.push_back(std::move(defined));
  }

  void parse_alias() {
    const std::string_view name = tokens_.take_name();
    tokens_.expect(",");
    aliases_.emplace_back(name, tokens_.take_name());
    tokens_.expect(";");
  }

  // As a copy, so that nobody else needs to know of aliases.
  void define_alias(std::string_view name, std::string_view original) {
    const auto found = definitions_.find(std::string(original));
    if (found == definitions_.end()) tokens_.fail_at(original, "an alias of the undefined function");
    const auto [index, bytes] = found->second;
    tokens_.count_expansion(bytes);
    function copy = result_.functions[index];
    copy.name = name;
    copy.is_visible = visible_prototypes_.contains(copy.name);
    define(std::move(copy), bytes);
  }

  module result_;
  lexer tokens_;
  line_table lines_;
  std::unordered_map<std::string, definition> definitions_;
  std::unordered_set<std::string> visible_prototypes_;
  std::vector<std::pair<std::string_view, std::string_view>> aliases_;
};

}  // namespace

module parse(std::string_view text) {
  // A fat binary pads its text with zeros.
  return module_parser(text.substr(0, text.find_last_not_of('\0') + 1)).parse();
}

}  // namespace muster::check::ptx
