// A searching process's own side of a Job.
#pragma once

#include <bitset>

#include "tablefuzz/sandbox/backend.h"
#include "tablefuzz/sandbox/wire.h"

namespace tablefuzz {

// The memory that the campaign shares with a job. It outlasts each process of the job.
struct JobState {
  std::uint64_t quota = UINT64_MAX;  // of scripts
  std::uint64_t seed = 0;
  std::uint64_t starts = 0;  // of processes
  // SearchSetup explains these three.
  bool shares_corpus = false;
  bool enumerates = false;
  bool pinpoints = false;
  bool runs_input = false;  // the job runs `input`, and no other script
  bool omits_large_scripts = false;
  // For this many more scripts, only those with a good hash are run.
  std::uint64_t good_hash_scripts = 0;

  Progress progress;
  StateGrid grid{};
  std::uint64_t scripts = 0;
  std::uint64_t operations = 0;
  std::uint64_t cut_short = 0;
  std::uint64_t enumerated = 0;
  std::array<std::bitset<64>, verb_count> cost_trials;  // begun, by verb and bit width of size
  RepeatSampler sampler;
  // The process has sent a sample, and searches on as soon as it gets any message back.
  bool awaits_answer = false;
  std::size_t input_size = 0;
  std::array<char, 1 << 20> input;  // the script that is running, or that failed

  void set_input(std::string_view bytes) { input_size = bytes.copy(input.data(), input.size()); }
  Script input_script() const;
  // A byte for each edge, set once a script has taken it. The bytes follow this object in memory.
  std::span<std::uint8_t> edges_taken() {
    return {reinterpret_cast<std::uint8_t*>(this + 1), edge_count()};
  }
};

// Searches until a failure with a new identity, which it sends to the socket. It also sends a
// sample of those with a known identity, since they may be another bug.
int work(Backend& backend, JobState& state, wire::SearchOrders orders, int socket);

}  // namespace tablefuzz
