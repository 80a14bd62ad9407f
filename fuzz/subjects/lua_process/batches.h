// The scripts that a search through an interpreter runs. There is no coverage to guide it.
#pragma once

#include <deque>
#include <vector>

#include "tablefuzz/sandbox/backend.h"
#include "tablefuzz/search/generate/enumerator.h"
#include "tablefuzz/search/generate/mutator.h"
#include "tablefuzz/subjects/lua_process/judge.h"
#include "tablefuzz/subjects/lua_process/seed_scripts.h"

namespace tablefuzz::lua {

struct Candidate {
  std::unique_ptr<Script> script;  // in one place, since the program refers to it
  Program program;
  JitWarmup warmup;
  bool stresses_jit;
  bool is_enumerated = false;
};

// Where the user wants much of the search spent. Each gets a share in any case.
struct Emphasis {
  bool jit;
  bool memory;
};

// In units of work, each about one call or answer.
std::int64_t cost_of(const Candidate& candidate);

// The seed scripts and then random ones; under `check`, also every short sequence in turn. Most are
// small: large ones and hot loops each get a share of the work. A slow Lua gets shorter scripts.
class Batches {
 public:
  Batches(Worker& worker, const Judge& judge, const Features& features, Emphasis emphasis);

  // Scripts for about so many seconds, on a Lua that does `speed` units of work in one.
  std::vector<Candidate> next(double seconds, double speed);
  // These did not run. They open the next batch.
  void put_back(std::span<Candidate> candidates);

 private:
  Candidate make(Script script, JitWarmup warmup = JitWarmup::once, bool stresses_jit = false);
  bool draw_stress(const Script& script);
  Script generate(Mutator& mutator);
  Candidate draw_small(bool is_slow);
  Candidate draw(bool is_slow);

  Worker& worker_;
  const Judge& judge_;
  const Features& features_;
  Emphasis emphasis_;
  Mutator small_;
  Mutator large_;
  std::uint64_t seed_;
  Seeds seeds_;
  std::optional<Candidate> next_large_;
  bool has_drawn_large_ = false;  // at random
  std::deque<Candidate> waiting_;
  std::optional<Enumerator> enumerator_;
  // The work that small scripts have earned for each.
  std::int64_t large_credit_ = 0;
  std::int64_t hot_credit_ = 0;
  std::uint64_t hot_runs_ = 0;
};

}  // namespace tablefuzz::lua
