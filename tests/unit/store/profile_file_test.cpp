#include "store/profile_file.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <functional>

#include "store/chunks.h"
#include "support/mapped_file.h"
#include "unit/random_profile.h"

namespace stint {
namespace {

std::string file_bytes(const std::function<void(ChunkWriter&)>& write) {
  const std::string path = testing::TempDir() + "chunks-" + std::to_string(getpid());
  OutputFile out(path);
  ChunkWriter chunks(out);
  write(chunks);
  out.commit();
  std::string bytes(MappedFile(path).bytes());
  unlink(path.c_str());
  return bytes;
}

std::string stored(const Profile& profile) {
  return file_bytes([&](ChunkWriter& chunks) { write_profile(profile, chunks); });
}

std::string refusal_of(std::string_view bytes) {
  try {
    read_profile(bytes, "a.stint");
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

// Damage may cost nodes, but always warns and never changes one. Returns how many are left.
std::size_t surviving_nodes(std::string_view bytes, const Profile& original) {
  if (refusal_of(bytes).starts_with("a.stint: offset ")) return 0;
  const Profile profile = read_profile(bytes, "a.stint");
  EXPECT_GT(profile.warnings.size(), original.warnings.size());
  std::size_t nodes = 0;
  for (const Thread& thread : profile.threads) {
    const Thread& whole = *std::ranges::find(original.threads, thread.id, &Thread::id);
    EXPECT_TRUE(std::equal(thread.nodes.begin(), thread.nodes.end(), whole.nodes.begin()));
    nodes += thread.nodes.size();
  }
  return nodes;
}

RC_GTEST_PROP(ProfileFile, ReadsBackWhatWasWritten, (std::uint64_t seed)) {
  Profile profile = RandomProfile(seed).make();
  profile.unit = static_cast<Unit>(seed % 3);
  profile.decimals = seed % 7;
  profile.runs = 2;
  profile.processes.back().run = 1;
  profile.threads.back().nodes.back().self *= -1;
  RC_ASSERT(read_profile(stored(profile), "a.stint") == profile);
}

TEST(ProfileFile, HoldsAnEmptyProfile) {
  EXPECT_TRUE(read_profile(stored(Profile()), "a.stint") == Profile());
}

TEST(ProfileFile, NoticesEveryCutAndEveryChangedByte) {
  const Profile profile = RandomProfile(1).make(4, 5);
  const std::string bytes = stored(profile);
  std::size_t usable = 0;
  for (std::size_t offset = 0; offset < bytes.size(); ++offset) {
    surviving_nodes(std::string_view(bytes).substr(0, offset), profile);
    std::string changed = bytes;
    changed[offset] ^= 0x10;
    usable += surviving_nodes(changed, profile) > 0 ? 1 : 0;
  }
  EXPECT_GT(usable, bytes.size() / 3);
}

TEST(ProfileFile, KeepsTheStartOfALargeThreadThatIsCut) {
  Profile profile = RandomProfile(2).make(9000, 40000);
  profile.threads.resize(1);
  const std::string bytes = stored(profile);
  EXPECT_TRUE(read_profile(bytes, "a.stint") == profile);
  EXPECT_EQ(surviving_nodes(std::string_view(bytes).substr(0, bytes.size() * 2 / 3), profile),
            16384);
}

TEST(ProfileFile, SkipsUnknownChunks) {
  const Profile profile = RandomProfile(3).make();
  const std::string bytes = file_bytes([&](ChunkWriter& chunks) {
    chunks.write(static_cast<ChunkKind>(9999), "from a later version");
    write_profile(profile, chunks);
  });
  EXPECT_TRUE(read_profile(bytes, "a.stint") == profile);
}

TEST(ProfileFile, RefusesANewerVersion) {
  std::string bytes = stored(Profile());
  bytes.replace(kFileMagic.size(), 8, "\x02\0\0\0\xfd\xff\xff\xff", 8);
  EXPECT_EQ(refusal_of(bytes),
            "a.stint: offset 8: the file is of version 2, and this stint reads up to version 1");
}

TEST(ProfileFile, RefusesIndexesThatLeadNowhere) {
  const std::pair<void (*)(Thread&), std::string_view> faults[] = {
      {[](Thread& thread) { thread.process = 9; }, "a thread has no process"},
      {[](Thread& thread) { thread.nodes[3].parent = 3; }, "a node precedes its parent"},
      {[](Thread& thread) { thread.nodes[3].function = 12; }, "a function is not in the file"},
      {[](Thread& thread) { thread.functions[0].function = ~0U; }, "a function is not in the file"},
  };
  for (const auto& [spoil, cause] : faults) {
    Profile profile = RandomProfile(4).make();
    spoil(profile.threads.front());
    EXPECT_NE(refusal_of(stored(profile)).find(cause), std::string::npos) << cause;
  }
}

}  // namespace
}  // namespace stint
