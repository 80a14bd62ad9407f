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
};

}  // namespace tablefuzz
