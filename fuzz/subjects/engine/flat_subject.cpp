// The subject `engine-flat`.
#include "engine_subject.h"
#include "luatable/flat_table.h"

namespace tablefuzz {

std::unique_ptr<Subject> make_subject() {
  return std::make_unique<EngineSubject<luatable::BasicFlatTable, RepeatableSeededHash>>(
      "engine-flat", "FlatTable: an array part and SIMD group probing",
      EngineNames{"<luatable/flat_table.h>", "luatable::BasicFlatTable", "luatable::SeededHash",
                  true});
}

}  // namespace tablefuzz
