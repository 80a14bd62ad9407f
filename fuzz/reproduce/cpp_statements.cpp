#include "tablefuzz/reproduce/cpp_statements.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "tablefuzz/check/projection.h"
#include "tablefuzz/reproduce/cpp_text.h"

namespace tablefuzz::reproduce {
namespace {

using detail::Line;

std::int64_t number_in(Datum datum) { return static_cast<std::int64_t>(fingerprint(datum)); }

// A number that goes up by `stride` in each round of a loop, in terms of the loop's variable `i`.
// That starts at `start` and goes up by `step`.
std::string in_round(std::int64_t first, std::int64_t stride, std::int64_t start,
                     std::int64_t step) {
  if (stride == 0) return std::to_string(first);
  const std::int64_t factor = stride / step;
  const std::int64_t offset = first - factor * start;
  const std::string term = factor == 1 ? "i" : fmt::format("{} * i", factor);
  return offset == 0 ? term
                     : fmt::format("{} {} {}", term, offset < 0 ? '-' : '+', std::abs(offset));
}

std::string applied(const std::string& form, const std::string& number) {
  const bool binds_tightly =
      form == "{}" || form.find("({})") != form.npos || number.find(' ') == number.npos;
  return replaced(form, "{}", binds_tightly ? number : '(' + number + ')');
}

}  // namespace

std::string reading(const TracedCall& call, Line part) {
  // The last line of that kind is the answer's. Earlier ones belong to the subject's own lookups.
  for (auto line = call.source.rbegin(); line != call.source.rend(); ++line) {
    if (line->kind == part) return std::string(line->text);
  }
  return "";
}

std::string StatementPrinter::new_name(std::string_view wanted) {
  const int taken = ++names_[std::string(wanted)];
  return taken == 1 ? std::string(wanted) : fmt::format("{}{}", wanted, taken);
}

std::string StatementPrinter::wide_key() const { return applied(syntax_.key_of, "0L"); }

std::string StatementPrinter::key_of(const TracedCall& traced) const {
  if (traced.keys == TracedCall::Keys::other_table) return "walked";
  const std::int64_t first = number_in(traced.call.key);
  const std::string number =
      in_round(first, in_loop_ ? traced.key_stride : 0, loop_start_, loop_step_);
  if (traced.keys == TracedCall::Keys::scattered)
    return applied(syntax_.key_of, "scattered(" + number + ")");
  return in_loop_ && traced.key_stride != 0 ? applied(syntax_.key_of, number)
                                            : key(traced.call.key);
}

std::string StatementPrinter::value_of(const TracedCall& traced) const {
  if (!in_loop_ || traced.value_stride == 0) return value(traced.call.value);
  return applied(syntax_.value_of, in_round(number_in(traced.call.value), traced.value_stride,
                                            loop_start_, loop_step_));
}

std::string StatementPrinter::chosen(const TracedCall& traced) {
  // Choose the entries by key, so that the same ones change if the program's table has another
  // order.
  if (traced.chosen && !run_.plan.kind.repeated_keys) {
    std::vector<std::string> tests;
    const std::string met = expanded(reading(traced, Line::key), traced);
    for (const Datum each : *traced.chosen)
      tests.push_back(fmt::format("{} == {}", met, key(each)));
    return tests.empty() ? "false" : fmt::format("{}", fmt::join(tests, " || "));
  }
  const std::int64_t first = traced.call.numbers[0];
  const std::int64_t every = traced.call.numbers[1];
  if (first == 1 && every == 1) return "true";
  const std::string visits = new_name("visits");
  before_ += fmt::format("long {} = 0;\n", visits);
  if (every <= 1) return fmt::format("++{} {} {}", visits, every == 0 ? "==" : ">=", first);
  return fmt::format("++{0} >= {1} && ({0} - {1}) % {2} == 0", visits, first, every);
}

std::string StatementPrinter::meaning_of(std::string_view word, const TracedCall& traced) {
  const Call& made = traced.call;
  if (word == "table") return new_table_.empty() ? tables_[traced.table] : new_table_;
  if (word == "other") return tables_[1 - traced.table];
  if (word == "new") {
    if (new_table_.empty()) new_table_ = new_name(traced.table == 0 ? "a" : "b");
    return new_table_;
  }
  if (word == "key") return key_of(traced);
  if (word == "value") return value_of(traced);
  if (word == "twin_key") return key(detail::ListItems(made).twin.key);
  if (word == "second_value")
    return value(project_value(detail::ListItems(made).repeated.value().value, run_.plan.contract));
  if (word == "source_key") return key(Datum::integer(made.numbers[0]));
  if (word == "count" && made.numbers[0] < 0 && (made.style & style::huge) != 0)
    return fmt::format("{}U", static_cast<std::uint64_t>(made.numbers[0]));
  if (word == "count") return std::to_string(made.numbers[0]);
  if (word == "count2") return std::to_string(made.numbers[1]);
  if (word == "cursor") return cursors_[{made.verb, traced.table, made.numbers[0]}];
  if (word == "chosen") return chosen(traced);
  for (const auto& [name, text] : syntax_.words) {
    if (name == word) return expanded(text, traced);
  }
  return "";
}

std::string StatementPrinter::expanded(std::string_view text, const TracedCall& traced) {
  std::string result;
  for (std::size_t at = 0; (at = text.find('$')) != text.npos;) {
    const std::size_t end = std::min(
        text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_", at + 1), text.size());
    result.append(text.substr(0, at)).append(meaning_of(text.substr(at + 1, end - at - 1), traced));
    text.remove_prefix(end);
  }
  return result.append(text);
}

// Drops the declarations that neither the later statements nor `uses` need, and renames the rest.
std::vector<StatementPrinter::Statement> StatementPrinter::statements(const TracedCall& traced,
                                                                      const Additions& additions,
                                                                      std::span<std::string> uses) {
  const Call& made = traced.call;
  std::string cursor;
  if ((made.verb == Verb::step || made.verb == Verb::scan) && made.numbers[1] == 1) {
    cursor = cursors_[{made.verb, traced.table, made.numbers[0]}] = new_name("cursor");
  }
  std::vector<Statement> all;
  for (const SourceLine& line : traced.source) {
    if (line.kind != Line::call && line.kind != Line::declaration) continue;
    const std::string text =
        expanded(replaced(std::string(line.text), "$visit", additions.visit), traced);
    for (std::string& statement : split_statements(text))
      all.push_back({std::move(statement), line.kind == Line::declaration});
  }
  for (std::string& use : uses) use = expanded(use, traced);

  for (std::size_t index = all.size(); index-- > 0;) {
    std::string& text = all[index].text;
    const std::string name(declared_name(text));
    if (name.empty() || name == cursor || name == new_table_) continue;
    std::vector<std::string*> users;
    for (std::size_t later = index + 1; later < all.size(); ++later)
      users.push_back(&all[later].text);
    for (std::string& use : uses) users.push_back(&use);
    if (std::none_of(users.begin(), users.end(),
                     [&](std::string* user) { return uses_name(*user, name); })) {
      text.erase(0, all[index].is_declaration ? text.size() : text.find(" = ") + 3);
      continue;
    }
    const std::string unique = in_loop_ ? name : new_name(name);
    text.replace(text.find(' ') + 1, name.size(), unique);
    for (std::string* user : users) *user = renamed(*user, name, unique);
  }
  return all;
}

std::string StatementPrinter::call(const TracedCall& traced, const Additions& additions,
                                   bool throws_on) {
  if (traced.kind == TracedCall::Kind::reset_meter) return "work = 0;\n";
  before_ = "";
  new_table_ = traced.kind == TracedCall::Kind::make_table ? tables_[traced.table] : "";
  std::string after = additions.after;
  const std::vector<Statement> all = statements(traced, additions, {&after, 1});
  std::string declarations = before_;
  std::string body;
  for (const Statement& statement : all)
    (statement.is_declaration && body.empty() ? declarations : body) += statement.text;
  const bool caught = traced.injected || (traced.threw && !throws_on);
  if (!new_table_.empty() && !traced.threw) tables_[traced.table] = new_table_;
  // A table that the call constructs must outlive it, so that call cannot go in a try block.
  if (caught && (traced.threw || new_table_.empty())) {
    const bool one_line = after.empty() && std::count(body.begin(), body.end(), '\n') == 1;
    if (one_line) body.back() = ' ';
    body = fmt::format("try {{{}{}{}}} catch (...) {{}}\n", one_line ? ' ' : '\n', body,
                       traced.threw ? "" : std::exchange(after, ""));
  }
  if (!traced.injected) return declarations + body + after;
  const std::string_view what =
      info(traced.injected->first).name.substr(std::string_view("fail-").size());
  return fmt::format("{}failing = \"{}\", countdown = {};\n{}failing = \"\";\n{}", declarations,
                     what, traced.injected->second, body, after);
}

std::string StatementPrinter::call_reading(const TracedCall& traced,
                                           std::span<std::string> expressions) {
  new_table_ = before_ = "";
  std::string text;
  for (const Statement& statement : statements(traced, {}, expressions)) text += statement.text;
  return before_ + text;
}

std::string StatementPrinter::loop(std::span<const TracedCall> calls, const Additions& additions) {
  const TracedCall& first = calls.front();
  // The loop's variable is the first call's key, if all other keys and values follow from that.
  const auto follows = [&](const TracedCall& each) {
    return each.key_stride % first.key_stride == 0 && each.value_stride % first.key_stride == 0;
  };
  const bool by_key = first.key_stride != 0 && std::all_of(calls.begin(), calls.end(), follows);
  loop_start_ = by_key ? number_in(first.call.key) : 1;
  loop_step_ = by_key ? first.key_stride : 1;
  const std::int64_t last = loop_start_ + (first.rounds - 1) * loop_step_;
  constexpr std::int64_t small = 1 << 29;
  const auto is_small = [](const TracedCall& each) {
    return std::abs(number_in(each.call.key)) + std::abs(each.key_stride) * each.rounds < small;
  };
  const std::string advance =
      std::abs(loop_step_) == 1
          ? (loop_step_ > 0 ? "++i" : "--i")
          : fmt::format("i {}= {}", loop_step_ > 0 ? '+' : '-', std::abs(loop_step_));
  const std::string head =
      first.keys == TracedCall::Keys::other_table
          ? "for (auto& walked : order)"
          : fmt::format("for ({} i = {}; i {} {}; {})",
                        std::all_of(calls.begin(), calls.end(), is_small) ? "int" : "long",
                        loop_start_, loop_step_ > 0 ? "<=" : ">=", last, advance);
  in_loop_ = true;
  std::string body;
  for (const TracedCall& each : calls) body += call(each, additions);
  in_loop_ = false;
  return std::count(body.begin(), body.end(), '\n') == 1 ? head + ' ' + body
                                                         : head + " {\n" + body + "}\n";
}

}  // namespace tablefuzz::reproduce
