#include "tablefuzz/search/generate/enumerator.h"

#include <algorithm>

#include "tablefuzz/search/verb_kinds.h"

namespace tablefuzz {
namespace {

constexpr std::size_t longest_sequence = 8;

void add_letter(std::vector<Operation>& letters, const GeneratorOptions& options,
                Operation letter) {
  if (!options.verbs.has(letter.verb)) return;
  normalise(letter);
  letters.push_back(std::move(letter));
}

// Under a table's own hash, 1 and 2 meet in an array part, and the others in a small hash part.
Literal colliding_key(std::size_t index) {
  constexpr std::array<std::int64_t, 4> keys{1, 9, 2, 17};
  return Datum::integer(keys[index]);
}

std::vector<Operation> narrow_letters(const GeneratorOptions& options, std::size_t keys) {
  std::vector<Operation> letters;
  for (std::size_t key = 0; key < keys; ++key) {
    add_letter(letters, options, {.verb = Verb::set, .key = colliding_key(key)});
    add_letter(letters, options, {.verb = Verb::erase, .key = colliding_key(key)});
  }
  return letters;
}

std::vector<Operation> wide_letters(const GeneratorOptions& options) {
  std::vector<Operation> letters = narrow_letters(options, 2);
  bool two_tables = false;
  for (const VerbInfo& verb : all_verbs()) {
    // The checker calls get, size and walk after each step anyway, and set and erase are in
    // already.
    constexpr VerbSet left_out{Verb::get, Verb::size, Verb::walk, Verb::set, Verb::erase};
    if (left_out.has(verb.verb) || !search::is_generated(verb)) continue;
    // Lua's library has so many calls that no sequence of three could be afforded.
    if (verb.family == Family::lua) continue;
    Operation letter{.verb = verb.verb, .key = colliding_key(0), .numbers = {1, 0}};
    // For a verb with a second key, such as emplace-from, make the two keys differ.
    if (!verb.numbers.empty() && search::is_single_key(verb, 0)) letter.key = colliding_key(1);
    if (verb.family == Family::bulk) letter.numbers = {1, 4, verb.verb == Verb::churn ? 4 : 1};
    if (verb.verb == Verb::rehash) letter.numbers = {0};
    if (verb.verb == Verb::max_load) letter.numbers = {100};
    if (verb.verb == Verb::erase_range) letter.numbers = {2};
    for (std::size_t name = 0; verb.family == Family::own && name < options.own_operations.size();
         ++name) {
      // The last name is added below, as the letter of any verb is.
      if (name != 0) add_letter(letters, options, letter);
      letter.name = options.own_operations[name];
    }
    add_letter(letters, options, letter);
    two_tables = two_tables || (verb.family == Family::combine && options.verbs.has(verb.verb));
  }
  if (two_tables) {
    add_letter(letters, options, {.verb = Verb::set, .table = 1, .key = colliding_key(0)});
    add_letter(letters, options, {.verb = Verb::fill, .table = 1, .numbers = {2, 5, 1}});
  }
  return letters;
}

}  // namespace

Enumerator::Enumerator(const GeneratorOptions& options, std::uint64_t most_scripts)
    : alphabets_{{{wide_letters(options)}, {narrow_letters(options, 4)}}} {
  // Only two kinds of elements are enumerated. More would leave room only for shorter sequences.
  const std::span<const Elements> kinds = options.elements;
  for (const Elements elements : kinds.first(std::min<std::size_t>(kinds.size(), 2))) {
    settings_.push_back(
        {.hash = {options.hashes ? HashKind::identity : HashKind::good, 0}, .elements = elements});
    if (options.hashes)
      settings_.push_back({.hash = {HashKind::last_slots, 1}, .elements = elements});
  }
  for (Alphabet& alphabet : alphabets_) {
    while (!alphabet.letters.empty() && alphabet.most_length < longest_sequence &&
           scripts_of(alphabet, alphabet.most_length + 1) <= most_scripts) {
      ++alphabet.most_length;
    }
  }
}

std::uint64_t Enumerator::scripts_of(const Alphabet& alphabet, std::size_t length) const {
  std::uint64_t count = settings_.size();
  for (; length > 0; --length) count *= alphabet.letters.size();
  return count;
}

std::uint64_t Enumerator::script_count() const {
  std::uint64_t count = 0;
  for (const Alphabet& alphabet : alphabets_) {
    for (std::size_t length = 1; length <= alphabet.most_length; ++length)
      count += scripts_of(alphabet, length);
  }
  return count;
}

bool Enumerator::find_next() {
  while (length_ > alphabets_[alphabet_].most_length ||
         number_ == scripts_of(alphabets_[alphabet_], length_)) {
    if (length_ > longest_sequence) return false;
    number_ = 0;
    alphabet_ = (alphabet_ + 1) % alphabets_.size();
    if (alphabet_ == 0) ++length_;
  }
  return true;
}

void Enumerator::skip(std::uint64_t scripts) {
  while (scripts > 0 && find_next()) {
    const std::uint64_t passed =
        std::min(scripts, scripts_of(alphabets_[alphabet_], length_) - number_);
    number_ += passed;
    scripts -= passed;
  }
}

std::optional<Script> Enumerator::next() {
  if (!find_next()) return std::nullopt;
  const std::vector<Operation>& letters = alphabets_[alphabet_].letters;
  Script script{settings_[number_ % settings_.size()], {}};
  script.operations.reserve(length_);
  std::uint64_t digits = number_++ / settings_.size();
  for (std::size_t step = 1; step <= length_; ++step, digits /= letters.size()) {
    Operation& operation = script.operations.emplace_back(letters[digits % letters.size()]);
    // A value of its own for each step, so that a stale one shows.
    if (info(operation.verb).takes_value)
      operation.value = Datum::integer(static_cast<std::int64_t>(step));
  }
  return script;
}

}  // namespace tablefuzz
