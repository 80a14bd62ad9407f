#include "tablefuzz/subject/subject.h"

namespace tablefuzz {
namespace {

[[noreturn]] void unserved(const std::string& call) {
  throw std::logic_error("the contract has a verb that needs Table::" + call +
                         ", which the adapter does not define");
}

}  // namespace

Answer Table::remove(const Call& /*call*/) { unserved("remove"); }
void Table::erase_range(const Call& /*call*/, std::vector<Entry>& /*erased*/) {
  unserved("erase_range");
}
void Table::walk(const Call& /*call*/, Visitor& /*visitor*/) { unserved("walk"); }
Entry Table::next(Datum /*key*/) { unserved("next"); }
Entry Table::step(int /*cursor*/, bool /*restart*/) { unserved("step"); }
std::uint64_t Table::scan(std::uint64_t /*cursor*/, Visitor& /*visitor*/) { unserved("scan"); }
std::vector<Datum> Table::invoke(const Call& /*call*/, Table& /*other*/) { unserved("invoke"); }
std::int64_t Table::size() { unserved("size"); }
std::int64_t Table::length() { unserved("length"); }
void Table::adjust(const Call& /*call*/) { unserved("adjust"); }
bool Table::combine(const Call& /*call*/, Table& /*other*/) { unserved("combine"); }
std::optional<bool> Table::equal(Table& /*other*/) { unserved("equal"); }

}  // namespace tablefuzz
