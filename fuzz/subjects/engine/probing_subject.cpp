// The subject `engine-probing`.
#include "engine_subject.h"
#include "luatable/probing_table.h"

namespace tablefuzz {

std::unique_ptr<Subject> make_subject() {
  return std::make_unique<EngineSubject<luatable::BasicProbingTable, luatable::ProbingHash>>(
      "engine-probing", "ProbingTable: the tutorial's linear probing, made correct",
      EngineNames{"<luatable/probing_table.h>", "luatable::BasicProbingTable",
                  "luatable::ProbingHash"});
}

}  // namespace tablefuzz
