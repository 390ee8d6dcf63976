#include "support/text.h"

#include <gtest/gtest.h>

#include <array>
#include <random>

#include "support/cpp_names.h"

namespace stint {
namespace {

TEST(Text, EscapesWhatATerminalWouldObey) {
  EXPECT_EQ(printable("a\n\t\x1b[2J\x7f\xff\xc2\x9b\xe2\x80\xa8é"),
            "a\\n\\t\\x1b[2J\\x7f\\xff\\u009b\\u2028é");
  EXPECT_EQ(valid_utf8("a\xff\xed\xa0\x80é\xc3"), "a\uFFFD\uFFFD\uFFFD\uFFFDé\uFFFD");
  for (int byte = 0; byte < 256; ++byte) {
    for (std::size_t at = 0; at < 9; ++at) {
      std::string text = "~ ~ ~ ~ ~";
      text[at] = static_cast<char>(byte);
      ASSERT_EQ(is_printable_ascii(text), byte >= ' ' && byte <= '~') << byte;
    }
  }
  EXPECT_EQ(display_width("日本\n"), 6);
}

TEST(Text, KeepsFieldsAndFormulasText) {
  EXPECT_EQ(csv_field("operator\"\"s(a, b)"), "\"operator\"\"\"\"s(a, b)\"");
  EXPECT_EQ(csv_field("=1+1"), "'=1+1");
  EXPECT_EQ(csv_field(" @cmd"), "' @cmd");
  EXPECT_EQ(csv_field("\t=1\x1b"), "\\t=1\\x1b");
  EXPECT_EQ(csv_field("\xc2\x9b"), "\\u009b");
  EXPECT_EQ(markdown_text("a|<b>\n"), "a\\|\\<b\\>\\\\n");
}

TEST(Text, GivesThreeDigits) {
  EXPECT_EQ(readable_duration(0), "0 ns");
  EXPECT_EQ(readable_duration(2.5), "2.50 ns");
  EXPECT_EQ(readable_duration(999), "999 ns");
  EXPECT_EQ(readable_duration(999'600), "1.00 ms");
  EXPECT_EQ(readable_duration(-12'340), "-12.3 µs");
  EXPECT_EQ(readable_duration(7.2e12), "7200 s");
  EXPECT_EQ(readable_bytes(1536), "1.50 KiB");
  EXPECT_EQ(counted(1200, "process"), "1,200 processes");
}

TEST(Text, ShortensTheMiddle) {
  EXPECT_EQ(shorten("abcdefghij", 10), "abcdefghij");
  EXPECT_EQ(shorten("abcdefghij", 7), "abc…hij");
  EXPECT_EQ(cut_off("abcdefghij", 7), "abcdef…");
  EXPECT_EQ(shorten("日本語の名前", 7), "日…名前");
}

TEST(CppNames, FindsTheBareName) {
  EXPECT_EQ(bare_name("int ns::Table<int>::find<char>(char) const"), "ns::Table::find");
  EXPECT_EQ(bare_name("(anonymous namespace)::f(void (*)(int))"), "(anonymous namespace)::f");
  EXPECT_EQ(bare_name("bool operator< <A>(A const&, A const&)"), "operator<");
  EXPECT_EQ(bare_name("A::operator()(int) const"), "A::operator()");
  EXPECT_EQ(bare_name("A<B>::operator->()"), "A::operator->");
  EXPECT_EQ(bare_name("operator new(unsigned long)"), "operator new");
  EXPECT_EQ(bare_name("name[abi:cxx11](int)"), "name");
  EXPECT_EQ(bare_name("void sort_operators<int>(int*)"), "sort_operators");
  EXPECT_EQ(bare_name("load the file (cold)"), "load the file");
  EXPECT_EQ(bare_name("java.util.List:<init>"), "java.util.List:<init>");
}

TEST(CppNames, DropsTheLeastTellingPartsFirst) {
  const std::string name =
      "void std::vector<std::pair<int, long>, std::allocator<int> >::insert<int>(int, char const*)";
  EXPECT_EQ(shorten_name(name, 85),
            "void std::vector<std::pair<…>, std::allocator<…> >::insert<int>(int, char const*)");
  EXPECT_EQ(shorten_name(name, 50), "void std::vector<…>::insert<…>(int, char const*)");
  EXPECT_EQ(shorten_name(name, 30), "std::vector<…>::insert<…>(…)");
  EXPECT_EQ(shorten_name(name, 20), "std::vector::insert");
  EXPECT_EQ(shorten_name(name, 18), "…vector::insert");
  EXPECT_EQ(shorten_name(name, 6), "insert");
  EXPECT_EQ(shorten_name("org.example.text.Parser:next", 20), "…text.Parser:next");
  EXPECT_EQ(shorten_name("while a < b and c goes on", 15), "while a…goes on");
}

TEST(CppNames, WhatOnlyTheAbiNeedsGoesFirst) {
  const std::string name =
      "load[abi:cxx11](std::__cxx11::basic_string<char, std::char_traits<char>, "
      "std::allocator<char> > const&)";
  EXPECT_EQ(shorten_name(name, 200), name);
  EXPECT_EQ(shorten_name(name, 80), "load(std::string const&)");
}

TEST(CppNames, AnyNameFitsAnyWidthAndStaysPrintable) {
  constexpr std::array kPieces = {"<", ">",  "(",  ")", "::",   " ",    "operator", "a",
                                  "b", "日", "\n", "-", "\xff", "\xe6", "[abi:",    "e\xcc\x81"};
  std::mt19937 random(1);
  for (int round = 0; round < 20'000; ++round) {
    std::string name;
    for (auto left = random() % 24; left > 0; --left) name += kPieces.at(random() % kPieces.size());
    const std::size_t width = random() % 30;
    const std::string shown = shorten_name(name, width);
    ASSERT_LE(display_width(shown), width) << printable(name);
    ASSERT_EQ(printable(shown), shown) << printable(name);
  }
}

}  // namespace
}  // namespace stint
