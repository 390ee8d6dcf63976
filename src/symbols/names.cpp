#include "symbols/names.h"

#include <absl/strings/ascii.h>
#include <pthread.h>

#include <algorithm>
#include <array>

#define HAVE_DECL_BASENAME 1  // Or libiberty declares it in a way that clashes with libc's.
#include <libiberty/demangle.h>

namespace stint {
namespace {

// Back-references let a short symbol stand for a name of any length. Past this, it stays mangled.
constexpr std::size_t kLongestName = std::size_t{16} << 20;
// The demangler keeps its tables on the stack, and recurses.
constexpr std::size_t kStackPerSymbolByte = 1024;
constexpr std::size_t kLongestSymbolOnOwnStack = 2048;

struct NameTooLong {};

void append_name_piece(const char* piece, std::size_t size, void* name) {
  if (static_cast<std::string*>(name)->append(piece, size).size() > kLongestName) {
    throw NameTooLong();
  }
}

void* demangle_in_place(void* text) {
  constexpr int kOptions = DMGL_PARAMS | DMGL_ANSI | DMGL_VERBOSE | DMGL_NO_RECURSE_LIMIT;
  std::string& symbol = *static_cast<std::string*>(text);
  for (const auto demangler : {rust_demangle_callback, cplus_demangle_v3_callback}) {
    std::string name;
    try {
      if (demangler(symbol.c_str(), kOptions, append_name_piece, &name) == 0) continue;
    } catch (const NameTooLong&) {
      break;
    }
    symbol = std::move(name);
    break;
  }
  return nullptr;
}

bool is_number(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, absl::ascii_isdigit);
}

// Removes and returns what follows the last dot. A leading dot belongs to the name.
std::string_view pop_suffix(std::string_view& name) {
  const std::size_t dot = name.rfind('.');
  if (dot == std::string_view::npos || dot == 0) return {};
  const std::string_view suffix = name.substr(dot + 1);
  name = name.substr(0, dot);
  return suffix;
}

}  // namespace

std::string demangle(std::string_view name) {
  std::string text(name);
  if (!name.starts_with('_')) return text;
  if (name.size() <= kLongestSymbolOnOwnStack) {
    demangle_in_place(&text);
    return text;
  }
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, name.size() * kStackPerSymbolByte);
  pthread_t thread{};
  if (pthread_create(&thread, &attributes, demangle_in_place, &text) == 0) {
    pthread_join(thread, nullptr);
  }
  pthread_attr_destroy(&attributes);
  return text;
}

SymbolName::SymbolName(std::string_view symbol) : base(symbol.substr(0, symbol.find('@'))) {
  static constexpr std::array<std::string_view, 9> kClones = {
      "isra",       "constprop",   "part",    "cold",   "clone",
      "localalias", "specialized", "argprom", "argelim"};
  static constexpr std::array<std::string_view, 3> kPrivate = {"lto_priv", "llvm", "__uniq"};

  old_version = base.size() < symbol.size() && !symbol.substr(base.size()).starts_with("@@");
  while (true) {
    std::string_view rest = base;
    std::string_view word = pop_suffix(rest);
    const bool numbered = is_number(word);
    const std::string_view before_number = rest;
    if (numbered) word = pop_suffix(rest);

    if (std::ranges::find(kClones, word) != kClones.end()) {
      clone = true;
      if (word == "cold") part = Symbol::Part::cold;
      if (word == "part" && part == Symbol::Part::whole) part = Symbol::Part::split;
    } else if (std::ranges::find(kPrivate, word) != kPrivate.end()) {
      private_suffix = base.substr(rest.size());
    } else if (numbered && (word.empty() || is_number(word))) {
      // A bare number marks a nested function, or a static that clang renamed.
      rest = before_number;
      private_suffix = base.substr(rest.size());
    } else {
      return;
    }
    base = rest;
  }
}

std::optional<std::string_view> openmp_parent(std::string_view base) {
  for (const std::string_view mark : {"._omp_fn.", ".omp_outlined", ".omp_task_entry."}) {
    if (const std::size_t at = base.find(mark); at != base.npos) return base.substr(0, at);
  }
  return std::nullopt;
}

bool may_have_namesakes(std::string_view base) {
  // Internal linkage shows as an L before a name's length, an unnamed namespace, or clang's $_N for
  // an unnamed type. Letters that only look like these cost time, not correctness.
  const auto marks_static = [](char a, char b) { return a == 'L' && absl::ascii_isdigit(b); };
  return !base.starts_with("_Z") || std::ranges::adjacent_find(base, marks_static) != base.end() ||
         base.find("_GLOBAL__N") != std::string_view::npos ||
         base.find("$_") != std::string_view::npos;
}

}  // namespace stint
