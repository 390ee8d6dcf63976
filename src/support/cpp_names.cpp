#include "support/cpp_names.h"

#include <absl/strings/str_replace.h>

#include <array>

#include "support/text.h"

namespace stint {
namespace {

constexpr std::string_view kOperator = "operator";
constexpr std::string_view kAnonymous = "(anonymous namespace)";

// The length of the token that starts `text`. Brackets inside a longer token open nothing.
std::size_t token_length(std::string_view text) {
  static constexpr std::array<std::string_view, 12> kBracketOperators = {
      "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "()", "<", ">"};
  if (text.starts_with(kAnonymous)) return kAnonymous.size();
  if (text.starts_with("->")) return 2;
  if (!text.starts_with(kOperator)) return 1;
  for (const std::string_view symbol : kBracketOperators) {
    if (text.substr(kOperator.size()).starts_with(symbol)) return kOperator.size() + symbol.size();
  }
  return kOperator.size();
}

struct Nesting {
  std::size_t templates = 0;
  std::size_t parentheses = 0;
};

// Drops what is nested deeper than `kept`. A list that loses its content becomes "<…>" or "(…)",
// or vanishes unless `mark_gaps`. Nothing is dropped if such a list never closes.
std::string fold_brackets(std::string_view whole, Nesting kept, bool mark_gaps) {
  std::string_view name = whole;
  std::string folded;
  Nesting depth;
  const auto visible = [&] {
    return depth.templates <= kept.templates && depth.parentheses <= kept.parentheses;
  };
  while (!name.empty()) {
    const std::string_view token = name.substr(0, token_length(name));
    name.remove_prefix(token.size());
    const bool was_visible = visible();
    if (token == "<") ++depth.templates;
    if (token == "(") ++depth.parentheses;
    if (token == ">" && depth.templates > 0) --depth.templates;
    if (token == ")" && depth.parentheses > 0) --depth.parentheses;
    const bool is_edge = was_visible != visible();
    if (is_edge ? mark_gaps : was_visible) folded += token;
    if (is_edge && mark_gaps && was_visible && !name.starts_with(')')) folded += "…";
  }
  return visible() ? folded : std::string(whole);
}

// Of a name whose brackets are folded, so that any space before the parameters ends a type.
std::string_view without_return_type(std::string_view name) {
  std::size_t start = 0;
  for (std::size_t at = 0; at < name.size(); at += token_length(name.substr(at))) {
    const std::string_view rest = name.substr(at);
    const bool starts_word = at == 0 || name[at - 1] == ':' || name[at - 1] == ' ';
    if (starts_word && rest.starts_with(kOperator)) return name.substr(start);
    // Only a template's name carries a return type; a scope's name may simply hold spaces.
    if (rest.starts_with('(') && !rest.starts_with(kAnonymous)) {
      return name.substr(0, at).ends_with('>') ? name.substr(start) : name;
    }
    if (rest.starts_with(' ')) start = at + 1;
  }
  return name;
}

// As a programmer would spell it.
std::string without_abi_names(std::string_view name) {
  return absl::StrReplaceAll(
      {name.data(), name.size()},
      {{"std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >",
        "std::string"},
       {"std::basic_string_view<char, std::char_traits<char> >", "std::string_view"},
       {"std::__cxx11::", "std::"},
       {"std::__1::", "std::"},
       {"[abi:cxx11]", ""}});
}

}  // namespace

std::string bare_name(std::string_view name) {
  // Every demangled function has parameters.
  if (name.find('(') == std::string_view::npos) return std::string(name);
  const std::string folded = fold_brackets(name, {}, true);
  std::string_view declared = without_return_type(folded);
  // Qualifiers follow the parameters; a local entity's name goes on after them.
  const std::size_t close = declared.rfind(')');
  if (close != std::string_view::npos && declared.find("::", close) == std::string_view::npos) {
    declared = declared.substr(0, close + 1);
  }
  std::string bare = fold_brackets(declared, {}, false);
  if (const std::size_t tag = bare.rfind("[abi:"); tag != std::string::npos) {
    bare.erase(tag, bare.find(']', tag) - tag + 1);
  }
  if (bare.ends_with(' ')) bare.pop_back();
  return bare;
}

std::string shorten_name(std::string_view name, std::size_t width) {
  if (display_width(name) <= width) return printable(name);
  constexpr std::size_t kAll = std::string_view::npos;
  const std::string plain = without_abi_names(name);
  if (display_width(plain) <= width) return printable(plain);
  std::string folded;
  for (const std::size_t templates : {2, 1, 0}) {
    folded = fold_brackets(plain, {templates, kAll}, true);
    if (display_width(folded) <= width) return printable(folded);
  }
  folded = std::string(without_return_type(folded));
  if (display_width(folded) <= width) return printable(folded);
  const std::string declared = fold_brackets(folded, {}, true);
  if (display_width(declared) <= width) return printable(declared);
  // The last components of a qualified name say the most.
  const std::string bare = bare_name(declared);
  if (display_width(bare) <= width && !bare.empty()) return printable(bare);
  constexpr std::string_view kSeparators = ":./";
  const std::size_t earliest = bare.size() > width ? bare.size() - width : 0;
  const std::size_t cut =
      bare.find_first_not_of(kSeparators, bare.find_first_of(kSeparators, earliest));
  if (cut != std::string::npos && bare.size() - cut > width / 3) {
    return shorten("…" + bare.substr(cut), width);
  }
  const std::size_t last = bare.rfind("::");
  if (last == std::string::npos || last + 2 == bare.size()) return shorten(declared, width);
  return shorten(std::string_view(bare).substr(last + 2), width);
}

}  // namespace stint
