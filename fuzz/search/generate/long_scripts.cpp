#include "tablefuzz/search/generate/long_scripts.h"

#include "tablefuzz/search/generate/operation_generator.h"
#include "tablefuzz/search/verb_kinds.h"
#include "tablefuzz/search/work.h"

namespace tablefuzz {
namespace {

using search::OperationGenerator;
using search::Random;

// Most bugs show in short scripts, so those do this much work before the first long one runs.
constexpr std::int64_t short_scripts_head_start = 20'000;
constexpr std::size_t long_length = 4000;

// Writes one long script over an old one, whose operations it reuses.
class LongScriptWriter {
 public:
  LongScriptWriter(Random& random, const GeneratorOptions& options, Script& script)
      : random_(random), script_(script), generator_(random, options, most_bulk) {
    script.settings = generator_.settings();
    script.settings.compare_rarely = true;
    if (random.one_in(2)) script.settings.hash = {};
    // Where every key collides, each call passes over them all.
    const bool crowds = script.settings.hash.kind > HashKind::identity;
    keys_.resize(2 + random.magnitude(crowds ? 32 : 512));
    for (Literal& key : keys_) key = generator_.literals.key();
    for (Literal& value : values_) value = generator_.literals.value();
    drift_odds_ = random.pick({2, 8, 64, 1000});
  }

  void write() {
    script_.operations.resize(long_length);
    while (written_ < long_length) {
      choose_verbs();
      // A call on a whole table is costly, so many calls on single keys come before each.
      for (auto left = random_.magnitude(64) + 16 * std::ssize(keys_);
           left > 0 && written_ < long_length; --left) {
        write_on_key();
      }
      write_any();
    }
  }

 private:
  static constexpr std::int64_t most_bulk = 64;

  // Each stretch leans towards filling the table or emptying it.
  void choose_verbs() {
    const Family favoured = random_.one_in(2) ? Family::store : Family::remove;
    for (const VerbInfo*& verb : verbs_) {
      constexpr int most_tries = 16;
      verb = &info(Verb::set);
      const bool leans = random_.one_in(3);
      for (int tries = 0; tries < most_tries; ++tries) {
        const VerbInfo& picked = info(generator_.pick_verb());
        if (!search::is_on_one_key(picked) || (leans && picked.family != favoured)) continue;
        verb = &picked;
        break;
      }
    }
  }

  Operation& put(const VerbInfo& verb, const Literal& key) {
    Operation& operation = script_.operations[written_++];
    operation.verb = verb.verb;
    operation.table = 0;
    operation.style = 0;
    operation.key = key;
    operation.value = verb.takes_value ? random_.pick(values_) : none_;
    operation.numbers = {};
    return operation;
  }

  void write_on_key() {
    const VerbInfo& verb = *random_.pick(verbs_);
    Literal& key = keys_[random_.below(keys_.size())];
    Operation& operation = put(verb, key);
    operation.style = verb.styles & generator_.options.styles & random_.bits();
    if (!verb.numbers.empty()) {
      const auto earlier = std::span(script_.operations).first(written_ - 1);
      operation.numbers = generator_.make(verb.verb, earlier).numbers;
    }
    // After an erasure, the key is sometimes replaced by a new one. So the keys change over time
    // while their number stays the same.
    if (verb.family == Family::remove && random_.one_in(drift_odds_)) {
      key = random_.one_in(2) ? generator_.literals.key() : Datum::integer(++fresh_key_);
    }
  }

  void write_any() {
    std::vector<Operation> few;
    generator_.append(few);
    few.resize(std::min(few.size(), long_length - written_));
    for (Operation& operation : few) script_.operations[written_++] = std::move(operation);
  }

  Random& random_;
  Script& script_;
  OperationGenerator generator_;
  std::vector<Literal> keys_;
  std::array<Literal, 16> values_;
  const Literal none_;
  std::array<const VerbInfo*, 8> verbs_{};
  std::size_t drift_odds_;
  std::int64_t fresh_key_ = 0;
  std::size_t written_ = 0;
};

}  // namespace

LongScripts::LongScripts(GeneratorOptions options, std::uint64_t seed)
    : options_(std::move(options)), seed_(mix(seed)), credit_(-short_scripts_head_start) {}

void LongScripts::keep_up_with(const Script& other) {
  credit_ += std::min(estimate_work(other), work_bounds[1]) / 4;
}

Script* LongScripts::next() {
  if (credit_ < 0 || !options_.verbs.has(Verb::set)) return nullptr;
  Random random(++seed_);
  LongScriptWriter(random, options_, script_).write();
  credit_ -= std::ssize(script_.operations);
  return &script_;
}

}  // namespace tablefuzz
