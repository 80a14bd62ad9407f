// For RapidCheck properties of your own, over tables that a script has aged:
//
//   RC_GTEST_PROP(FlatMap, ACopyIsEqual, ()) {
//     static tablefuzz::Tester<Map> tester(TABLEFUZZ_MAP(Map));
//     const auto outcome = tester.run(*tester.scripts());
//     RC_ASSERT(Map(outcome.table()) == outcome.table());
//   }
//
// This glue is a header so that it works with the RapidCheck of the project that uses it.
#pragma once

#include <rapidcheck.h>

#include <ostream>

#include "tablefuzz/map.h"
#include "tablefuzz/script/text.h"
#include "tablefuzz/testing/suite.h"

namespace tablefuzz {

// RapidCheck prints a script as the text of a .ops file.
inline void showValue(const Script& script, std::ostream& stream) {  // NOLINT(*-identifier-naming)
  stream << to_text(script);
}

namespace detail {

inline rc::Gen<Script> scripts_of(std::shared_ptr<const GeneratorOptions> allowed) {
  return [allowed = std::move(allowed)](rc::Random random, int size) {
    const auto simpler = [allowed](const Script& script) {
      return rc::Seq<Script>([rest = SimplerScripts(script, allowed)]() mutable {
        std::optional<Script> next = rest.next();
        return next ? rc::Maybe<Script>(*std::move(next)) : rc::Maybe<Script>();
      });
    };
    return rc::shrinkable::shrinkRecur(random_script(*allowed, random.next(), size), simpler);
  };
}

}  // namespace detail

// What came of a script.
template <class T = void>
class Outcome {
 public:
  explicit Outcome(detail::ScriptRun run) : run_(std::move(run)) {}

  // If the script broke a rule, crashed or hung: the step, and what was expected there.
  const std::optional<std::string>& failure() const { return run_.failure; }

  // Table a as the script left it, for as long as this object lives. In a property, this fails the
  // case if the script failed, and discards it if the script ended early, as when a table is full.
  std::add_lvalue_reference_t<T> table() const {
    static_assert(!std::is_void_v<T>, "tablefuzz: for table(), name its type: Tester<Map>");
    if (run_.failure) throw std::runtime_error(*run_.failure);
    if (run_.table == nullptr) RC_DISCARD(run_.why_ended_early);
    return *static_cast<T*>(run_.table.get());
  }

 private:
  detail::ScriptRun run_;
};

// Generates scripts for one subject, and runs them. T is the class of its table or its Adapter, or
// void if the table is not wanted. Making one takes far longer than running a script does.
template <class T = void>
class Tester {
 public:
  // Of the options, those that say what is checked apply. Throws std::invalid_argument for
  // `threads`, and for a name that means nothing.
  explicit Tester(std::unique_ptr<Subject> subject, const TestOptions& options = {})
      : suite_(std::move(subject), options) {
    if (options.threads > 1)
      throw std::invalid_argument("a Tester runs one thread: give .threads to TABLEFUZZ_TEST");
  }

  // Tables grow with RapidCheck's size, to about 2,000 entries. A script shrinks by the passes of
  // `tablefuzz minimise`.
  rc::Gen<Script> scripts() const { return detail::scripts_of(suite_.allowed()); }

  // Checks the script in a child process. If it passes and T is not void, it then runs in this
  // process, to leave its table. Throws std::invalid_argument if that table is no T.
  Outcome<T> run(const Script& script) {
    return Outcome<T>(suite_.run(script, std::is_void_v<T> ? "" : detail::signature_with<T>()));
  }

 private:
  detail::Suite suite_;
};

}  // namespace tablefuzz
