// What an adapter declares about the threads that share its table. It is passed on as it was
// written: check/roles.h says what it means.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tablefuzz {

struct DeclaredRoles {
  // `static constexpr bool concurrent_NAME`
  struct Member {
    std::string name;  // NAME, such as "for_each"
    bool concurrent;
  };

  std::vector<Member> members;
  std::optional<std::int64_t> writers;  // `static constexpr int writers`
  // Each NAME of a `static constexpr bool read_only_NAME = true`.
  std::vector<std::string> read_only = {};
  // The whole names of members that would be declarations, were they public and constant.
  std::vector<std::string> misdeclared = {};
};

}  // namespace tablefuzz
