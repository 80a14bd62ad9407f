#include "transcript.h"

#include <cstdlib>

namespace tablefuzz::lua_programs {
namespace {

std::vector<std::string> fields_of(std::string_view line) {
  // A wrapper that runs the interpreter on a terminal ends lines with CRLF.
  if (line.ends_with('\r')) line.remove_suffix(1);
  std::vector<std::string> fields(1);
  for (const char letter : line) {
    if (letter == '|') {
      fields.emplace_back();
    } else {
      fields.back() += letter;
    }
  }
  return fields;
}

std::uint64_t number_in(const std::string& text) {
  return std::strtoull(text.c_str(), nullptr, 10);
}

Change change_named(std::string_view name) {
  for (const Change change : {Change::insert, Change::overwrite, Change::erase, Change::resize}) {
    if (name_of(change) == name) return change;
  }
  return Change::none;
}

}  // namespace

bool Transcript::read(std::string& output) {
  constexpr std::string_view marker = "@tablefuzz|";
  constexpr std::size_t most_log = 16 << 10;
  bool spoke = false;
  std::size_t start = 0;
  for (std::size_t end = 0; (end = output.find('\n', start)) != std::string::npos;
       start = end + 1) {
    const std::string_view line = std::string_view(output).substr(start, end - start);
    // Not only at the start: a host may put its own prefix on what Lua prints.
    const std::size_t found = line.find(marker);
    if (found == std::string_view::npos) {
      log.append(line) += '\n';
    } else {
      take(fields_of(line.substr(found + marker.size())));
      spoke = true;
    }
  }
  output.erase(0, start);
  if (log.size() > most_log) log.erase(0, log.size() - most_log);
  return spoke;
}

void Transcript::take(const std::vector<std::string>& fields) {
  const auto is = [&](std::string_view word, std::size_t count) {
    return fields.front() == word && fields.size() == count;
  };
  if (is("ready", 3)) dialect = {fields[1], fields[2] == "true"};
  if (is("begin", 1)) {
    runs.emplace_back();
    placed_ = false;
  }
  if (runs.empty()) return;
  Failure& failure = runs.back().failure;
  if (is("at", 5) && !placed_) {
    failure.position = {number_in(fields[1]), number_in(fields[2]), number_in(fields[3]),
                        change_named(fields[4])};
  }
  if (is("breach", 5))
    failure.violations.push_back(
        {find_rule(fields[1]).value_or(Rule::error), fields[2], fields[3], fields[4]});
  if (is("hot", 2)) take_hot_failure(fields[1]);
  if (is("end", 1)) runs.back().ended = true;
}

// The message ends in "RULE at step N" if an assertion failed, and is Lua's own otherwise.
void Transcript::take_hot_failure(const std::string& message) {
  Failure& failure = runs.back().failure;
  Violation violation{Rule::error, "in a hot loop",
                      "every round of a loop to pass, as a single run does", message};
  failure.position = {.step = failure.position.step};
  for (const std::string_view rule : rule_names) {
    const std::string words = std::string(rule) + " at step ";
    const std::size_t found = message.rfind(words);
    if (found == std::string::npos) continue;
    violation.rule = *find_rule(rule);
    violation.got = "a failed assertion, which `show --as lua` prints: " + message.substr(found);
    failure.position.step = number_in(message.substr(found + words.size())) - 1;
    placed_ = true;
  }
  failure.violations.push_back(std::move(violation));
}

}  // namespace tablefuzz::lua_programs
