// A spelling checker that looks for the nearest word in two ways: by trying every word, and by
// searching a BK-tree. The profile shows what the tree saves, and what both spend in malloc.
//
// Usage: spell FOLDER     (learns its words from the text files in FOLDER)
#include <stint.h>

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <map>
#include <numeric>
#include <set>
#include <string>
#include <utility>
#include <vector>

using Words = std::vector<std::string>;

constexpr int kMostEdits = 2;

int edit_distance(const std::string& from, const std::string& to) {
  std::vector<int> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    int diagonal = row[0]++;
    for (std::size_t i = 0; i < to.size(); ++i) {
      const int replace = diagonal + (letter == to[i] ? 0 : 1);
      diagonal = std::exchange(row[i + 1], std::min({replace, row[i] + 1, row[i + 1] + 1}));
    }
  }
  return row.back();
}

// Children are keyed by their distance from the word, so the triangle inequality rules most out.
struct Tree {
  std::string word;
  std::map<int, Tree> children;

  void add(const std::string& other) {
    if (word.empty()) {
      word = other;
    } else {
      children[edit_distance(word, other)].add(other);
    }
  }

  int count_near(const std::string& typo) const {
    const int distance = edit_distance(word, typo);
    int found = distance <= kMostEdits ? 1 : 0;
    const auto end = children.upper_bound(distance + kMostEdits);
    for (auto child = children.lower_bound(distance - kMostEdits); child != end; ++child) {
      found += child->second.count_near(typo);
    }
    return found;
  }
};

Words read_words(const char* folder) {
  std::set<std::string> words;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    std::ifstream file(entry.path());
    for (std::string word; file >> word;) {
      const auto is_letter = [](unsigned char letter) { return std::islower(letter) != 0; };
      if (word.size() > 3 && std::all_of(word.begin(), word.end(), is_letter)) words.insert(word);
    }
  }
  return {words.begin(), words.end()};
}

int suggest_by_scanning(const Words& words, const Words& typos) {
  int found = 0;
  for (const std::string& typo : typos) {
    for (const std::string& word : words) found += edit_distance(word, typo) <= kMostEdits ? 1 : 0;
  }
  return found;
}

int suggest_from_tree(const Words& words, const Words& typos) {
  Tree tree;
  {
    STINT_SCOPE("plant the tree");
    for (const std::string& word : words) tree.add(word);
  }
  int found = 0;
  for (const std::string& typo : typos) found += tree.count_near(typo);
  return found;
}

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("Usage: spell FOLDER\n", stderr);
    return 2;
  }
  const Words words = read_words(argv[1]);
  Words typos = words;
  for (std::string& typo : typos) std::swap(typo[1], typo[2]);
  std::printf("%zu typos: %d suggestions by scanning, %d from the tree\n", typos.size(),
              suggest_by_scanning(words, typos), suggest_from_tree(words, typos));
}
