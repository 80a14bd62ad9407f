// The part of `report` that runs in the command: choosing the subject, and the program for it.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "hand_over.h"
#include "report_command.h"
#include "tablefuzz/build/builder.h"
#include "tablefuzz/lua_programs/backend.h"
#include "tablefuzz/report/report.h"

namespace tablefuzz::cli {
namespace {

bool is_built_in(const std::string& name) {
  const std::vector<std::string> names = Installation::of_this_command().subject_names();
  return std::count(names.begin(), names.end(), name) != 0;
}

// With counters for llvm-cov if that can be had, since the rest of the page does not need them.
std::filesystem::path reporting_program(const SubjectChoice& subject) {
  const report::CoverageTools tools{toolchain().llvm_cov, toolchain().llvm_profdata};
  if (!tools.present() || (!subject.needs_compiling() && !is_built_in(subject.name)))
    return program_for(subject);
  try {
    return build_subject(subject, Instrumentation::source_coverage);
  } catch (const std::runtime_error& error) {
    // If the plain build fails too, its error is the one to give.
    std::filesystem::path plain = program_for(subject);
    const std::string cause = error.what();
    std::fprintf(stderr, "no source coverage: %s\n", cause.substr(0, cause.find('\n')).c_str());
    return plain;
  }
}

}  // namespace

int start_report(Options options, std::vector<std::string> arguments) {
  const std::string saved_label = report::campaign_subject(options.out);
  if (!options.subject.lua.empty())
    return report_command(options, make_lua_backend(options.subject.lua, options.choices).get(),
                          nullptr);
  if (!options.subject.given()) {
    // The label only picks among our own programs.
    if (!is_built_in(saved_label)) {
      std::fputs("give the campaign's subject options to have its findings run again\n", stderr);
      return report_command(options, nullptr, nullptr);
    }
    options.subject.name = saved_label;
    arguments.insert(std::find(arguments.begin(), arguments.end(), "--"),
                     {"--subject", saved_label});
  }
  const std::filesystem::path program = reporting_program(options.subject);
  prepare_for_subjects();
  // Otherwise a program with counters leaves a profile in the current folder.
  setenv("LLVM_PROFILE_FILE", "/dev/null", 1);
  hand_over(program, std::move(arguments));
}

}  // namespace tablefuzz::cli
