// What can be learned of a failure's cause by running scripts that are a little simpler.
#pragma once

#include <map>
#include <set>

#include "tablefuzz/sandbox/backend.h"

namespace tablefuzz {

// Places in the table's own source. There are none without coverage.
using Places = std::set<std::string>;

struct Evidence {
  Failure failure;
  // Its own, and those that the script has when it is simplified and runs no other code.
  std::set<std::string> identities;
  // The failing step's key, unless that is a small positive integer. Otherwise nil.
  Literal special_key;
  std::set<std::string> rare_verbs;  // before the failing step; they change a table in rare ways
  Places run;                        // by the script
  Places last_step;                  // by its failing step, and not by the steps before
  Places suspect;                    // by the script, and by none that was seen to pass
};

// A heuristic. Without a sign of one cause it says no: a second finding costs less than a hidden
// bug. Joining a failure to a known bug leaves the run green, so there it takes more: the code that
// they run must not tell them apart.
bool shows_one_cause(const Evidence& first, const Evidence& second, bool first_is_known = false);

// What the code that two failing scripts run says of their causes.
enum class CodeSays : std::uint8_t {
  nothing,
  one_cause,
  two_causes,
  only_earlier_has_own_code,
  only_later_has_own_code,
};

class EvidenceGatherer {
 public:
  using Edges = std::set<std::uint32_t>;

  explicit EvidenceGatherer(Backend& backend) : backend_(&backend) {}
  void use(Backend& backend) { backend_ = &backend; }

  // The script is best minimised. Throws Interrupted.
  Evidence gather(const Script& script, const Failure& failure);
  // The edges that a failing script takes. It also runs the script without each of its operations,
  // to learn which of them a passing script takes too. Throws Interrupted.
  Edges edges_of(const Script& script, const Failure& failure);
  // Compares the code of two failures with one identity, where no passing script has run it.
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
  std::optional<Edges> ordinary_;  // those of random scripts that pass
  Edges passing_;                  // those of every script that `edges_of` has seen pass
  Edges unplaced_;                 // seen, and yet to be looked up
  std::map<std::uint32_t, std::string> places_;  // one place has many edges, in templates
};

}  // namespace tablefuzz
