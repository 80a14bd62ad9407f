#pragma once

#include "tablefuzz/subject/subject.h"

namespace tablefuzz::check {

template <class Function>
class FunctionVisitor final : public Visitor {
 public:
  explicit FunctionVisitor(Function function) : function_(function) {}
  Action visit(Datum key, Datum value) override { return function_(key, value); }
  void count_erased(std::int64_t count) override { erased = count; }

  std::optional<std::int64_t> erased;

 private:
  Function function_;
};

}  // namespace tablefuzz::check
