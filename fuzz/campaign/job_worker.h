// One of a campaign's searching processes, from the inside.
#pragma once

#include <bitset>

#include "tablefuzz/sandbox/backend.h"
#include "tablefuzz/sandbox/wire.h"

namespace tablefuzz {

// What the campaign and the process share. It lasts from one process to the next.
struct JobState {
  std::uint64_t quota = UINT64_MAX;  // of scripts
  std::uint64_t seed = 0;
  std::uint64_t starts = 0;
  bool shares_corpus = false;
  bool enumerates = false;
  bool pinpoints = false;
  bool runs_input = false;  // and nothing else
  // For this many more scripts, those that force a hash are passed over.
  std::uint64_t good_hash_scripts = 0;

  Progress progress;
  StateGrid grid{};
  std::uint64_t scripts = 0;
  std::uint64_t operations = 0;
  std::uint64_t cut_short = 0;
  std::uint64_t enumerated = 0;
  std::array<std::bitset<64>, verb_count> cost_trials;  // those begun, by verb and order of size
  RepeatSampler sampler;
  // The failure that it sent last has a known identity, so it goes on once it gets any message.
  bool awaits_answer = false;
  std::size_t input_size = 0;
  std::array<char, 1 << 20> input;  // the script that is running, or that failed

  void set_input(std::string_view bytes) { input_size = bytes.copy(input.data(), input.size()); }
  Script input_script() const;
  // See SearchSetup. They follow this object in memory.
  std::span<std::uint8_t> edges_taken() {
    return {reinterpret_cast<std::uint8_t*>(this + 1), edge_count()};
  }
};

// Searches until a failure with a new identity, which it sends to the socket. It also sends a
// sample of those with a known identity, since they may be another bug.
int work(Backend& backend, JobState& state, wire::SearchOrders orders, int socket);

}  // namespace tablefuzz
