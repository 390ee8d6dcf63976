#include "import/folded.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <span>
#include <utility>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "import/decimal.h"
#include "import/line_reader.h"
#include "model/name_table.h"
#include "model/path_index.h"
#include "support/error.h"

namespace stint {
namespace {

constexpr int kMostDecimals = 9;

// Splits a last word that is a weight off the text.
std::optional<Decimal> take_weight(std::string_view& text) {
  const std::size_t gap = text.find_last_of(" \t");
  if (gap == std::string_view::npos) return std::nullopt;
  auto weight = Decimal::parse(text.substr(gap + 1));
  if (!weight || weight->digits < 0) return std::nullopt;
  text = trim_blanks(text.substr(0, gap));
  while (weight->exponent < 0 && weight->digits % 10 == 0) {
    *weight = {weight->digits / 10, weight->exponent + 1};
  }
  return weight;
}

// The line without its margins; empty for a comment.
std::string_view folded_content(std::string_view line) {
  return line.starts_with('#') || line.starts_with("//") ? "" : trim_blanks(line);
}

// In prose, a space follows a semicolon.
bool has_frame_separator(std::string_view text) {
  for (std::size_t at = 0; (at = text.find(';', at)) != text.npos;) {
    if (!text.substr(++at).starts_with(' ')) return true;
  }
  return false;
}

// Several words, and not a function's signature.
bool reads_like_prose(std::string_view text) {
  return text.find(' ') != text.npos && text.find("::") == text.npos &&
         text.find_last_of(")]>") != text.size() - 1;
}

// A name can end in a number too. But then some stack lacks it, or two differ in nothing else.
bool has_two_weights(std::string_view lines) {
  absl::flat_hash_set<std::string_view> stacks;
  while (!lines.empty()) {
    std::string_view text = folded_content(take_line(lines));
    if (!take_weight(text)) continue;
    if (!take_weight(text) || !stacks.insert(text).second) return false;
  }
  return stacks.size() > 1;
}

// Where the first frame ends. The semicolon in Rust's array type, "[T; N]", separates nothing.
std::size_t frame_size(std::string_view stack) {
  std::ptrdiff_t open_brackets = 0;
  for (std::size_t from = 0;;) {
    const std::size_t end = std::min(stack.find(';', from), stack.size());
    if (end + 1 >= stack.size() || stack[end + 1] != ' ') return end;
    const std::string_view part = stack.substr(from, end - from);
    open_brackets += std::ranges::count(part, '[') - std::ranges::count(part, ']');
    if (open_brackets <= 0) return end;
    from = end + 1;
  }
}

class FoldedReader {
 public:
  explicit FoldedReader(ByteStream& bytes) : bytes_(bytes), lines_(bytes) {
    profile_.unit = Unit::samples;
    profile_.processes.emplace_back();
  }

  Profile read(FoldedWeight column) {
    std::optional<std::uint64_t> doubtful_title;
    for (bool first = true; const auto line = next_line();) {
      std::string_view stack = folded_content(*line);
      if (stack.empty()) continue;
      if (stack[0] == kByteOrderMark[0]) [[unlikely]] {
        first = first || stack.starts_with(kByteOrderMark);
        stack = folded_content(without_byte_order_mark(stack));
        if (stack.empty()) continue;
      }
      const bool may_be_title = std::exchange(first, false) && !has_frame_separator(stack);
      auto weight = take_weight(stack);
      if (weight && column != FoldedWeight::only) {
        const auto before = take_weight(stack);
        if (!before || column == FoldedWeight::before) weight = before;
      }
      if (weight) {
        if (may_be_title && paths_.empty() && pending_.empty() && weight->digits != 0 &&
            reads_like_prose(stack)) {
          doubtful_title = lines_.number();
        }
        queue(stack, *weight);
      } else if (!may_be_title) {
        warn("bad_line", "it does not end in a weight; it was skipped");
      }
    }
    if (doubtful_title && first_frame_stands_alone()) {
      add_warning(
          profile_.warnings, "title_or_stack", 1,
          fmt::format("line {}: '{}' was counted as a stack, since a number follows it; if it "
                      "is a title, start it with #",
                      *doubtful_title, profile_.functions[0].name));
    }
    std::vector<Node>& nodes = profile_.threads.emplace_back().nodes;
    nodes.reserve(paths_.size());
    for (const Path& path : paths_) {
      const Cost self = path.weight;
      nodes.push_back({.parent = path.parent,
                       .function = path.function,
                       .self = self,
                       .estimated = self,
                       .samples = samples_of(self)});
    }
    return std::move(profile_);
  }

 private:
  struct Path {
    NodeId parent = kNoParent;
    FunctionId function = 0;
    Cost weight = 0;
  };
  struct WalkedFrame {
    std::size_t end;  // In the text of the stack.
    NodeId node;
  };

  // Unsorted files repeat whole stacks, which a 128-bit digest finds without keeping their text.
  using Digest = std::pair<std::uint64_t, std::uint64_t>;
  // Stacks are looked up a few at a time, so that their misses of the cache overlap.
  struct PendingStack {
    std::string_view text;
    Digest digest;
    Decimal weight;
    std::uint64_t line;
    NodeId node;
  };
  static constexpr std::size_t kMostPending = 32;

  std::optional<std::string_view> next_line() {
    if (lines_.must_refill() || pending_.size() == kMostPending) add_pending();
    const auto line = lines_.next();
    line_ = lines_.number();
    return line;
  }

  void queue(std::string_view stack, Decimal weight) {
    const XXH128_hash_t hash = XXH3_128bits(stack.data(), stack.size());
    pending_.push_back({stack, {hash.low64, hash.high64}, weight, line_, kNoParent});
    leaves_.prefetch(pending_.back().digest);
  }

  void add_pending() {
    for (PendingStack& stack : pending_) {
      line_ = stack.line;
      const auto [entry, added] = leaves_.try_emplace(stack.digest);
      if (added) entry->second = walk(stack.text);
      stack.node = entry->second;
      __builtin_prefetch(&paths_[stack.node]);
    }
    for (const PendingStack& stack : pending_) {
      line_ = stack.line;
      add(stack.node, stack.weight);
    }
    pending_.clear();
  }

  // Whether the first frame is on no other path, though some stacks have several.
  bool first_frame_stands_alone() const {
    const auto others = std::span(paths_).subspan(1);
    return std::ranges::any_of(others, [](const Path& path) { return path.parent != kNoParent; }) &&
           std::ranges::none_of(
               others, [](const Path& path) { return path.parent == 0 || path.function == 0; });
  }

  std::uint64_t samples_of(Cost weight) const {
    const Decimal whole{weight, -static_cast<int>(profile_.decimals)};
    return static_cast<std::uint64_t>(whole.scaled(0).value_or(0));
  }

  // In sorted files, neighbours share most of their frames.
  NodeId walk(std::string_view stack) {
    const auto shared =
        static_cast<std::size_t>(std::ranges::mismatch(stack, walked_text_).in1 - stack.begin());
    while (!walked_.empty() && walked_.back().end + 1 >= shared) walked_.pop_back();
    walked_text_ = stack;
    NodeId node = walked_.empty() ? kNoParent : walked_.back().node;
    for (std::size_t at = walked_.empty() ? 0 : walked_.back().end + 1; at < stack.size(); ++at) {
      const std::string_view name = stack.substr(at, frame_size(stack.substr(at)));
      at += name.size();
      if (name.empty()) continue;
      if (walked_.size() >= kDeepestCall) refuse(fmt::format("it is over {} deep", kDeepestCall));
      node = index_.child(paths_, node, names_.intern(name));
      walked_.push_back({at, node});
    }
    return node != kNoParent ? node : index_.child(paths_, node, names_.intern("[unknown]"));
  }

  // Weights are counted in the finest decimal place that the file uses and 63 bits allow.
  void add(NodeId node, Decimal weight) {
    const int wanted = std::min(-weight.exponent, most_decimals_);
    while (decimals() < wanted && total_ <= std::numeric_limits<Cost>::max() / 10) rescale(1);
    auto scaled = weight.scaled(decimals());
    while (!scaled || *scaled > std::numeric_limits<Cost>::max() - total_) {
      if (decimals() == 0) refuse("the weights add up to more than 63 bits hold");
      rescale(-1);
      most_decimals_ = decimals();
      warn("rounded_weight", "the weights are too large to keep all of their decimals");
      scaled = weight.scaled(decimals());
    }
    if (-weight.exponent > decimals()) warn("rounded_weight", "its weight was rounded");
    paths_[node].weight += *scaled;
    total_ += *scaled;
  }

  void rescale(int more_decimals) {
    total_ = 0;
    for (Path& path : paths_) {
      path.weight = Decimal{path.weight}.scaled(more_decimals).value_or(0);
      total_ += path.weight;
    }
    profile_.decimals = static_cast<std::uint32_t>(decimals() + more_decimals);
  }

  int decimals() const { return static_cast<int>(profile_.decimals); }

  void warn(std::string_view kind, std::string_view cause) {
    add_warning(profile_.warnings, kind, 1, fmt::format("line {}: {}", line_, cause));
  }
  [[noreturn]] void refuse(std::string_view cause) const {
    throw Error("{}: line {}: {}", bytes_.name(), line_, cause);
  }

  ByteStream& bytes_;
  LineReader lines_;
  Profile profile_;
  NameTable names_{profile_.functions, false};
  std::vector<Path> paths_;
  PathIndex index_;
  absl::flat_hash_map<Digest, NodeId> leaves_;
  std::vector<PendingStack> pending_;
  std::uint64_t line_ = 0;  // That messages name.
  std::string walked_text_;
  std::vector<WalkedFrame> walked_;
  Cost total_ = 0;
  int most_decimals_ = kMostDecimals;
};

}  // namespace

// Any prose has lines that end in a number, so a good share of them must.
bool is_folded(ByteStream& bytes) {
  std::string_view lines = peek_lines(bytes);
  std::size_t stacks = 0;
  std::size_t others = 0;
  bool nested = false;
  while (!lines.empty()) {
    std::string_view text = folded_content(take_line(lines));
    if (text.empty()) continue;
    const bool weighted = take_weight(text).has_value();
    ++(weighted ? stacks : others);
    nested = nested || (weighted && text.find(';') != std::string_view::npos);
  }
  return stacks > 0 && others <= (nested ? 4 * stacks : stacks);
}

Profile read_folded(ByteStream& bytes, FoldedWeight weight) {
  if (weight != FoldedWeight::detect) return FoldedReader(bytes).read(weight);
  if (!has_two_weights(peek_lines(bytes))) return FoldedReader(bytes).read(FoldedWeight::only);
  Profile profile = FoldedReader(bytes).read(FoldedWeight::after);
  add_warning(profile.warnings, "two_weights", 1,
              "each line has two weights, and the second is shown; --input-format folded-before "
              "shows the first, and --input-format folded takes it as part of a name");
  return profile;
}

}  // namespace stint
