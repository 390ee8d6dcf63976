#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <unistd.h>

#include <map>
#include <string>

#include "export/formats.h"
#include "import/chrome.h"
#include "import/folded.h"
#include "unit/event_log.h"
#include "unit/random_events.h"

namespace stint {
namespace {

// What `write` wrote, ready to be read.
template <typename Write>
ByteStream exported(Write write) {
  const std::string path = fmt::format("{}stint-round-trip-{}", testing::TempDir(), getpid());
  OutputFile out(path);
  write(out);
  out.commit();
  ByteStream bytes(path);
  unlink(path.c_str());
  return bytes;
}

auto events_of(Trace& trace, const Profile& profile) {
  EventLog log(profile);
  trace.stream(log);
  return log.finish();
}

std::map<std::vector<std::string>, Cost> weights_of(const Profile& profile) {
  std::map<std::vector<std::string>, Cost> weights;
  for (const Thread& thread : profile.threads) {
    for (const Node& node : thread.nodes) {
      std::vector<std::string> stack = {profile.functions[node.function].name};
      for (NodeId at = node.parent; at != kNoParent; at = thread.nodes[at].parent) {
        stack.push_back(profile.functions[thread.nodes[at].function].name);
      }
      if (node.self != 0) weights[stack] += node.self;
    }
  }
  return weights;
}

RC_GTEST_PROP(RoundTrip, ChromeJsonKeepsEveryEvent, (std::uint32_t seed)) {
  ImportedTrace trace = RandomEvents::trace(seed);
  const Profile profile = trace.summarize();
  ByteStream bytes = exported([&](OutputFile& out) { write_chrome(profile, trace, out); });
  RC_ASSERT(is_chrome_json(bytes));
  ImportedTrace imported("chrome", std::get<1>(read_chrome_json(bytes, true)));
  const Profile imported_profile = imported.summarize();
  RC_ASSERT(imported_profile.warnings.empty());
  RC_ASSERT(events_of(imported, imported_profile) == events_of(trace, profile));
}

RC_GTEST_PROP(RoundTrip, FoldedStacksKeepEveryWeight, (std::uint32_t seed)) {
  Profile profile = RandomEvents::trace(seed).summarize();
  const std::vector<std::vector<std::string>> misleading = {
      {},
      {"Phase 1", "Step 2", "a 0.5", "b 1e3", "c 7"},
      {"[]", "[] 1", "[{\"ph\":", "[{}]", "[T]"},
      {"{\"a\":1}", "{\"a\": 1,", "{\"", "{}", "}"}};
  const auto& names = misleading[seed % misleading.size()];
  for (std::size_t id = 0; id < names.size(); ++id) profile.functions.at(id).name = names[id];
  RC_PRE(!weights_of(profile).empty());
  ByteStream bytes =
      exported([&](OutputFile& out) { write_folded(profile, time_stacks(profile), out); });
  RC_ASSERT(!is_chrome_json(bytes));
  RC_ASSERT(is_folded(bytes));
  const Profile imported = read_folded(bytes, FoldedWeight::detect);
  RC_ASSERT(imported.warnings.empty());
  RC_ASSERT(weights_of(imported) == weights_of(profile));
}

TEST(Callgrind, NamesakesInOneFileStayApart) {
  Profile profile;
  profile.functions = {{"init", "", ""}, {"init", "", ""}, {"init", "", "other.c"}};
  profile.threads.emplace_back().nodes = {{.function = 0, .calls = 1, .self = 5},
                                          {.parent = 0, .function = 1, .calls = 1, .self = 7},
                                          {.parent = 1, .function = 2, .calls = 1, .self = 1}};
  ByteStream bytes =
      exported([&](OutputFile& out) { write_callgrind(profile, time_stacks(profile), out); });
  const std::string_view text = bytes.peek(SIZE_MAX);
  EXPECT_NE(text.find("cfn=(2) init #2\n"), text.npos);
  EXPECT_EQ(text.find("#3"), text.npos);
}

}  // namespace
}  // namespace stint
