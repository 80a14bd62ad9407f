// The lines that a driver reads and prints. docs/driver-protocol.md describes them for its author.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tablefuzz/subject/contract.h"

namespace tablefuzz::driver {

// The first word of a request.
// clang-format off
enum class Word : std::uint8_t {
  make, set, get, erase, size, walk,
  set_2, set_3, set_4, insert, update, erase_if, scan, clear, reserve, maintain, reload, copy, audit,
  use, hash, source,
};
// clang-format on

struct WordInfo {
  enum class Takes : std::uint8_t { nothing, key, entry, keys, number, hash };
  enum class Gives : std::uint8_t { ok, value, flag, count, entries, scan, audit, text };

  std::string_view text;
  Takes takes;
  Gives gives;
  std::optional<Verb> verb = {};  // that a script may have if the driver serves this word
};

const WordInfo& about(Word word);
std::optional<Word> find_word(std::string_view text);

struct Request {
  Word word;
  std::int64_t key = 0;
  std::int64_t value = 0;
  std::uint64_t number = 0;  // a count, a cursor or a table's slot
  std::span<const std::int64_t> keys = {};
  HashBehaviour hash = {};
};

struct Reply {
  bool is_error = false;
  // None for `ok` and `absent`. For a walk they are keys and values in turn, which in a scan follow
  // the cursor.
  std::vector<std::int64_t> numbers;
  std::string text;  // of an error, of a broken invariant, or of the source

  void clear();
};

// The protocol as one driver speaks it.
class Protocol {
 public:
  // Nothing if the line is not a greeting. Throws std::runtime_error for one that cannot be used.
  static std::optional<Protocol> of_greeting(std::string_view line);

  bool serves(Word word) const { return (served_ >> static_cast<int>(word) & 1) != 0; }
  Contract contract(const std::string& command) const;

  // Appends the request's line.
  void write(const Request& request, std::string& lines) const;
  // False if the line is no answer to such a request.
  bool read(Word word, std::string_view line, Reply& reply) const;
  // What `read` takes, for a message.
  static std::string_view form_of_answer(Word word);

  // A number, or a string in double quotes that has no space, quote or backslash.
  std::string key_text(std::int64_t key) const;
  // The order of a sorted table.
  bool precedes(std::int64_t left, std::int64_t right) const;

  bool string_keys = false;
  std::size_t max_size = SIZE_MAX;

 private:
  void take_word(std::string_view word);
  void write_key(std::int64_t key, std::string& lines) const;
  std::optional<std::int64_t> read_key(std::string_view word) const;

  std::uint32_t served_ = 1;  // a bit for each Word; every driver serves `new`
  int key_bits_ = 64;
  int value_bits_ = 64;
  std::vector<std::string> unknown_words_;
  // Strings that a table has handed back although it was never given them, by their stand-in keys.
  mutable std::map<std::int64_t, std::string> damaged_keys_;
};

// A line as a message shows it: cut short, and with escapes for what cannot be printed.
std::string excerpt(std::string_view line);

}  // namespace tablefuzz::driver
