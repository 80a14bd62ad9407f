#include <fmt/format.h>

#include "tablefuzz/script/huge_counts.h"
#include "tablefuzz/script/text.h"

namespace tablefuzz {
namespace {

// Only what differs from the defaults, so that most scripts have no settings to read.
std::string settings_text(const Settings& settings) {
  std::string text;
  if (settings.hash.kind != HashKind::good) {
    const HashKindInfo& kind = hash_kinds[static_cast<std::size_t>(settings.hash.kind)];
    text += kind.most_amount == 0 ? fmt::format("hash {}\n", kind.name)
                                  : fmt::format("hash {} {}\n", kind.name, settings.hash.amount);
  }
  if (settings.elements != Elements::plain) {
    text += fmt::format("elements {}\n", elements_names[static_cast<int>(settings.elements)]);
  }
  if (settings.modulus != 0) text += fmt::format("modulus {}\n", settings.modulus);
  if (settings.unequal_allocators) text += "allocators unequal\n";
  if (settings.compare_rarely) text += "compare rarely\n";
  if (settings.fresh_memory) text += fmt::format("fresh-memory {}\n", int{*settings.fresh_memory});
  return text;
}

}  // namespace

std::string name_text(std::string_view name) {
  const bool is_word = !name.empty() && name.find_first_not_of(
                                            "abcdefghijklmnopqrstuvwxyz0123456789-_") == name.npos;
  return is_word ? std::string(name) : to_text(Datum::string(name));
}

std::string to_text(const Operation& operation) {
  const VerbInfo& verb = info(operation.verb);
  std::string text = operation.thread == 0 ? "" : fmt::format("t{}: ", operation.thread);
  if (operation.table != 0) text += "b: ";
  text += verb.name;
  if (verb.family == Family::own) text += ' ' + name_text(operation.name);
  if (verb.takes_key) text += ' ' + to_text(operation.key.view());
  // The count stands for the style word too.
  if ((operation.style & style::huge) != 0)
    return text + ' ' + std::to_string(huge_count(operation.numbers[0]));
  for (std::size_t index = 0; index < verb.numbers.size(); ++index) {
    const Parameter& parameter = verb.numbers[index];
    if (parameter.optional && operation.numbers[index] == parameter.least) continue;
    text += ' ' + std::to_string(operation.numbers[index]);
  }
  if (verb.takes_value) text += ' ' + to_text(operation.value.view());
  for (std::size_t bit = 0; bit < style::names.size(); ++bit) {
    if ((operation.style >> bit & 1) != 0) text += fmt::format(" {}", style::names[bit]);
  }
  return text;
}

std::string header_text(const Script& script) {
  return fmt::format("tablefuzz {}\n{}", version_of(script), settings_text(script.settings));
}

std::string to_text(const Script& script) {
  std::string text = header_text(script);
  for (const Operation& operation : script.operations) text += to_text(operation) + '\n';
  return text;
}

}  // namespace tablefuzz
