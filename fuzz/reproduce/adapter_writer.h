// Reproducers for --adapter. They include the adapter's file, and define the hooks that it uses.
#pragma once

#include <memory>

#include "tablefuzz/detail/dialect.h"
#include "writer.h"

namespace tablefuzz::reproducer {

std::unique_ptr<Writer> adapter_writer(const Evidence& evidence,
                                       const detail::AdapterDialect& dialect,
                                       std::vector<std::string> headers);

}  // namespace tablefuzz::reproducer
