#include "tablefuzz/subject/subject.h"

namespace tablefuzz {

std::vector<std::string> Subject::members_called() const { return {}; }

std::vector<detail::CppSyntax> Subject::cpp_syntaxes(const detail::CppNeeds& /*needs*/) const {
  return {};
}

}  // namespace tablefuzz
