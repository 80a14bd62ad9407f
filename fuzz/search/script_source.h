// A source gives a search its scripts, one at a time. SearchLoop runs them, and knows nothing of
// how they were chosen. The third source, for scripts with threads, is threads::Explorer.
#pragma once

#include <vector>

#include "tablefuzz/search/generate/enumerator.h"
#include "tablefuzz/search/generate/mutator.h"

namespace tablefuzz {

class ScriptSource {
 public:
  virtual ~ScriptSource() = default;

  virtual bool has_next() const { return true; }
  // The caller may edit the script, and runs it before it calls this again.
  virtual Script& next() = 0;
};

// The given scripts, in order.
class ScriptList final : public ScriptSource {
 public:
  explicit ScriptList(std::vector<Script> scripts) : scripts_(std::move(scripts)) {}

  bool has_next() const override { return next_ < scripts_.size(); }
  Script& next() override { return scripts_[next_++]; }

 private:
  std::vector<Script> scripts_;
  std::size_t next_ = 0;
};

// The scripts of a search that has no coverage to guide it: one random script, then eight of the
// enumeration, and so on. Once the enumeration ends, all are random.
class UnguidedScripts final : public ScriptSource {
 public:
  // The enumeration resumes after `*enumerated` scripts, and counts on there. If that pointer is
  // null, all scripts are random.
  UnguidedScripts(const GeneratorOptions& allowed, std::uint64_t seed, std::uint64_t* enumerated);

  Script& next() override;

 private:
  Enumerator enumerator_;
  Mutator mutator_;
  std::uint64_t seed_;
  std::uint64_t* enumerated_;
  std::uint64_t turn_ = 0;
  Script script_;
};

}  // namespace tablefuzz
