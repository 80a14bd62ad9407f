// The scripts that a search through an interpreter runs. There is no coverage to guide it.
#pragma once

#include <deque>
#include <vector>

#include "judge.h"
#include "tablefuzz/sandbox/backend.h"
#include "tablefuzz/search/enumerator.h"
#include "tablefuzz/search/mutator.h"

namespace tablefuzz::lua {

struct Candidate {
  std::unique_ptr<Script> script;  // in one place, since the program refers to it
  Program program;
  Heat heat;
  bool is_enumerated;
};

// The seed scripts and then random ones; under `check`, also every short sequence in turn. Most are
// small: large ones and hot loops each get a share of the work.
class Batches {
 public:
  Batches(Worker& worker, const Judge& judge, const Features& features);

  // Scripts worth about `work` in all.
  std::vector<Candidate> next(std::int64_t work);
  // These did not run. They open the next batch.
  void put_back(std::span<Candidate> candidates);

 private:
  Candidate make(Script script, bool is_enumerated = false);
  Candidate draw(std::int64_t most_work);

  Worker& worker_;
  const Judge& judge_;
  const Features& features_;
  Mutator small_;
  Mutator large_;
  std::uint64_t seed_;
  std::deque<Script> seeds_;
  std::deque<Candidate> waiting_;
  std::optional<Enumerator> enumerator_;
  std::int64_t large_credit_ = 0;
  std::int64_t hot_credit_ = 0;
  std::uint64_t hot_runs_ = 0;
};

}  // namespace tablefuzz::lua
