#include <charconv>

#include "tablefuzz/detail/adapter_table.h"

// Weak, so that each is null unless the table's own code draws it from the library.
extern "C" [[gnu::weak]] std::uint64_t tablefuzz_hash(const void* key, std::size_t bytes);
extern "C" [[gnu::weak]] void* tablefuzz_malloc(std::size_t bytes);

namespace tablefuzz::detail {
namespace {

// Longer than any short-string buffer, and than the part of a key that a lazy table looks at.
constexpr std::string_view padding = "the-same-long-run-of-bytes-in-many-different-keys";

class SimpleSubject final : public AdapterSubject {
 public:
  SimpleSubject(Contract contract, Table* (*make)(), const AdapterDialect& dialect)
      : contract_(std::move(contract)), make_(make), dialect_(dialect) {}

  Contract contract() const override { return contract_; }
  std::unique_ptr<Table> make_table(Environment& /*environment*/, int /*index*/) override {
    return std::unique_ptr<Table>(make_());
  }
  const AdapterDialect& dialect() const override { return dialect_; }

 private:
  Contract contract_;
  Table* (*make_)();
  const AdapterDialect& dialect_;
};

}  // namespace

std::string spell(std::int64_t number) {
  if (number == 0) return "";
  std::string digits = std::to_string(number);
  switch (static_cast<std::uint64_t>(number) % 8) {
    case 5: return digits.insert(0, padding);
    case 6: return digits.append(padding);
    case 7: return digits.append("\xc3\xa9");
    default: return digits;
  }
}

std::int64_t unspell(std::string_view text) {
  const std::string_view digits = text.substr(text.starts_with(padding) ? padding.size() : 0);
  std::int64_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (spell(number) != text) {
    Environment::current().complain({"result", "damaged string",
                                     "a string that the table was given",
                                     to_text(Datum::string(text))});
  }
  return number;
}

std::unique_ptr<Subject> make_adapter_subject(const char* name, VerbSet verbs, bool is_set,
                                              int key_bits, int value_bits, Table* (*make_table)(),
                                              const AdapterDialect& dialect) {
  Contract contract;
  contract.name = name;
  contract.summary = "a table behind an adapter";
  contract.verbs = verbs;
  contract.domain = is_set ? Domain::integer_set : Domain::integers;
  contract.integer_bits = key_bits;
  contract.value_bits = value_bits;
  contract.follows_hash = tablefuzz_hash != nullptr;
  contract.weak_own_hash = !contract.follows_hash;
  if (!contract.follows_hash) {
    contract.notes.emplace_back("it does not call tablefuzz_hash, so keys collide only by value");
  }
  if (tablefuzz_malloc != nullptr) {
    contract.verbs.add(Verb::fail_alloc);
  } else {
    contract.notes.emplace_back(
        "not tested: failed allocations, since it does not call tablefuzz_malloc");
  }
  return std::make_unique<SimpleSubject>(std::move(contract), make_table, dialect);
}

}  // namespace tablefuzz::detail
