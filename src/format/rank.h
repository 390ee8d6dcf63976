// The rank that a cluster's launcher gave this process. The runtime and the tool both ask.
#pragma once

#include <unistd.h>

#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace stint {

// `prefix` is a variable's name and "=". The runtime starts before getenv works.
inline std::optional<std::uint32_t> number_in(char** environment, std::string_view prefix) {
  for (; *environment != nullptr; ++environment) {
    const std::string_view entry = *environment;
    std::uint32_t number = 0;
    if (entry.starts_with(prefix) &&
        std::from_chars(entry.begin() + prefix.size(), entry.end(), number).ec == std::errc()) {
      return number;
    }
  }
  return std::nullopt;
}

// None for a job of one rank, such as a batch script or an interactive shell on a node.
inline std::optional<std::uint32_t> launcher_rank(char** environment = environ) {
  // Slurm is last, since mpirun inside an allocation inherits its variables.
  constexpr std::array<std::array<const char*, 2>, 5> kRankAndSize = {{
      {"OMPI_COMM_WORLD_RANK=", "OMPI_COMM_WORLD_SIZE="},
      {"MV2_COMM_WORLD_RANK=", "MV2_COMM_WORLD_SIZE="},
      {"PMI_RANK=", "PMI_SIZE="},
      {"PMIX_RANK=", "SLURM_STEP_NUM_TASKS="},
      {"SLURM_PROCID=", "SLURM_STEP_NUM_TASKS="},
  }};
  const bool in_batch_script =
      number_in(environment, "SLURM_JOB_ID=") && !number_in(environment, "SLURM_STEP_ID=");
  for (const auto& launcher : kRankAndSize) {
    const std::optional<std::uint32_t> rank = number_in(environment, launcher[0]);
    if (!rank) continue;
    const bool alone = number_in(environment, launcher[1]) == 1U ||
                       (in_batch_script && &launcher == &kRankAndSize.back());
    return alone && rank == 0U ? std::nullopt : rank;
  }
  return std::nullopt;
}

}  // namespace stint
