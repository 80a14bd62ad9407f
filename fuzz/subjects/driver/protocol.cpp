#include "tablefuzz/subjects/driver/protocol.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <stdexcept>

namespace tablefuzz::driver {
namespace {

#include "tablefuzz/subjects/map/text_of.inc"

using Takes = WordInfo::Takes;
using Gives = WordInfo::Gives;

// Indexed by Word.
constexpr std::array<WordInfo, static_cast<std::size_t>(Word::source) + 1> word_table{{
    {"new", Takes::nothing, Gives::ok},
    {"set", Takes::entry, Gives::ok, Verb::set},
    {"get", Takes::key, Gives::value, Verb::get},
    {"erase", Takes::key, Gives::flag, Verb::erase},
    {"size", Takes::nothing, Gives::count, Verb::size},
    {"walk", Takes::nothing, Gives::entries, Verb::walk},
    {"set_2", Takes::entry, Gives::ok, Verb::set_by},
    {"set_3", Takes::entry, Gives::ok, Verb::set_by},
    {"set_4", Takes::entry, Gives::ok, Verb::set_by},
    {"insert", Takes::entry, Gives::flag, Verb::insert},
    {"update", Takes::entry, Gives::flag, Verb::update},
    {"erase_if", Takes::keys, Gives::count, Verb::erase_if},
    {"scan", Takes::number, Gives::scan, Verb::scan},
    {"clear", Takes::nothing, Gives::ok, Verb::clear},
    {"reserve", Takes::number, Gives::ok, Verb::reserve},
    {"maintain", Takes::number, Gives::ok, Verb::maintain},
    {"reload", Takes::nothing, Gives::ok, Verb::reload},
    {"copy", Takes::number, Gives::ok, Verb::copy},
    {"audit", Takes::nothing, Gives::audit},
    {"use", Takes::number, Gives::ok},
    {"hash", Takes::hash, Gives::ok},
    {"source", Takes::nothing, Gives::text},
}};

// A driver that serves the first of a pair must serve the second.
constexpr std::array<std::pair<Word, Word>, 5> prerequisites{{{Word::set_2, Word::set},
                                                              {Word::set_3, Word::set_2},
                                                              {Word::set_4, Word::set_3},
                                                              {Word::erase_if, Word::walk},
                                                              {Word::copy, Word::use}}};

bool is_blank(char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; }

// Removes it from the front of `line`. Empty at the end.
std::string_view next_word(std::string_view& line) {
  std::size_t start = 0;
  while (start < line.size() && is_blank(line[start])) ++start;
  std::size_t end = start;
  while (end < line.size() && !is_blank(line[end])) ++end;
  const std::string_view word = line.substr(start, end - start);
  line.remove_prefix(end);
  return word;
}

std::string_view without_blanks(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// A number of 2^63 or more wraps round, so that a size that has gone below 0 is a wrong size and
// not a wrong line.
std::optional<std::int64_t> read_number(std::string_view word) {
  const char* const end = word.data() + word.size();
  std::int64_t number = 0;
  std::uint64_t bits = 0;
  const auto [stop, error] = word.starts_with('-') ? std::from_chars(word.data(), end, number)
                                                   : std::from_chars(word.data(), end, bits);
  if (error != std::errc() || stop != end) return std::nullopt;
  return number + static_cast<std::int64_t>(bits);
}

void write_number(auto number, std::string& lines) {
  std::array<char, 24> letters{' '};
  const char* end = std::to_chars(&letters[1], letters.data() + letters.size(), number).ptr;
  lines.append(letters.data(), end - letters.data());
}

std::string with_line_breaks(std::string_view line) {
  std::string text;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const bool is_escape = line[at] == '\\' && at + 1 < line.size();
    at += is_escape ? 1 : 0;
    text += is_escape && line[at] == 'n' ? '\n' : line[at];
  }
  return text;
}

}  // namespace

const WordInfo& about(Word word) { return word_table[static_cast<std::size_t>(word)]; }

std::optional<Word> find_word(std::string_view text) {
  for (std::size_t index = 0; index < word_table.size(); ++index) {
    if (word_table[index].text == text) return static_cast<Word>(index);
  }
  return std::nullopt;
}

void Reply::clear() {
  is_error = false;
  numbers.clear();
  text.clear();
}

std::optional<Protocol> Protocol::of_greeting(std::string_view line) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  if (next_word(line) != "tablefuzz-driver") return std::nullopt;
  if (next_word(line) != "1") throw std::runtime_error("only version 1 of the protocol is known");
  Protocol protocol;
  for (std::string_view word; !(word = next_word(line)).empty();) protocol.take_word(word);
  if (!protocol.serves(Word::get) || !(protocol.serves(Word::set) || protocol.serves(Word::insert)))
    throw std::runtime_error("it must serve get, and set or insert");
  for (const auto& [word, needed] : prerequisites) {
    if (protocol.serves(word) && !protocol.serves(needed))
      throw std::runtime_error(fmt::format("{} needs {}", about(word).text, about(needed).text));
  }
  return protocol;
}

void Protocol::take_word(std::string_view word) {
  const std::string_view name = word.substr(0, word.find('='));
  const auto number_from = [&](std::int64_t least, std::int64_t most) {
    const std::optional<std::int64_t> number =
        read_number(word.substr(std::min(name.size() + 1, word.size())));
    if (number && least <= *number && *number <= most) return *number;
    throw std::runtime_error(fmt::format("{}= takes a number from {} to {}", name, least, most));
  };
  if (const std::optional<Word> served = find_word(word)) {
    served_ |= 1U << static_cast<int>(*served);
  } else if (word == "string_keys") {
    string_keys = true;
  } else if (name == "key_bits") {
    key_bits_ = static_cast<int>(number_from(8, 64));
  } else if (name == "value_bits") {
    value_bits_ = static_cast<int>(number_from(0, 64));
  } else if (name == "max_size") {
    max_size = static_cast<std::size_t>(number_from(INT64_MIN, INT64_MAX));
  } else {
    unknown_words_.emplace_back(word);
  }
}

Contract Protocol::contract(const std::string& command) const {
  Contract contract{.name = command,
                    .summary = "a table behind a driver",
                    .domain = value_bits_ == 0 ? Domain::integer_set : Domain::integers,
                    .integer_bits = key_bits_,
                    .value_bits = value_bits_ == 0 ? 64 : value_bits_,
                    .follows_hash = serves(Word::hash),
                    .weak_own_hash = !serves(Word::hash)};
  for (std::size_t index = 0; index < word_table.size(); ++index) {
    const std::optional<Verb>& verb = word_table[index].verb;
    if (!verb || !serves(static_cast<Word>(index))) continue;
    contract.verbs.add(*verb);
    contract.ways_to_set += *verb == Verb::set_by ? 1 : 0;
  }
  if (value_bits_ == 0) contract.verbs.remove(Verb::update);
  contract.string_keys = string_keys;
  if (!serves(Word::hash))
    contract.notes.emplace_back("it does not serve hash, so keys collide only by value");
  contract.notes.emplace_back("not tested: leaks, growth of memory, and failed allocations");
  for (const std::string& word : unknown_words_) {
    contract.notes.push_back(
        fmt::format("not tested: {}, which is no word of the protocol", excerpt(word)));
  }
  return contract;
}

std::string Protocol::key_text(std::int64_t key) const {
  if (!string_keys) return std::to_string(key);
  const auto damaged = damaged_keys_.find(key);
  return '"' + (damaged != damaged_keys_.end() ? damaged->second : text_of(key, '_')) + '"';
}

bool Protocol::precedes(std::int64_t left, std::int64_t right) const {
  return string_keys ? text_of(left, '_') < text_of(right, '_') : left < right;
}

void Protocol::write_key(std::int64_t key, std::string& lines) const {
  if (!string_keys) return write_number(key, lines);
  (lines += ' ') += key_text(key);
}

void Protocol::write(const Request& request, std::string& lines) const {
  const WordInfo& row = about(request.word);
  lines += row.text;
  switch (row.takes) {
    case Takes::nothing: break;
    case Takes::key: write_key(request.key, lines); break;
    case Takes::entry:
      write_key(request.key, lines);
      write_number(request.value, lines);
      break;
    case Takes::keys:
      for (const std::int64_t key : request.keys) write_key(key, lines);
      break;
    case Takes::number: write_number(request.number, lines); break;
    case Takes::hash:
      (lines += ' ') += hash_kinds[static_cast<std::size_t>(request.hash.kind)].name;
      write_number(request.hash.amount, lines);
      break;
  }
  lines += '\n';
}

std::optional<std::int64_t> Protocol::read_key(std::string_view word) const {
  if (!string_keys) return read_number(word);
  if (word.size() < 2 || !word.starts_with('"') || !word.ends_with('"')) return std::nullopt;
  const std::string_view text = word.substr(1, word.size() - 2);
  // The padding that may come first ends in a letter, and has no digit.
  const std::size_t digit = std::min(text.find_first_of("0123456789"), text.size());
  const std::size_t start = digit > 0 && text[digit - 1] == '-' ? digit - 1 : digit;
  std::int64_t key = 0;
  std::from_chars(text.data() + start, text.data() + text.size(), key);
  if (text_of(key, '_') == text) return key;
  // The string goes into tests between quotes, so nothing in it may end them.
  std::string shown(text);
  const auto is_unsafe = [](unsigned char letter) {
    return letter < ' ' ||
           std::string_view("\"\\$`").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  std::replace_if(shown.begin(), shown.end(), is_unsafe, '?');
  key = static_cast<std::int64_t>(fingerprint(Datum::string(text)));
  damaged_keys_.emplace(key, std::move(shown));
  return key;
}

bool Protocol::read(Word word, std::string_view line, Reply& reply) const {
  reply.clear();
  std::string_view rest = line;
  const std::string_view first = next_word(rest);
  const auto add = [&reply](std::optional<std::int64_t> number) {
    if (number) reply.numbers.push_back(*number);
    return number.has_value();
  };
  const auto add_entries = [&](std::string_view entries) {
    for (std::string_view key; !(key = next_word(entries)).empty();) {
      if (!add(read_key(key)) || !add(read_number(next_word(entries)))) return false;
    }
    return true;
  };
  const Gives gives = about(word).gives;
  reply.is_error = first == "error";
  if (reply.is_error || (gives == Gives::audit && first == "broken")) {
    reply.text = without_blanks(rest);
    return reply.is_error || !reply.text.empty();
  }
  switch (gives) {
    case Gives::ok:
    case Gives::audit: return first == "ok" && next_word(rest).empty();
    case Gives::value:
      return (first == "absent" || add(read_number(first))) && next_word(rest).empty();
    case Gives::flag:
      // Any other number from `erase` is a wrong count of entries, which the checker reports.
      if (word != Word::erase && first != "0" && first != "1") return false;
      [[fallthrough]];
    case Gives::count: return add(read_number(first)) && next_word(rest).empty();
    case Gives::entries: return add_entries(line);
    case Gives::scan: return add(read_number(first)) && add_entries(rest);
    case Gives::text: reply.text = with_line_breaks(without_blanks(line)); break;
  }
  return true;
}

std::string_view Protocol::form_of_answer(Word word) {
  switch (about(word).gives) {
    case Gives::ok: return "ok";
    case Gives::value: return "the value, or absent";
    case Gives::flag: return "1 or 0";
    case Gives::count: return "a count";
    case Gives::entries: return "KEY VALUE KEY VALUE ...";
    case Gives::scan: return "CURSOR KEY VALUE KEY VALUE ...";
    case Gives::audit: return "ok, or broken NAME";
    case Gives::text: break;
  }
  return "the source of a test";
}

std::string excerpt(std::string_view line) {
  constexpr std::size_t most_bytes = 200;
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (line.empty()) return "(an empty line)";
  std::string text;
  for (const char letter : line.substr(0, most_bytes)) {
    const bool is_plain = letter >= ' ' && letter <= '~';
    text += is_plain ? std::string(1, letter)
                     : fmt::format("\\x{:02x}", static_cast<unsigned char>(letter));
  }
  return line.size() > most_bytes ? text + " ..." : text;
}

}  // namespace tablefuzz::driver
