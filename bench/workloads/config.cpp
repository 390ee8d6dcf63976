// Two threads in the same hot code: toml++ parses and prints, and libstdc++'s regex engine
// searches. Needs libtomlplusplus-dev; build with -pthread. Each thread prints its own truth lines.
#include <toml++/toml.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <regex>
#include <sstream>
#include <string>
#include <thread>

#include "phases.h"

static std::atomic<std::uint64_t> checksum;

extern "C" {

PHASE void phase_write(int servers, std::string& text) {
  std::ostringstream out;
  for (int i = 0; i < servers; ++i) {
    out << "[[server]]\nname = \"node-" << i * 7919LL % 100003 << "\"\naddress = \"192.0.2."
        << i % 256 << ':' << 1024 + i % 5000 << "\"\nload = " << i % 97 << ".25\n"
        << "since = 2020-01-1" << i % 10 << "T07:32:00Z\n"
        << "disks = [{size = " << i << ", spare = true}, {size = 0x10}]\n";
  }
  text = out.str();
}

PHASE void phase_parse(const std::string& text, toml::table& table) { table = toml::parse(text); }

PHASE void phase_print(const toml::table& table) {
  std::ostringstream out;
  out << table << toml::json_formatter(table) << toml::yaml_formatter(table);
  checksum += out.str().size();
}

PHASE void phase_search(const std::string& text) {
  const std::regex pattern(R"((\d+\.){3}\d+:(\d+)|[a-z]+-\d*7\b)");
  checksum += std::distance(std::sregex_iterator(text.begin(), text.end(), pattern), {});
}
}

static void work(int servers) {
  std::string text;
  toml::table table;
  RUN_PHASE(phase_write, servers, text);
  RUN_PHASE(phase_parse, text, table);
  RUN_PHASE(phase_print, table);
  RUN_PHASE(phase_search, text);
}

int main(int argc, char** argv) {
  const int servers = argc > 1 ? std::atoi(argv[1]) : 60000;
  std::thread second(work, servers);
  work(servers);
  second.join();
  std::printf("%llu\n", static_cast<unsigned long long>(checksum));
}
