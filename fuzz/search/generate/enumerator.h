// Every short sequence of operations over a few colliding keys, shortest first.
#pragma once

#include <optional>
#include <vector>

#include "tablefuzz/search/generator_options.h"

namespace tablefuzz {

// Sequences are spelled from two sets of operations. The wide set has every verb. The narrow set
// only sets and erases, so its sequences can be longer. Each set is taken to the greatest length
// that gives at most `most_scripts` sequences.
class Enumerator {
 public:
  static constexpr std::uint64_t default_most_scripts = 500'000;

  explicit Enumerator(const GeneratorOptions& options,
                      std::uint64_t most_scripts = default_most_scripts);

  // Nothing once every sequence has been given.
  std::optional<Script> next();
  void skip(std::uint64_t scripts);

  std::size_t wide_length() const { return alphabets_[0].most_length; }
  std::size_t narrow_length() const { return alphabets_[1].most_length; }
  std::uint64_t script_count() const;

 private:
  struct Alphabet {
    std::vector<Operation> letters;
    std::size_t most_length = 0;
  };
  bool find_next();
  std::uint64_t scripts_of(const Alphabet& alphabet, std::size_t length) const;

  std::vector<Settings> settings_;
  std::array<Alphabet, 2> alphabets_;
  std::size_t length_ = 1;
  std::size_t alphabet_ = 0;
  std::uint64_t number_ = 0;  // among the scripts of this alphabet and length
};

}  // namespace tablefuzz
