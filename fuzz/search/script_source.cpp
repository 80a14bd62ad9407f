#include "tablefuzz/search/script_source.h"

namespace tablefuzz {

UnguidedScripts::UnguidedScripts(const GeneratorOptions& allowed, std::uint64_t seed,
                                 std::uint64_t* enumerated)
    : enumerator_(allowed), mutator_(allowed), seed_(mix(seed)), enumerated_(enumerated) {
  if (enumerated != nullptr) enumerator_.skip(*enumerated);
}

Script& UnguidedScripts::next() {
  constexpr std::uint64_t enumerated_per_random = 8;
  const std::uint64_t turn = turn_++;
  const bool enumerates = enumerated_ != nullptr && turn % (enumerated_per_random + 1) != 0;
  if (std::optional<Script> script = enumerates ? enumerator_.next() : std::nullopt) {
    ++*enumerated_;
    return script_ = *std::move(script);
  }
  return script_ = mutator_.generate(seed_ + turn);
}

}  // namespace tablefuzz
