// The class Subject. Include subject.h, which describes it and defines the types that it names.
// This file stands apart so that an adapter in C++14 can define make_subject().
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace tablefuzz {

struct Contract;
class Environment;
class Table;
namespace detail {
struct CppNeeds;
struct CppSyntax;
}  // namespace detail

class Subject {
 public:
  virtual ~Subject() = default;
  virtual Contract contract() const = 0;
  // An empty table: `index` is 0 for a script's table a and 1 for b. All of a run's tables are
  // destroyed before its environment.
  virtual std::unique_ptr<Table> make_table(Environment& environment, int index) = 0;

  // The table's member functions that have been called, in this process or one forked from it.
  virtual std::vector<std::string> members_called() const;

  // The ways to declare the table in a C++ reproducer, the simplest first. None if it has no
  // reproducer.
  virtual std::vector<detail::CppSyntax> cpp_syntaxes(const detail::CppNeeds& needs) const;
};

// The subject of a fuzz target. Each target defines it once.
std::unique_ptr<Subject> make_subject();

}  // namespace tablefuzz
