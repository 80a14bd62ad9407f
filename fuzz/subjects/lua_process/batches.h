// Chooses the scripts that a search runs on an interpreter, which gives no coverage to guide it.
#pragma once

#include <deque>
#include <vector>

#include "tablefuzz/sandbox/backend.h"
#include "tablefuzz/search/generate/enumerator.h"
#include "tablefuzz/search/generate/mutator.h"
#include "tablefuzz/subjects/lua_process/script_runner.h"
#include "tablefuzz/subjects/lua_process/seed_scripts.h"

namespace tablefuzz::lua {

// A script that is ready to go into a batch.
struct Candidate {
  std::unique_ptr<Script> script;  // on the heap, since `program` refers to its strings
  Program program;
  JitWarmup warmup;
  bool stresses_jit;
  bool is_enumerated = false;
};

// Whether --stress-jit and --cost were given. Without them, those checks get a small share.
struct Emphasis {
  bool jit;
  bool memory;
};

// How long it takes to compile and run, in units of work. A unit is about one call or answer.
std::int64_t cost_of(const Candidate& candidate);

// Gives the seed scripts first, and then random ones. Under `check` it also enumerates every short
// script. Most scripts are small: large ones get a third as much work as those, and hot loops from
// a quarter to six times as much. A slow Lua gets shorter scripts.
class BatchSource {
 public:
  BatchSource(Worker& worker, const ScriptRunner& runner, const Features& features,
              Emphasis emphasis);

  // Scripts that take about `seconds`, on a Lua that does `speed` units of work in a second.
  std::vector<Candidate> next(double seconds, double speed);
  // Takes back scripts that did not run, to put them first in the next batch.
  void put_back(std::span<Candidate> candidates);

 private:
  Candidate make(Script script, JitWarmup warmup = JitWarmup::once, bool stresses_jit = false);
  bool draw_stress(const Script& script);
  Script generate(Mutator& mutator);
  Candidate draw_small(bool is_slow);
  Candidate draw(bool is_slow);

  Worker& worker_;
  const ScriptRunner& runner_;
  const Features& features_;
  Emphasis emphasis_;
  Mutator small_scripts_;
  Mutator large_scripts_;
  std::uint64_t seed_;
  Seeds seeds_;
  std::optional<Candidate> next_large_;
  bool has_drawn_large_ = false;  // a random large script has followed the seeds
  std::deque<Candidate> waiting_;
  std::optional<Enumerator> enumerator_;
  // The work that may now go to large scripts and to hot loops. Each small script adds to both.
  std::int64_t large_credit_ = 0;
  std::int64_t hot_credit_ = 0;
  std::uint64_t hot_runs_ = 0;
};

}  // namespace tablefuzz::lua
