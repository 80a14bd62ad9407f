// Reads what the compiler and the linker said.
#pragma once

#include <set>
#include <string>

#include "tablefuzz/build/request.h"

namespace tablefuzz::cli {

// The first line that reports an error.
std::string first_error(const std::string& output);

// The calls of a map's members, in the namespace detail::member, that the errors lead back to.
std::set<std::string> failed_members(const std::string& output);

// A header that defines TABLEFUZZ_DETAIL_ERRORS as the messages in the output, so that a program
// can say on every run which members were left out of it, and why.
std::string errors_as_header(const std::string& output);

// The outermost namespaces of the symbols that the linker did not find.
std::set<std::string> missing_namespaces(const std::string& output);

// A few lines on a tablefuzz_audit or a tablefuzz_operations that has the wrong signature or does
// not compile. Empty if the errors are about something else.
std::string explain_hook_error(const std::string& title, const std::string& output);
// One line on the cause, then the start of the output.
std::string explain_compile_error(const std::string& title, const std::string& output);
// The same for a --map or a --set, whose source is `generated`. One that lacks a member is offered
// an adapter.
std::string explain_map_error(const BuildRequest& request, const std::filesystem::path& generated,
                              const std::string& output);
std::string explain_link_error(const std::string& title, const std::string& output);

}  // namespace tablefuzz::cli
