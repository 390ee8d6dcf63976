// A Profile as a .stint file. docs/file-format.md describes the bytes.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "model/profile.h"
#include "support/output_file.h"

namespace stint {

class ChunkReader;
class ChunkWriter;

// Whether `bytes` start as a .stint file does.
bool is_profile_file(std::string_view bytes);

// Writes a whole file. The caller commits `out`.
void write_profile(const Profile& profile, OutputFile& out);
// Ends a file that may already hold other chunks. Those that `write_more` adds come after the
// profile's, so a file that is cut among them still has its figures.
void write_profile(
    const Profile& profile, ChunkWriter& chunks, const std::function<void()>& write_more = [] {});

// Copies the chunks that are no part of a Profile, such as a timeline's or a later version's.
void copy_other_chunks(const ChunkReader& from, ChunkWriter& to);

// What is whole of a cut or damaged file comes with a warning. Throws if nothing is usable, or if
// the file is of a newer version. `path` is for messages.
Profile read_profile(std::string_view bytes, const std::string& path);
Profile read_profile(ChunkReader& chunks);

}  // namespace stint
