#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <set>

#include "tablefuzz/script/huge_counts.h"
#include "tablefuzz/script/text.h"
#include "tablefuzz/script/words.h"

namespace tablefuzz {
namespace {

using detail::shown;
using detail::Word;

// The words of one line, taken from the left.
class Line {
 public:
  explicit Line(std::string_view text) : words_(detail::split_words(text)) {}

  bool done() const { return taken_ == words_.size(); }

  bool take_if(std::string_view keyword) {
    if (done() || words_[taken_].quoted || words_[taken_].text != keyword) return false;
    ++taken_;
    return true;
  }

  const Word& take(std::string_view what) {
    if (done()) throw ScriptError(fmt::format("{} is missing", what));
    return words_[taken_++];
  }

  Literal take_literal(std::string_view what) {
    const Word& word = take(what);
    if (auto literal = detail::read_literal(word)) return *std::move(literal);
    throw ScriptError(
        fmt::format("{} is {}, not a number, a string in straight quotes, true, false or nil", what,
                    shown(word)));
  }

  std::int64_t take_number(std::string_view what, std::int64_t least, std::int64_t most) {
    const Word& word = take(what);
    const Literal literal = detail::read_literal(word).value_or(Literal{});
    const Datum datum = literal.view();
    // Every range here is exact in a double.
    double number = NAN;
    if (datum.kind() == Kind::integer) number = static_cast<double>(datum.as_integer());
    if (datum.kind() == Kind::real) number = datum.as_real();
    if (number != std::trunc(number)) {
      throw ScriptError(fmt::format("{} is {}, not a whole number", what, shown(word)));
    }
    if (number < static_cast<double>(least) || number > static_cast<double>(most)) {
      throw ScriptError(
          fmt::format("{} is {}, past its limits of {} to {}", what, word.text, least, most));
    }
    return static_cast<std::int64_t>(number);
  }

  // Takes the next word if it is a huge count, and gives its index.
  std::optional<std::int64_t> take_huge_count() {
    const std::string_view text =
        done() || words_[taken_].quoted ? "" : std::string_view(words_[taken_].text);
    std::uint64_t count = 0;
    const char* last = text.data() + text.size();
    if (std::from_chars(text.data(), last, count).ptr != last) return std::nullopt;
    const std::optional<std::int64_t> index = huge_index(count);
    if (index) ++taken_;
    return index;
  }

  std::size_t take_choice(std::string_view what, std::span<const std::string_view> names) {
    for (std::size_t index = 0; index < names.size(); ++index) {
      if (take_if(names[index])) return index;
    }
    throw ScriptError(fmt::format("{} takes one of: {}", what, fmt::join(names, ", ")));
  }

  void expect_end() const {
    if (!done()) throw ScriptError(fmt::format("{} is one word too many", shown(words_[taken_])));
  }

 private:
  std::vector<Word> words_;
  std::size_t taken_ = 0;
};

std::string usage(const VerbInfo& verb) {
  std::string text(verb.name);
  if (verb.family == Family::own) text += " NAME";
  if (verb.takes_key) text += " KEY";
  for (const Parameter& number : verb.numbers) {
    text += number.optional ? fmt::format(" [{}]", number.name) : fmt::format(" {}", number.name);
  }
  if (verb.takes_value) text += " VALUE";
  for (std::size_t bit = 0; bit < style::names.size(); ++bit) {
    if (((verb.styles & ~style::huge) >> bit & 1) != 0)
      text += fmt::format(" [{}]", style::names[bit]);
  }
  if ((verb.styles & style::huge) != 0)
    text += ", where COUNT may also be within 1 of a power of two from 2^31";
  return text;
}

bool take_style(Line& line, Style allowed, Style& taken) {
  for (std::size_t bit = 0; bit < style::names.size(); ++bit) {
    if ((allowed >> bit & 1) != 0 && line.take_if(style::names[bit])) {
      taken |= 1 << bit;
      return true;
    }
  }
  return false;
}

void take_arguments(Line& line, const VerbInfo& verb, Operation& operation) {
  if (verb.family == Family::own) operation.name = line.take("NAME").text;
  if (operation.name.size() > limits::name_bytes)
    throw ScriptError(fmt::format("NAME is past the limit of {} bytes", limits::name_bytes));
  if (verb.takes_key) operation.key = line.take_literal("KEY");
  if (const auto index = (verb.styles & style::huge) != 0 ? line.take_huge_count() : std::nullopt) {
    operation.style = style::huge;
    operation.numbers[0] = *index;
    return line.expect_end();
  }
  for (std::size_t index = 0; index < verb.numbers.size(); ++index) {
    const Parameter& number = verb.numbers[index];
    operation.numbers[index] = number.optional && line.done()
                                   ? number.least
                                   : line.take_number(number.name, number.least, number.most);
  }
  if (verb.takes_value) operation.value = line.take_literal("VALUE");
  while (take_style(line, verb.styles & ~style::huge, operation.style)) continue;
  line.expect_end();
}

Operation take_operation(Line& line) {
  Operation operation;
  for (int thread = 1; thread <= limits::threads && operation.thread == 0; ++thread) {
    if (line.take_if(std::string{'t', static_cast<char>('0' + thread), ':'}))
      operation.thread = thread;
  }
  if (!line.take_if("a:") && line.take_if("b:")) operation.table = 1;
  const Word& word = line.take("the operation");
  std::string name = word.text;
  std::replace(name.begin(), name.end(), '_', '-');
  const std::optional<Verb> verb = word.quoted ? std::nullopt : find_verb(name);
  if (!verb) throw ScriptError(fmt::format("unknown operation {}", shown(word)));
  operation.verb = *verb;
  try {
    take_arguments(line, info(*verb), operation);
  } catch (const ScriptError& error) {
    throw ScriptError(fmt::format("{} (the form is: {})", error.what(), usage(info(*verb))));
  }
  if ((verb == Verb::fill || verb == Verb::drain) && step_count(operation) > limits::bulk_count) {
    throw ScriptError(fmt::format("{} keys are past the limit of {} for one operation",
                                  step_count(operation), limits::bulk_count));
  }
  return operation;
}

HashBehaviour take_hash(Line& line) {
  std::array<std::string_view, hash_kinds.size()> names;
  std::transform(hash_kinds.begin(), hash_kinds.end(), names.begin(),
                 [](const HashKindInfo& kind) { return kind.name; });
  const std::size_t index = line.take_choice("hash", names);
  const HashKindInfo& kind = hash_kinds[index];
  HashBehaviour hash{static_cast<HashKind>(index), 0};
  const bool left_out = line.done() && kind.least_amount == 0;
  if (kind.most_amount != 0 && !left_out) {
    hash.amount = line.take_number("the hash's amount", kind.least_amount, kind.most_amount);
  }
  return hash;
}

// Returns the name of the setting that the line gave, or nothing if it is an operation.
std::string_view take_setting(Line& line, Settings& settings) {
  constexpr std::array<std::string_view, 2> allocators{"equal", "unequal"};
  constexpr std::array<std::string_view, 2> compare{"often", "rarely"};
  std::string_view name;
  const auto named = [&](std::string_view keyword) { return line.take_if(name = keyword); };
  if (named("tablefuzz")) {
    const Word& version = line.take("the version");
    if (version.text != "1" && version.text != "2" && version.text != "3") {
      throw ScriptError(fmt::format("this release reads versions 1 to 3, not {}", shown(version)));
    }
  } else if (named("hash")) {
    settings.hash = take_hash(line);
  } else if (named("elements")) {
    settings.elements = static_cast<Elements>(line.take_choice(name, elements_names));
  } else if (named("modulus")) {
    settings.modulus = line.take_number("the modulus", 0, max_modulus);
  } else if (named("allocators")) {
    settings.unequal_allocators = line.take_choice(name, allocators) == 1;
  } else if (named("compare")) {
    settings.compare_rarely = line.take_choice(name, compare) == 1;
  } else if (named("fresh-memory")) {
    settings.fresh_memory = line.take_number("the byte", 0, UINT8_MAX);
  } else {
    return {};
  }
  line.expect_end();
  return name;
}

class Parser {
 public:
  explicit Parser(bool keeps_operations) : keeps_operations_(keeps_operations) {}

  Script script;

  void read_lines(std::string_view text, std::string_view source) {
    for (std::size_t number = 1; !text.empty(); ++number) {
      const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
      text.remove_prefix(line.size());
      text.remove_prefix(text.starts_with("\r\n") ? 2 : text.substr(0, 1).size());
      try {
        read(line);
      } catch (const ScriptError& error) {
        throw ScriptError(fmt::format("{}:{}: {}", source, number, error.what()));
      }
    }
  }

 private:
  void read(std::string_view text) {
    Line line(text);
    if (line.done()) return;
    if (const std::string_view name = take_setting(line, script.settings); !name.empty()) {
      if (operations_ != 0) {
        throw ScriptError(fmt::format("\"{}\" must come before the first operation", name));
      }
      if (!given_.insert(name).second)
        throw ScriptError(fmt::format("\"{}\" is given twice", name));
      return;
    }
    Operation operation = take_operation(line);
    steps_ += step_count(operation);
    if (keeps_operations_) script.operations.push_back(std::move(operation));
    if (steps_ > limits::steps || ++operations_ > limits::operations) {
      throw ScriptError(fmt::format("the script is past the limit of {} operations or {} steps",
                                    limits::operations, limits::steps));
    }
  }

  bool keeps_operations_;
  std::set<std::string_view> given_;
  std::size_t operations_ = 0;
  std::int64_t steps_ = 0;
};

}  // namespace

std::optional<std::size_t> find_name(std::span<const std::string> names, std::string_view name) {
  const auto folded = [](unsigned char letter) {
    return letter == '_' ? '-' : std::tolower(letter);
  };
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (std::equal(name.begin(), name.end(), names[index].begin(), names[index].end(),
                   [&](char left, char right) { return folded(left) == folded(right); }))
      return index;
  }
  return std::nullopt;
}

Script parse_text(std::string_view text, std::string_view source) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    throw ScriptError(fmt::format("{}:1: the file is UTF-16; save it as UTF-8", source));
  }
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());

  // An operation takes far more memory than its line, so a large text is checked before it is kept.
  constexpr std::size_t large_bytes = 1 << 20;
  if (text.size() > large_bytes) Parser(false).read_lines(text, source);
  Parser parser(true);
  parser.read_lines(text, source);
  return std::move(parser.script);
}

}  // namespace tablefuzz
