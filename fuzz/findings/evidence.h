// Evidence of whether two failures have one cause. It comes from running simpler forms of their
// scripts, and from coverage: code that a failing script runs, and no passing script does, is
// suspect.
#pragma once

#include <map>
#include <set>

#include "tablefuzz/sandbox/backend.h"

namespace tablefuzz {

// Places in the table's own source, as "path:line:column". There are none without coverage.
using Places = std::set<std::string>;

struct Evidence {
  Failure failure;
  // The failure's identity, and those of simpler forms of the script that run no other suspect
  // code.
  std::set<std::string> identities;
  // The failing step's key, unless that is a small positive integer. Otherwise nil.
  Literal special_key;
  Places run;        // run by the script
  Places last_step;  // run by its failing step, and not by the steps before
  Places suspect;    // run by the script, and by no script that passed
};

// Whether two failures with different identities seem to be one bug. In doubt it says no, since a
// second finding costs less than a hidden bug. A failure that is joined to a known bug does not
// fail the run, so `first_is_known` asks for more: the code that they run must not tell them apart.
bool shows_one_cause(const Evidence& first, const Evidence& second, bool first_is_known = false);

// What the suspect code of two failing scripts says of their causes.
enum class CodeSays : std::uint8_t {
  nothing,
  one_cause,   // it is the same
  two_causes,  // each has some, and they share none
  only_earlier_has_own_code,
  only_later_has_own_code,
};

class EvidenceGatherer {
 public:
  using Edges = std::set<std::uint32_t>;

  explicit EvidenceGatherer(Backend& backend) : backend_(&backend) {}
  void use(Backend& backend) { backend_ = &backend; }

  // The script should be minimised. Throws Interrupted.
  Evidence gather(const Script& script, const Failure& failure);
  // The edges that a failing script takes. It also runs the script without each of its operations,
  // to learn which of them a passing script takes too. Throws Interrupted.
  Edges edges_of(const Script& script, const Failure& failure);
  // Compares the suspect code of two results of `edges_of`.
  CodeSays compare(const Edges& earlier, const Edges& later);

 private:
  std::pair<std::optional<Failure>, Edges> try_script(const Script& script);
  void try_random_scripts();
  std::vector<std::pair<std::string, Edges>> try_simpler_scripts(const Script& script,
                                                                 const Failure& failure,
                                                                 Edges& passing);
  void look_up_places();
  Places places_of(const Edges& edges) const;

  Backend* backend_;
  std::optional<Edges> ordinary_;  // taken by random scripts that pass
  Edges passing_;                  // those, and what `edges_of` has seen in passing scripts
  Edges unplaced_;                 // seen, and yet to be looked up
  std::map<std::uint32_t, std::string> places_;  // one place has many edges, in templates
};

}  // namespace tablefuzz
