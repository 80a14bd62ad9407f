#include "tablefuzz/search/long_scripts.h"

#include "generate/operation_generator.h"
#include "tablefuzz/search/work.h"

namespace tablefuzz {
namespace {

using search::OperationGenerator;
using search::Random;

// Most bugs are shallow, so the short scripts have this much of a start.
constexpr std::int64_t opening_debt = 20'000;
constexpr std::size_t long_length = 4000;

bool is_on_one_key(const VerbInfo& verb) {
  return verb.takes_key && verb.family != Family::combine && verb.verb != Verb::erase_range;
}

// Writes one long script over an old one, whose operations it reuses.
class Scribe {
 public:
  Scribe(Random& random, const GeneratorOptions& allowed, Script& script)
      : random_(random), script_(script), generator_(random, allowed, most_bulk) {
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
    while (written_ + most_at_once < long_length) {
      choose_verbs();
      // An operation on a whole table waits until enough others have paid for it.
      for (auto left = random_.magnitude(64) + 16 * std::ssize(keys_);
           left > 0 && written_ + most_at_once < long_length; --left) {
        write_on_key();
      }
      write_any();
    }
    script_.operations.resize(written_);
  }

 private:
  static constexpr std::int64_t most_bulk = 64;
  static constexpr std::size_t most_at_once = 8;

  // Each stretch leans towards filling the table or emptying it.
  void choose_verbs() {
    const Family favoured = random_.one_in(2) ? Family::store : Family::remove;
    for (const VerbInfo*& verb : verbs_) {
      constexpr int most_tries = 16;
      verb = &info(Verb::set);
      const bool leans = random_.one_in(3);
      for (int tries = 0; tries < most_tries; ++tries) {
        const VerbInfo& picked = info(generator_.pick_verb());
        if (!is_on_one_key(picked) || (leans && picked.family != favoured)) continue;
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
    put(verb, key).style = verb.styles & generator_.allowed.styles & random_.bits();
    // A key that has gone may give way to a new one, which leaves the table the same size.
    if (verb.family == Family::remove && random_.one_in(drift_odds_)) {
      key = random_.one_in(2) ? generator_.literals.key() : Datum::integer(++fresh_key_);
    }
  }

  void write_any() {
    std::vector<Operation> few;
    generator_.append(few);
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

LongScripts::LongScripts(GeneratorOptions allowed, std::uint64_t seed)
    : allowed_(std::move(allowed)), seed_(mix(seed)), credit_(-opening_debt) {}

void LongScripts::keep_up_with(const Script& other) {
  // Without bulk operations, these are the only scripts that go deep.
  const std::int64_t work = std::min(estimate_work(other), work_bounds[1]);
  credit_ += allowed_.verbs.has(Verb::fill) ? work / 4 : work * 4;
}

Script* LongScripts::next() {
  if (credit_ < 0 || !allowed_.verbs.has(Verb::set)) return nullptr;
  Random random(++seed_);
  Scribe(random, allowed_, script_).write();
  credit_ -= std::ssize(script_.operations);
  return &script_;
}

}  // namespace tablefuzz
