// The Table for a user's `struct Adapter`.
#pragma once

#include "tablefuzz/subject/subject.h"
#include "tablefuzz/subjects/adapter/calls.h"

namespace tablefuzz::detail {

// The calls must outlive the table.
std::unique_ptr<Table> make_adapter_table(const AdapterCalls& calls);

}  // namespace tablefuzz::detail
