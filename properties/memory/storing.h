// A correct table that does one more thing in each store.
#pragma once

#include "plain_table.h"

namespace tablefuzz {

template <void (*Also)()>
struct Storing : PlainTable {
  Answer store(const Call& call) override {
    Also();
    return PlainTable::store(call);
  }
};

template <void (*Also)()>
std::string verdict_storing(const std::string& script = "fill 1 5", const Choices& choices = {}) {
  return SubjectOf<Storing<Also>>().verdict(script, choices);
}

}  // namespace tablefuzz
