#include "hand_over.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

#include "commands.h"
#include "tablefuzz/build/builder.h"

namespace tablefuzz::cli {

std::filesystem::path program_for(const SubjectChoice& subject) {
  if (subject.needs_compiling()) return build_subject(subject, Instrumentation::fuzzing);
  const Installation installation = Installation::of_this_command();
  const std::string name = label_of(subject);
  const std::vector<std::string> names = installation.subject_names();
  if (std::count(names.begin(), names.end(), name) == 0) {
    throw std::runtime_error(fmt::format("no subject is called \"{}\"; this build has {}", name,
                                         fmt::join(names, ", ")));
  }
  return installation.subject_program(name);
}

void hand_over(const std::filesystem::path& program, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {program.string(), std::string(runner_flag)});
  execute(arguments);
  std::exit(exit_unable);
}

}  // namespace tablefuzz::cli
