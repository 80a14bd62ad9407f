#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "tablefuzz/reproduce/lua/forms.h"
#include "tablefuzz/reproduce/lua/speller.h"

namespace tablefuzz::lua {
namespace {

const Form& form_of(const Call& call) {
  for (const Form& form : forms) {
    const Match& match = form.match;
    if (match.verb == call.verb && (call.style & match.style) == match.style &&
        match.number.value_or(call.numbers[0]) == call.numbers[0]) {
      return form;
    }
  }
  throw std::logic_error(fmt::format("plain Lua cannot {}", info(call.verb).name));
}

std::string without_empty_lines(std::string_view text) {
  std::string lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    const std::size_t last = line.find_last_not_of(' ');
    if (last != std::string_view::npos) lines.append(line.substr(0, last + 1)) += '\n';
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return lines;
}

std::int64_t whole_number(Datum number) { return static_cast<std::int64_t>(fingerprint(number)); }

// The fields of an empty constructor with about the room that a `presize` asks for.
std::string room_for(const Call& presize) {
  constexpr std::int64_t most_slots = 128;  // each takes a field of the source
  std::vector<std::string> fields(std::min(presize.numbers[0], most_slots), "nil");
  for (std::int64_t slot = 1; slot <= std::min(presize.numbers[1], most_slots); ++slot) {
    fields.push_back(fmt::format("room{} = nil", slot));
  }
  return fmt::format("{}", fmt::join(fields, ", "));
}

// Whether a walk edits entries by their position, and so has to count them.
bool counts_visits(const Call& call, const Parts& parts) {
  return call.verb != Verb::walk && parts.chosen.empty() &&
         call.numbers != std::array<std::int64_t, 3>{1, 1, 0};
}

}  // namespace

VerbSet spelled_verbs() { return verbs_with_a_form(); }

Gives result_of(const Call& call) { return form_of(call).gives; }

bool is_special_number(Datum key) {
  return key.kind() == Kind::real && !(key.as_real() != 0 && std::abs(key.as_real()) < 0x1p31);
}

std::string indented(std::string_view lines) {
  std::string text;
  for (const char letter : lines) {
    if (text.empty() || text.back() == '\n') text += "  ";
    text += letter;
  }
  return text;
}

std::string protected_call(const Source& source) {
  // Making a closure keeps LuaJIT from compiling a loop.
  const std::size_t open = source.answers.find('(');
  if (source.statements.empty() && open < source.answers.find('[')) {
    return fmt::format("pcall({}, {}", source.answers.substr(0, open),
                       source.answers.substr(open + 1));
  }
  std::string body = source.statements;
  std::replace(body.begin(), body.end(), '\n', ' ');
  if (!source.answers.empty()) body += fmt::format("return {} ", source.answers);
  return fmt::format("pcall(function() {}end)", body);
}

std::string Speller::cursor_name(int table, std::int64_t cursor) {
  return fmt::format("{}_key{}", table_name(table), cursor + 1);
}

std::string Speller::literal(Datum datum) {
  // Lua 5.1 takes the constants 0 and -0 of one function for the same constant.
  if (datum == Datum::real(-0.0)) return "-1/(1/0)";
  // The digits of these are too large for an integer of their width, and would be read as a float.
  if (datum == Datum::integer(INT32_MIN) || datum == Datum::integer(INT64_MIN))
    return fmt::format("{} - 1", datum.as_integer() + 1);
  if (dialect_.domain == Domain::lua51 && datum.kind() == Kind::real &&
      std::abs(datum.as_real()) < 0x1p53 && datum.as_real() == std::trunc(datum.as_real())) {
    return std::to_string(whole_number(datum));
  }
  // From 5.2 on, equal strings past this size are distinct objects, unless they are one constant.
  constexpr std::size_t most_short_bytes = 40;
  if (datum.kind() == Kind::string && datum.as_string().size() > most_short_bytes) {
    return to_text(Datum::string(datum.as_string().substr(0, 1))) + " .. " +
           to_text(Datum::string(datum.as_string().substr(1)));
  }
  if (datum.kind() != Kind::object && datum.kind() != Kind::pointer) return to_text(datum);
  const auto [place, is_new] = object_places_.try_emplace(fingerprint(datum), objects_.size() + 1);
  if (is_new) objects_.push_back(datum);
  return fmt::format("objects[{}]", place->second);
}

Source Speller::call(const Call& call, int table, const Parts& parts) {
  const Form& form = form_of(call);
  const Site site{call, table, parts};
  const std::string statements = form.statements.starts_with("__")
                                     ? set_metatable_field(form.statements, site)
                                     : std::string(form.statements);
  Source source{without_empty_lines(expand(statements, site)), expand(form.answers, site)};
  metatables_.apply(call, table);
  return source;
}

std::string Speller::loop(std::span<const TracedCall> calls,
                          const std::function<std::string(const std::string&)>& before) {
  const TracedCall& head = calls.front();
  const std::int64_t first = whole_number(head.call.key);
  const auto moves_with_first_key = [&](const TracedCall& each) {
    return (each.key_stride == 0 || each.key_stride == head.key_stride) &&
           (each.value_stride == 0 || each.value_stride == head.key_stride);
  };
  const bool by_key =
      head.key_stride != 0 && std::all_of(calls.begin(), calls.end(), moves_with_first_key);
  const auto moving = [&](Datum start, std::int64_t stride) -> std::string {
    if (stride == 0) return "";
    const std::int64_t offset = whole_number(start) - first;
    if (!by_key) return fmt::format("{} + {} * i", whole_number(start), stride);
    return offset == 0 ? "i" : fmt::format("i {} {}", offset < 0 ? '-' : '+', std::abs(offset));
  };
  std::string text =
      !by_key
          ? fmt::format("for i = 0, {} do", head.rounds - 1)
          : fmt::format("for i = {}, {}{} do", first, first + (head.rounds - 1) * head.key_stride,
                        head.key_stride == 1 ? "" : fmt::format(", {}", head.key_stride));
  for (const TracedCall& each : calls) {
    Parts parts{moving(each.call.key, each.key_stride), moving(each.call.value, each.value_stride)};
    // Negative keys stand in for scattered_key. It matters only that no array part takes them.
    if (each.keys == TracedCall::Keys::scattered) parts.key = fmt::format("-1 - ({})", parts.key);
    if (before) text += ' ' + before(parts.key.empty() ? literal(each.call.key) : parts.key);
    const Source source = call(each.call, each.table, parts);
    text += ' ' + (source.statements.empty() ? "local _ = " + source.answers : source.statements);
    if (text.back() == '\n') text.pop_back();
  }
  return text + " end\n";
}

std::string Speller::helpers() const {
  std::string text;
  for (const NamedSource& helper : helper_forms) {
    if (helpers_.contains(helper.name)) text += helper.source;
  }
  return text;
}

std::string Speller::expand(std::string_view form, const Site& site) {
  std::string text;
  for (std::size_t mark = 0; (mark = form.find('$')) != std::string_view::npos;) {
    const std::size_t end =
        std::min(form.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", mark + 1), form.size());
    text.append(form.substr(0, mark)).append(word(form.substr(mark + 1, end - mark - 1), site));
    form.remove_prefix(end);
  }
  return text.append(form);
}

std::string Speller::word(std::string_view name, const Site& site) {
  const auto& [call, table, parts] = site;
  const std::int64_t first = call.numbers[0];
  const std::int64_t second = call.numbers[1];
  if (name == "t" || name == "other") {
    const int named = name == "t" ? table : 1 - table;
    uses_table_[named] = true;
    return table_name(named);
  }
  if (name == "key") return parts.key.empty() ? literal(call.key) : parts.key;
  if (name == "value") return parts.value.empty() ? literal(call.value) : parts.value;
  if (name == "store") {
    const bool hot = dialect_.hot_stores && parts.key.empty() && is_special_number(call.key);
    return expand(hot ? "$hot_store($t, $key, $value)" : "$t[$key] = $value", site);
  }
  if (name == "erase") {
    const bool raw = metatables_[table].newindex != Handler::none;
    return expand(raw ? "rawset($t, $key, nil)" : "$t[$key] = nil", site);
  }
  if (name == "first") return std::to_string(first);
  if (name == "second") return std::to_string(second);
  if (name == "third") return std::to_string(call.numbers[2]);
  if (name == "last") return std::to_string(first + second - 1);
  if (name == "visit") return parts.visit;
  if (name == "visits") return counts_visits(call, parts) ? "local visits = 0" : "";
  if (name == "edit") return edit(site);
  if (name == "entries")
    return expand((call.style & style::constant) != 0 ? "pairs($t)" : "next, $t", site);
  if (name == "cursor") return *cursors_.insert(cursor_name(table, first)).first;
  if (name == "from") return second != 0 ? "nil" : cursor_name(table, first);
  if (name == "collect") return dialect_.can_collect ? "collectgarbage()" : "";
  if (name == "room") return room_for(call);
  if (name == "arguments") return items(1, first, first < 2 ? "" : literal(call.value));
  if (name == "constructor") return constructor(site);
  if (name == "redirected_key") return to_text(Datum::string(redirected_key));
  if (name == "memory_rounds") return std::to_string(memory_rounds(call));
  for (const NamedSource& snippet : snippets) {
    if (snippet.name == name) return expand(snippet.source, site);
  }
  for (const NamedSource& helper : helper_forms) {
    if (helper.name == name) return std::string(*helpers_.insert(helper.name).first);
  }
  throw std::logic_error(fmt::format("no Lua for ${}", name));
}

// The statement with which a walk erases or overwrites the entry that it has met.
std::string Speller::edit(const Site& site) {
  if (site.call.verb == Verb::walk) return "";
  const std::string store =
      expand(site.call.verb == Verb::walk_set ? "$t[key] = $value" : "$t[key] = nil", site);
  if (!counts_visits(site.call, site.parts)) {
    return site.parts.chosen.empty() ? store
                                     : fmt::format("if {} then {} end", site.parts.chosen, store);
  }
  const std::int64_t first = site.call.numbers[0];
  const std::int64_t every = site.call.numbers[1];
  return fmt::format("visits = visits + 1 if {} then {} end",
                     every == 0
                         ? fmt::format("visits == {}", first)
                         : fmt::format("visits >= {0} and (visits - {0}) % {1} == 0", first, every),
                     store);
}

// The form that assigns to a field of the table's metatable, and makes the metatable if need be.
std::string Speller::set_metatable_field(std::string_view assignment, const Site& site) const {
  if (metatables_[site.table].present) return fmt::format("getmetatable($t).{}", assignment);
  return fmt::format("setmetatable($t, {{{}}})", assignment.ends_with("nil") ? "" : assignment);
}

// The integers from `first` to `last` as a list, with `second` in place of 2.
std::string Speller::items(std::int64_t first, std::int64_t last, const std::string& second) {
  std::string text;
  for (std::int64_t item = first; item <= last; ++item) {
    text.append(item == first ? "" : ", ").append(item == 2 ? second : std::to_string(item));
  }
  return text;
}

std::string Speller::constructor(const Site& site) {
  constexpr std::int64_t few_fields = 60;
  const Call& call = site.call;
  const std::int64_t listed = call.numbers[0];
  const std::int64_t named = call.numbers[1];
  const bool keyed = !is_forbidden(call.key);
  const bool many = listed + named > few_fields;
  const bool loaded = many && dialect_.loads_constructors;
  const auto joined = [](std::vector<std::string> fields) {
    std::erase(fields, "");
    return fmt::format("{}", fmt::join(fields, ", "));
  };
  const std::string head = joined({keyed ? expand("[$key] = $value", site) : "",
                                   items(1, loaded ? std::min<std::int64_t>(listed, 2) : listed,
                                         keyed || listed < 2 ? "2" : literal(call.value))});
  const std::string tail =
      joined({keyed && (call.style & style::repeated) != 0 ? expand("[$key] = 0", site) : "",
              call.numbers[2] == 0 ? ""
                                   : fmt::format("(function() return {} end)()",
                                                 items(listed + 1, listed + call.numbers[2]))});
  const std::string table = word("t", site);
  if (!loaded) {
    std::vector<std::string> fields{head};
    for (std::int64_t name = 1; name <= named; ++name)
      fields.push_back(fmt::format("k{0} = {0}", name));
    fields.push_back(tail);
    // A long constructor gets a function of its own, since Lua limits the length of a jump.
    return many ? fmt::format("{} = (function() return {{{}}} end)()", table, joined(fields))
                : fmt::format("{} = {{{}}}", table, joined(fields));
  }
  const auto quoted = [](const std::string& text) { return to_text(Datum::string(text)); };
  // `load` reads the pieces one by one: some runtimes' table.concat fails on so many.
  const std::string first_piece =
      fmt::format("{}return {{{}{}", objects_.empty() ? "" : "local objects = ... ", head,
                  head.empty() ? "" : ", ");
  std::string text = fmt::format("local pieces, at = {{{}}}, 0\n", quoted(first_piece));
  if (listed > 2)
    text += fmt::format("for i = 3, {} do pieces[#pieces + 1] = i .. \", \" end\n", listed);
  if (named > 0) {
    text += fmt::format(
        "for i = 1, {} do pieces[#pieces + 1] = \"k\" .. i .. \" = \" .. i .. \", \" end\n", named);
  }
  text += fmt::format("pieces[#pieces + 1] = {}\n", quoted(tail + '}'));
  return text + fmt::format("{} = load(function() at = at + 1 return pieces[at] end)({})", table,
                            objects_.empty() ? "" : "objects");
}

}  // namespace tablefuzz::lua
