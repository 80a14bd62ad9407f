#include "tablefuzz/testing/random_scripts.h"

#include "tablefuzz/script/bytes.h"
#include "tablefuzz/search/generate/mutator.h"
#include "tablefuzz/search/random.h"
#include "tablefuzz/search/shrink/shrinker.h"

namespace tablefuzz::detail {

Script random_script(const GeneratorOptions& allowed, std::uint64_t seed, int size) {
  // From this size on, half of the scripts are of the medium class.
  constexpr int full_size = 100;
  search::Random random(seed);
  const bool is_medium =
      random.between(1, 2 * std::int64_t{full_size}) <= std::min(size, full_size);
  return Mutator(allowed).generate(random.bits(), is_medium ? 1 : 0);
}

std::optional<Script> SimplerScripts::next() {
  if (given_ == made_.size() && has_more_) {
    // The passes cannot be resumed, so they start again and go twice as far.
    const std::size_t wanted = 2 * made_.size() + 4;
    made_.clear();
    const auto note = [this](const Script& candidate) -> std::optional<std::size_t> {
      made_.push_back(encode(candidate));
      return std::nullopt;
    };
    propose_simpler(script_, *allowed_,
                    {.fails_at = note, .may_go_on = [&] { return made_.size() < wanted; }});
    has_more_ = made_.size() >= wanted;
  }
  if (given_ == made_.size()) return std::nullopt;
  return decode(made_[given_++]);
}

}  // namespace tablefuzz::detail
