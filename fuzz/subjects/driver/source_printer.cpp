#include "tablefuzz/subjects/driver/source_printer.h"

#include <fmt/format.h>

#include "tablefuzz/check/spelling.h"
#include "tablefuzz/sandbox/text.h"

namespace tablefuzz::driver {
namespace {

// The forms that are not a call's, and what each is if the driver does not give it. Null is for one
// that differs in every language.
const std::map<std::string_view, const char*> other_forms{
    {"method", "$table.$name($arguments)"},
    {"do", "$call"},
    {"expect", nullptr},
    {"attempt", nullptr},
    {"loop", nullptr},
    {"end_loop", ""},
    {"found", "$value"},
    {"absent", nullptr},
    {"intact", nullptr},
    {"true", "true"},
    {"false", "false"},
    {"times", nullptr},
    {"value_of", nullptr},
    {"key_at", nullptr},
    {"new", nullptr},
    {"hash", "force_hash(\"$kind\", $amount)"},
    {"copy", "$table.copy_from($other)"}};

// For a call that is written by the form `method`.
std::string_view arguments_of(const WordInfo& word) {
  switch (word.takes) {
    case WordInfo::Takes::key: return "$key";
    case WordInfo::Takes::entry: return "$key, $value";
    case WordInfo::Takes::keys: return "[$keys]";
    case WordInfo::Takes::number: return "$count";
    case WordInfo::Takes::nothing:
    case WordInfo::Takes::hash: break;
  }
  return "";
}

std::string table_name(std::uint64_t table) { return table == 0 ? "a" : "b"; }

}  // namespace

SourceForms::SourceForms(std::string_view text, const Protocol& protocol) : protocol_(protocol) {
  constexpr std::string_view marker = ">> ";
  std::string* part = &before_;
  for (const std::string& line : lines_of(text)) {
    const std::string content = trimmed(line);
    if (content == ">> calls") {
      indent_ = line.substr(0, line.find(marker));
      part = &after_;
    } else if (line.starts_with(marker)) {
      const std::string form = trimmed(line.substr(marker.size()));
      const std::string name = form.substr(0, form.find(' '));
      if (!find_word(name) && !other_forms.contains(name))
        throw std::runtime_error("the driver's source has an unknown form: " + excerpt(line));
      forms_[name] = trimmed(form.substr(name.size()));
    } else {
      *part += line + '\n';
    }
  }
  if (part == &before_) throw std::runtime_error("the driver's source has no line `>> calls`");
}

std::string SourceForms::filled(std::string_view name, const Values& values) const {
  std::string form;
  if (const auto given = forms_.find(name); given != forms_.end()) {
    form = given->second;
  } else if (const auto usual = other_forms.find(name); usual == other_forms.end()) {
    form = filled("method",
                  {{"$name", std::string(name)},
                   {"$arguments", std::string(arguments_of(about(find_word(name).value())))}});
  } else if (usual->second != nullptr) {
    form = usual->second;
  } else {
    throw std::runtime_error(fmt::format("the driver's source has no line `>> {}`", name));
  }
  // In one pass, so that a $ in a value stays text.
  std::string text;
  for (std::size_t at = 0; at < form.size();) {
    std::size_t end = at + 1;
    while (form[at] == '$' && end < form.size() && detail::is_name_letter(form[end])) ++end;
    const auto value = values.find(std::string_view(form).substr(at, end - at));
    text += value != values.end() ? value->second : form.substr(at, end - at);
    at = end;
  }
  return text;
}

std::string SourceForms::line_for(const Statement& statement, bool in_loop) const {
  using Kind = Check::Kind;
  const Request& request = statement.request;
  Values values{{"$table", table_name(statement.table)},
                {"$other", table_name(request.number)},
                {"$key", in_loop ? loop_expression(request.key, statement.key_stride)
                                 : protocol_.key_text(request.key)},
                {"$value", loop_expression(request.value, in_loop ? statement.value_stride : 0)},
                {"$count", std::to_string(request.number)}};
  std::string& keys = values["$keys"];
  for (const std::int64_t key : statement.keys)
    (keys += keys.empty() ? "" : ", ") += protocol_.key_text(key);
  std::string call = filled(about(request.word).text, values);
  if (request.word == Word::make) return call;

  const Check& check = statement.check;
  std::string expected = std::to_string(check.number);
  values["$key"] = protocol_.key_text(check.key);
  values["$value"] = values["$count"] = expected;
  switch (check.kind) {
    case Kind::none: return filled(statement.may_fail ? "attempt" : "do", {{"$call", call}});
    case Kind::count: break;
    case Kind::flag: expected = filled(check.number != 0 ? "true" : "false", {}); break;
    case Kind::found: expected = filled("found", values); break;
    case Kind::absent: expected = filled("absent", {}); break;
    case Kind::intact: expected = filled("intact", {}); break;
    case Kind::times: call = filled("times", values); break;
    case Kind::value_of: call = filled("value_of", values); break;
    case Kind::key_at:
      call = filled("key_at", values);
      expected = values["$key"];
      break;
  }
  return filled("expect", {{"$call", call}, {"$expected", expected}});
}

std::string SourceForms::statements(const TestCase& test, const std::string& indent) const {
  const std::string inner = indent + (indent_.empty() ? "    " : indent_);
  std::string text;
  if (test.hash) {
    const std::string_view kind = hash_kinds[static_cast<std::size_t>(test.hash->kind)].name;
    const std::string call = filled(
        "hash", {{"$kind", std::string(kind)}, {"$amount", std::to_string(test.hash->amount)}});
    text += indent + filled("do", {{"$call", call}}) + '\n';
  }
  for (const Block& block : test.blocks) {
    const bool loops = block.rounds > 1;
    if (loops) text += indent + filled("loop", {{"$count", std::to_string(block.rounds)}}) + '\n';
    for (const Statement& statement : block.statements)
      text += (loops ? inner : indent) + line_for(statement, loops) + '\n';
    if (const std::string end = loops ? filled("end_loop", {}) : ""; !end.empty())
      text += indent + end + '\n';
  }
  return text;
}

std::string SourceForms::whole_test(const TestCase& test) const {
  return before_ + statements(test, indent_) + after_;
}

}  // namespace tablefuzz::driver
