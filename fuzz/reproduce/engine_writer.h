// Reproducers for the subjects that are tables of luatable's Values.
#pragma once

#include <memory>

#include "writer.h"

namespace tablefuzz::reproducer {

bool is_engine(std::string_view subject);
std::unique_ptr<Writer> engine_writer(const Evidence& evidence);

}  // namespace tablefuzz::reproducer
