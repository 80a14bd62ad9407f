// What a Subject and its Tables do with the user's hooks, once own_hooks.h has bound them.
#pragma once

#include "tablefuzz/subject/subject.h"
#include "tablefuzz/subjects/map/own_hooks.h"

namespace tablefuzz::detail {

// The names of the operations. Throws std::invalid_argument if tablefuzz_operations throws or
// crashes as it adds them, or if a name is empty, too long or given twice.
std::vector<std::string> own_operations(const OwnHooks& hooks);
void add_own_hooks(Contract& contract, const OwnHooks& hooks, std::vector<std::string> operations);

// Table::call_own and Table::own_audit, for the user's object `table`.
bool call_own_hook(const OwnHooks& hooks, void* table, const Call& call,
                   std::vector<Entry>& contents);
const char* call_own_audit(const OwnHooks& hooks, void* table);

// How a reproducer spells the types of an operation.
struct OwnSpelling {
  std::string table;
  std::string key;  // as the model holds it
  std::string value;
  // A condition on the keys `a` and `b`. Empty if std::hash and == tell keys apart as the table
  // does.
  std::string same_keys = {};
  bool key_is_c_string = false;  // the model holds a std::string, of which it is given the letters
  bool value_is_c_string = false;
};
// Adds what a reproducer needs to call the operations, if it calls any. The table's type must be
// declared by then.
void add_own_syntax(CppSyntax& syntax, const OwnHooks& hooks, OwnSpelling spelling,
                    const CppNeeds& needs);

}  // namespace tablefuzz::detail
