#include "show_cpp.h"

#include <fmt/format.h>

#include <fstream>
#include <iterator>
#include <utility>

#include "adapter_writer.h"
#include "engine_writer.h"
#include "map_writer.h"
#include "tablefuzz/sandbox/process.h"
#include "tablefuzz/script/load.h"

namespace tablefuzz::cli {
namespace {

using reproducer::Evidence;

// Runs the script, and then simpler forms of it, to learn what the reproducer can do without.
void investigate(Evidence& evidence, Script script, detail::TemplateSubject* map,
                 const Judge& judge) {
  evidence.failure = judge(script);
  // Comparing after each of many steps would only make the program long.
  constexpr std::size_t most_compared_steps = 200;
  if (!evidence.failure) {
    evidence.compares_often = evidence.steps.size() <= most_compared_steps;
    return;
  }
  const auto fails_alike = [&] {
    const std::optional<Failure> failure = judge(script);
    return failure && failure->identity() == evidence.failure->identity() &&
           failure->position.step == evidence.failure->position.step;
  };
  if (map != nullptr) {
    map->give_functors_state(false);
    evidence.stateful = !fails_alike();
    map->give_functors_state(evidence.stateful);
  }
  // An address is known only from an earlier comparison.
  evidence.compares_often =
      evidence.wants("reference") ||
      (!std::exchange(script.settings.compare_rarely, true) && !fails_alike());
  if (map != nullptr) map->give_functors_state(true);
}

void report_on(const Evidence& evidence, const std::string& title) {
  std::vector<std::string_view> skipped;
  for (const VerbInfo& verb : all_verbs()) {
    if (evidence.skipped.has(verb.verb)) skipped.push_back(verb.name);
  }
  if (!skipped.empty()) {
    fmt::print(stderr, "left out, as the subject or the options leave them out: {}\n",
               fmt::join(skipped, ", "));
  }
  if (!evidence.failure) {
    fmt::print(stderr, "the script passes on {}, so the program checks every rule\n", title);
  }
}

// Such a file cannot be linked without the harness.
bool defines_subject(const std::string& adapter_file) {
  std::ifstream stream(adapter_file);
  const std::string text(std::istreambuf_iterator<char>(stream), {});
  return text.find("make_subject") != std::string::npos;
}

[[noreturn]] void refuse_subject(const Contract& contract) {
  throw std::runtime_error(
      fmt::format("{} has no reproducer in C++: {}", contract.name,
                  contract.lua_rules()
                      ? "use --as lua"
                      : "only a struct Adapter has one, and this file defines make_subject()"));
}

}  // namespace

Choices choices_to_show(Choices choices, const Contract& contract) {
  choices.cost = true;
  if (!choices.exceptions && contract.exceptions == Exceptions::none) {
    choices.exceptions = Exceptions::basic;
  }
  return choices;
}

std::string cpp_reproducer(const Script& script, const SubjectChoice& choice, Subject& subject,
                           const Plan& plan, const Judge& judge) {
  auto* map = choice.adapter.empty() ? dynamic_cast<detail::TemplateSubject*>(&subject) : nullptr;
  const auto* adapter = dynamic_cast<detail::AdapterSubject*>(&subject);
  Evidence evidence(script, plan);
  const bool is_engine =
      !choice.needs_compiling() && reproducer::is_engine(evidence.plan.contract.name);
  const bool stands_alone = adapter != nullptr && !defines_subject(choice.adapter);
  if (map == nullptr && !is_engine && !stands_alone) {
    refuse_subject(evidence.plan.contract);
  }
  investigate(evidence, script, map, judge);

  std::vector<std::string> headers = choice.includes;
  std::unique_ptr<reproducer::Writer> writer;
  if (map != nullptr) {
    writer = std::make_unique<reproducer::MapWriter>(
        evidence, map->flavour(evidence.settings.elements), headers);
  } else if (adapter != nullptr) {
    headers.push_back(choice.adapter);
    writer = adapter_writer(evidence, adapter->dialect(), headers);
  } else {
    writer = engine_writer(evidence);
  }
  std::string flags = writer->compiler_flags();
  for (const std::string& argument : choice.compiler_arguments)
    flags += ' ' + shell_quoted(argument);
  const std::string& title = plan.contract.name;
  report_on(evidence, title);
  return write_program(*writer, title, flags);
}

int show_as_cpp(const Options& options, Subject& subject, Backend& backend) {
  const Judge judge = [&backend](const Script& script) {
    return backend.judge(script, Patience::full).failure;
  };
  fmt::print("{}", cpp_reproducer(load_script(options.paths.front()), options.subject, subject,
                                  backend.plan(), judge));
  return exit_passed;
}

}  // namespace tablefuzz::cli
