// Options, turned back into words.
#include <cstdlib>

#include "options.h"
#include "tablefuzz/sandbox/process.h"

namespace tablefuzz::cli {

std::string label_of(const SubjectChoice& subject) {
  if (!subject.lua.empty()) return "--lua " + shell_quoted(subject.lua);
  for (const std::string* name : {&subject.name, &subject.map, &subject.set, &subject.adapter}) {
    if (!name->empty()) return *name;
  }
  return "engine";
}

std::string command_line_for(const Options& options, std::string_view command,
                             const std::filesystem::path& file) {
  const char* called_as = std::getenv("TABLEFUZZ_COMMAND");
  std::string line = shell_quoted(called_as != nullptr ? called_as : "tablefuzz");
  const auto word = [&line](std::string_view text) { line += ' ' + shell_quoted(text); };
  const auto option = [&word](std::string_view name, std::string_view value) {
    if (value.empty()) return;
    word(name);
    word(value);
  };
  const auto flag = [&word](std::string_view name, bool given) {
    if (given) word(name);
  };
  const SubjectChoice& subject = options.subject;
  const Choices& choices = options.choices;
  word(command);
  word(file.string().starts_with('-') ? "./" + file.string() : file.string());
  option("--subject", subject.name);
  option("--map", subject.map);
  option("--set", subject.set);
  option("--adapter", subject.adapter);
  option("--lua", subject.lua);
  for (const std::string& header : subject.includes) option("--include", header);
  if (choices.exceptions) option("--exceptions", name_of(*choices.exceptions));
  flag("--stable-references", choices.stable_references);
  flag("--stable-reserve", choices.stable_reserve);
  if (choices.order) option("--order", order_names[static_cast<std::size_t>(*choices.order)]);
  flag("--strict", choices.strict);
  if (choices.threads > 1) option("--threads", std::to_string(choices.threads));
  flag("--move-only", subject.move_only);
  flag("--cost", choices.cost);
  flag("--stress-jit", options.stress_jit);
  for (const std::string& name : choices.skip) option("--skip", name);
  flag("--", !subject.compiler_arguments.empty());
  for (const std::string& argument : subject.compiler_arguments) word(argument);
  return line;
}

}  // namespace tablefuzz::cli
