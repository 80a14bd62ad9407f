// Each table here has one hook that cannot be called. A wrong signature must fail one static_assert.
#include "tablefuzz/subjects/map/own_hooks.h"

struct Numbers {
  static long make(std::int64_t number) { return number; }
  static std::int64_t number(long object) { return object; }
  static auto compare(long left, long right) { return tablefuzz::detail::same_if(left == right); }
};
template <class Table, class Finder = tablefuzz::detail::own::ByArguments>
constexpr auto hooks = tablefuzz::detail::own_hooks<Table, Numbers, Numbers, tablefuzz::detail::OwnModel::map, Finder>();

#define TABLE_WITH(name, ...) \
  namespace name {            \
  struct Table {};            \
  __VA_ARGS__                 \
  }                           \
  auto name##_hooks = hooks<name::Table>

#ifdef WRONG_BODY
TABLE_WITH(body, void tablefuzz_operations(auto& add) { add("x", [](auto& map, auto&...) { return map.no_such_member(); }); });
#else
TABLE_WITH(a, bool tablefuzz_audit(const auto&) { return true; });
TABLE_WITH(b, const char* tablefuzz_audit(int););
TABLE_WITH(c, const char* tablefuzz_audit(const auto&, int););
TABLE_WITH(d, void tablefuzz_operations(auto&, auto&););
TABLE_WITH(e, void tablefuzz_operations(auto& add) { add("x", [](auto&, auto&) { return true; }); });
TABLE_WITH(f, void tablefuzz_operations(auto& add) { add("x", [](auto&...) { return 1; }); });
TABLE_WITH(g, void tablefuzz_operations(auto& add) { add([](auto&...) { return true; }); });
TABLE_WITH(copies_model, void tablefuzz_operations(auto& add) { add("x", [](auto&, auto, auto, auto) { return true; }); });
TABLE_WITH(copies_map, void tablefuzz_operations(auto& add) { add("x", [](auto, auto&, const auto&, long) { return true; }); });
TABLE_WITH(typed_copies_model, void tablefuzz_operations(auto& add) { add("x", [](Table&, const auto, long, long) { return true; }); });
TABLE_WITH(typed_copies_map, void tablefuzz_operations(auto& add) { add("x", [](Table, auto&&, auto, auto) mutable { return true; }); });

// These are right. An operation may copy or move the model in its body.
TABLE_WITH(references, void tablefuzz_operations(auto& add) {
  add("a", [](auto&& map, auto&& model, auto, auto) { map = {}; auto old = std::move(model); model = old; return true; });
  add("b", [](const auto&, const auto& model, long, long) { auto copy = model; return copy.empty(); });
  add("c", [](const Table&, auto& model, auto&& key, auto&&) mutable { return model.erase(key) == 0; });
  add("d", [](auto&&...) { return true; });
});

namespace h {
struct Table {
  const char* tablefuzz_audit() const;
};
}  // namespace h
auto member_hooks = hooks<h::Table>;

// A global hook is seen whatever its signature, and serves a table of any namespace.
namespace i {
struct Table {};
struct Other {};
}  // namespace i
const char* tablefuzz_audit(const i::Table&) { return nullptr; }
TABLEFUZZ_DETAIL_FINDER(Finder);
static_assert(hooks<i::Table, Finder>.audit != nullptr);
auto other_hooks = hooks<i::Other, Finder>;
#endif
