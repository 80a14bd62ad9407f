#include "writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace tablefuzz::reproducer {

std::string integer_text(std::int64_t number) {
  return number == INT64_MIN ? "INT64_MIN" : std::to_string(number);
}

Writer::Writer(const Evidence& evidence) : evidence_(evidence) {
  const Contract& contract = evidence.plan.contract;
  const bool costs = evidence.uses(Family::cost);
  auto& flags = vocabulary_.flags;
  flags = {{"set", contract.domain == Domain::integer_set},
           {"size", evidence.plan.has_size && evidence.compares("size")},
           {"clears", contract.verbs.has(Verb::clear)},
           {"cursors", evidence.uses({Verb::step})},
           {"arenas", evidence.settings.unequal_allocators},
           {"stateful", false},
           {"propagates", false},
           {"costs", costs},
           // A record of blocks would itself be counted as the table's work.
           {"ledger", evidence.wants("allocator") && !costs},
           {"leaks", evidence.wants("leak") && !costs},
           {"caps", evidence.wants("memory")},
           {"hangs", evidence.wants("hang") || evidence.wants("memory")},
           {"gets", evidence.compares("get")},
           {"walks", evidence.compares("walk")},
           {"drops", evidence.uses({Verb::cost_churn, Verb::cost_memory})},
           {"lists_keys", evidence.uses({Verb::cost_reinsert})},
           {"injects", false}};
  flags["heap"] = costs || flags["leaks"] || flags["caps"];
  constexpr const char* faults[] = {"fail_alloc", "fail_hash", "fail_equal", "fail_copy"};
  for (std::size_t fault = 0; fault < std::size(faults); ++fault) {
    flags[faults[fault]] = evidence.injects(fault);
    flags["injects"] |= evidence.injects(fault);
  }
}

std::vector<std::string> Writer::methods() const {
  std::vector<std::string> texts;
  texts.reserve(methods_.size());
  for (const auto& [name, text] : methods_) texts.push_back(text);
  return texts;
}

Vocabulary Writer::vocabulary_for(Style style, bool fallible) const {
  Vocabulary local = vocabulary_;
  for (std::size_t bit = 0; bit < style::names.size(); ++bit) {
    local.flags[std::string(style::names[bit])] = (style >> bit & 1) != 0;
  }
  local.flags["fallible"] = fallible;
  return local;
}

void Writer::name_verb(Vocabulary& vocabulary, Verb verb) {
  // A flag that is there keeps its meaning: `set` says that the subject is a set.
  for (const VerbInfo& each : all_verbs()) {
    vocabulary.flags.emplace(method_name(each.verb, 0, false), each.verb == verb);
  }
}

std::string Writer::define(const std::string& name, std::string_view stencil, Vocabulary local) {
  if (std::none_of(methods_.begin(), methods_.end(),
                   [&name](const auto& method) { return method.first == name; })) {
    local.words["name"] = name;
    methods_.emplace_back(name, local.fill(stencil));
  }
  return name;
}

std::string Writer::method_name(Verb verb, Style style, bool fallible) {
  std::string name = replaced(std::string(info(verb).name), "-", "_");
  for (std::size_t bit = 0; bit < style::names.size(); ++bit) {
    if ((style >> bit & 1) != 0) name += fmt::format("_{}", style::names[bit]);
  }
  return fallible ? name + "_fallibly" : name;
}

std::string Writer::calling(const std::string& method, const Invocation& call) const {
  const VerbInfo& verb = info(call.verb);
  std::vector<std::string> arguments;
  if (verb.family == Family::combine) arguments.emplace_back(table_name(1 - call.table));
  if (verb.takes_key) arguments.push_back(call.key);
  for (std::size_t index = 0; index < verb.numbers.size(); ++index) {
    arguments.push_back(integer_text(call.numbers[index]));
  }
  if (verb.takes_value && !vocabulary_.has("set")) arguments.push_back(call.value);
  return fmt::format("{}.{}({});\n", table_name(call.table), method, fmt::join(arguments, ", "));
}

std::string type_name(const char* text) {
  std::string name = text;
  name = name.substr(name.find("T = ") + 4);
  name.pop_back();
  constexpr std::pair<const char*, const char*> ours[] = {{"tablefuzz::detail::", "ours::"},
                                                          {"ours::PlainHash", "Hash"},
                                                          {"ours::OwningHash", "Hash"},
                                                          {"ours::PlainEqual", "Equal"},
                                                          {"ours::OwningEqual", "Equal"},
                                                          {"ours::Owning", "Element"},
                                                          {"ours::MoveOnly", "MoveOnly"},
                                                          {"ours::ArenaAllocator", "Allocator"},
                                                          {"(anonymous namespace)::", ""},
                                                          {"{anonymous}::", ""},
                                                          {" >", ">"},
                                                          {"long int", "long"}};
  for (const auto& [from, to] : ours) name = replaced(std::move(name), from, to);
  if (name.starts_with("Allocator<"))
    name = name.substr(0, name.rfind(", std::integral_constant")) + '>';
  if (name.starts_with("Allocator<") || name.starts_with("std::pair<") || name == "long") {
    name = replaced(std::move(name), "long", "Int");
  }
  return name;
}

std::string_view stencil_for(Verb verb, std::span<const VerbStencil> stencils) {
  for (const auto& [served, stencil] : stencils) {
    if (served == verb) return stencil;
  }
  throw std::logic_error(fmt::format("no stencil serves {}", info(verb).name));
}

std::string include_lines(const std::vector<std::string>& headers) {
  std::string lines;
  // The builder has refused any name with a quote or a line break.
  for (std::string header : headers) {
    const bool is_path = std::filesystem::is_regular_file(header);
    if (!is_path) {
      constexpr const char* edges = " \t\r\n<>\"";
      header.erase(header.find_last_not_of(edges) + 1);
      header.erase(0, header.find_first_not_of(edges));
    }
    lines += is_path || header.find('>') != std::string::npos
                 ? fmt::format("#include \"{}\"\n", header)
                 : fmt::format("#include <{}>\n", header);
  }
  return lines;
}

}  // namespace tablefuzz::reproducer
