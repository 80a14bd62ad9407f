#include <fmt/core.h>

#include <utility>

#include "tablefuzz/detail/flavour.h"

extern "C" [[gnu::weak]] void __lsan_ignore_object(const void* object);

namespace tablefuzz::detail {
namespace {

// Tables a and b have salts 0 and 1.
constexpr Tuning foreign_tuning{2, Classes::exact};

thread_local int live_tables = 0;
thread_local Tuning run_default;

void complain_of_functor(bool hash, const char* expected) {
  complain("settings", hash ? "hasher lost" : "equality lost", expected,
           hash ? "another hasher, such as a default-constructed one"
                : "another equality, such as a default-constructed one");
}

void complain_of_load(float expected, float got) {
  Environment::current().complain({"settings", "load factor lost",
                                   fmt::format("max_load_factor() {}", expected),
                                   fmt::format("{}", got)});
}

}  // namespace

Tuning default_tuning() noexcept { return run_default; }

void complain(const char* rule, const char* symptom, const char* expected, const char* got) {
  Environment::current().complain({rule, symptom, expected, got});
}

void append(std::vector<Entry>& entries, Entry entry) { entries.push_back(entry); }

void forget_object(const void* object) {
  if (__lsan_ignore_object != nullptr) __lsan_ignore_object(object);
}

Aside::Aside()
    : calls_(Environment::current().meters().calls),
      armed_(std::exchange(Environment::current().meters().armed, false)) {}

Aside::~Aside() {
  Environment::Meters& meters = Environment::current().meters();
  meters.calls = calls_;
  meters.armed = armed_;
}

DefaultTuning::DefaultTuning(Tuning tuning) : outer_(std::exchange(run_default, tuning)) {}

DefaultTuning::~DefaultTuning() { run_default = outer_; }

void Followers::add(std::int64_t key) {
  ++count;
  digest += mix(static_cast<std::uint64_t>(key) + 1);
}

void Followers::expect(const Followers& after) const {
  if (after.count == count && after.digest == digest) return;
  Environment::current().complain(
      {"iterator", after.count < count ? "skips entries" : "repeats entries",
       fmt::format("the returned iterator to lead to the {} that followed what was erased",
                   count == 1 ? "1 entry" : fmt::format("{} entries", count)),
       after.count == count ? "as many, but others"
                            : fmt::format("{}{}", after.count, after.known() ? "" : " or more")});
}

MapBase::MapBase(int index, bool takes_hash, bool takes_equal, bool shows_equal) {
  if (live_tables++ == 0) lifetimes::forget();
  run_default = stateful && takes_hash && takes_equal ? foreign_tuning : Tuning{};
  // The equalities differ only where we can see which of them a table ends up with.
  const auto salt = static_cast<std::uint8_t>(stateful ? index : 0);
  const bool differs = takes_equal && shows_equal && salt == 1;
  const Tuning tuning{salt, differs ? Classes::script_plus_one : Classes::script};
  const int arena = Environment::current().settings().unequal_allocators ? index + 1 : 0;
  first_setup_ = {takes_hash ? tuning : run_default, takes_equal ? tuning : run_default, 0, arena};
  setup_ = first_setup_;
}

MapBase::~MapBase() { --live_tables; }

std::uint32_t MapBase::modulus() { return modulus_of(setup_.equal.classes); }

void MapBase::expect_same_habit(bool overwrote) {
  if (std::exchange(overwrites_, overwrote).value_or(overwrote) == overwrote) return;
  complain("result", "overwrites only sometimes",
           overwrote ? "insert(key, value) to keep the old value, as it did before"
                     : "insert(key, value) to overwrite, as it did before",
           overwrote ? "the new value" : "the old value");
}

void MapBase::expect_unchanged(const Setup& now) {
  if (now.hash != setup_.hash || now.equal != setup_.equal) {
    complain_of_functor(now.hash != setup_.hash, "the table to keep its hasher and equality");
  } else if (now.max_load != setup_.max_load) {
    complain_of_load(setup_.max_load, now.max_load);
  } else if (now.arena != setup_.arena) {
    complain("settings", "allocator lost", "the table to keep its allocator", "another");
  }
  setup_ = now;
}

void MapBase::expect_from(const Setup& now, const Setup& source, bool copied) {
  if (now.hash != source.hash || now.equal != source.equal) {
    complain_of_functor(now.hash != source.hash, "the hasher and equality it was constructed from");
  } else if (copied && now.max_load != source.max_load) {
    complain_of_load(source.max_load, now.max_load);
  }
  setup_ = now;
}

void MapBase::expect_either(const Setup& now, const Setup& own, const Setup& source) {
  const bool hash_lost = now.hash != own.hash && now.hash != source.hash;
  if (hash_lost || (now.equal != own.equal && now.equal != source.equal)) {
    complain_of_functor(hash_lost, "the hasher and equality of one of the two tables");
  }
  setup_ = now;
}

}  // namespace tablefuzz::detail
