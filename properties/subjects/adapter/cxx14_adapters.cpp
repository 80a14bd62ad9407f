// Correct adapters that are compiled as C++14, without exceptions and without RTTI.
#include <map>

#include "tablefuzz/adapter.h"

static_assert(__cplusplus == 201402L, "the standard is the one that was asked for");

namespace {

enum class Colour : char { red };

struct Record {
  Colour colour;
  std::pair<short, std::string> label;
  bool operator<(const Record& other) const {
    return colour != other.colour ? colour < other.colour : label < other.label;
  }
};

class Price {
 public:
  explicit Price(long cents) : cents_(cents) {}
  bool operator==(const Price& other) const { return cents_ == other.cents_; }

 private:
  long cents_;
};

Price tablefuzz_make(std::int64_t number, Price* /*type*/) { return Price(number); }

struct alignas(256) Records {
  static constexpr int writers = 1;
  static constexpr bool concurrent_for_each = false;
  std::map<Record, Price> entries;

  bool insert(Record key, Price value) { return entries.emplace(std::move(key), value).second; }
  const Price* get(const Record& key) const {
    const auto found = entries.find(key);
    return found == entries.end() ? nullptr : &found->second;
  }
  template <class Visit>
  void for_each(Visit visit) const {
    for (const auto& entry : entries) visit(entry.first, entry.second);
  }
  const char* audit() const {
    const volatile auto address = reinterpret_cast<std::uintptr_t>(this);
    return address % alignof(Records) == 0 ? nullptr : "alignment";
  }
};

struct Texts {
  std::map<std::string, std::string> entries;

  void set(const std::string& key, const char* value) { entries[key] = std::string(value); }
  const char* get(const std::string& key) {
    return entries.count(key) != 0 ? entries[key].c_str() : nullptr;
  }
  std::size_t erase(const std::string& key) { return entries.erase(key); }
  template <class Visit>
  void for_each(Visit visit) const {
    for (const auto& entry : entries) visit(entry.first.c_str(), entry.second);
  }
};

}  // namespace

std::unique_ptr<tablefuzz::Subject> cxx14_records_subject() {
  return tablefuzz::adapter_subject<Records>("records");
}

std::unique_ptr<tablefuzz::Subject> cxx14_texts_subject() {
  return tablefuzz::adapter_subject<Texts>("texts");
}
