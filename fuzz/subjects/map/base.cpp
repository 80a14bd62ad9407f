#include "tablefuzz/subjects/map/base.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "tablefuzz/subjects/map/functors.h"
#include "tablefuzz/subjects/map/run_state.h"

extern "C" [[gnu::weak]] void __lsan_ignore_object(const void* object);

namespace tablefuzz::detail {
namespace {

int live_tables = 0;

void complain_that(Rule rule, const char* symptom, std::string expected, std::string got,
                   const std::string& condition) {
  Environment::current().complain(
      {rule, symptom, std::move(expected), std::move(got), source::spelled(condition.c_str())});
}

// The table may have either salt.
void complain_of_functor(const char* table, bool hash, const Setup& one, const Setup& another,
                         const char* expected) {
  const auto has_salt_of = [&](const Setup& setup) {
    return fmt::format("{}.{}().salt == {}", table, hash ? "hash_function" : "key_eq",
                       hash ? setup.hash_salt : setup.equal_salt);
  };
  const std::string first = has_salt_of(one);
  const std::string second = has_salt_of(another);
  complain_that(
      Rule::settings, hash ? "hasher lost" : "equality lost", expected,
      fmt::format("another {}, such as a default-constructed one", hash ? "hasher" : "equality"),
      first == second ? first : first + " || " + second);
}

void complain_of_load(const char* table, float expected, float got) {
  complain_that(Rule::settings, "load factor lost", fmt::format("max_load_factor() {}", expected),
                fmt::format("{}", got),
                fmt::format("{}.max_load_factor() == float({})", table, expected));
}

bool same_functors(const Setup& left, const Setup& right) {
  return left.hash_salt == right.hash_salt && left.equal_salt == right.equal_salt;
}

std::optional<std::string> show_element(Elements elements, bool is_integer, std::int64_t number) {
  if (elements == Elements::plain || is_integer) return std::nullopt;
  if (elements == Elements::strings) return show_value(Values<std::string>::type, number);
  if (number == Owning::moved_from) return "an element that was moved from";
  if (number == damaged) return "an element of which only a part was copied";
  return std::nullopt;
}

}  // namespace

void complain(Rule rule, const char* symptom, const char* expected, const char* got,
              const char* condition) {
  complain_that(rule, symptom, expected, got, condition);
}

Aside::Aside()
    : calls_(Environment::current().meters().calls),
      armed_(std::exchange(Environment::current().meters().armed, false)) {}

Aside::~Aside() {
  Environment::Meters& meters = Environment::current().meters();
  meters.calls = calls_;
  meters.armed = armed_;
}

DefaultSalt::DefaultSalt(int salt) : outer_(std::exchange(functor_state.default_salt, salt)) {}

DefaultSalt::~DefaultSalt() { functor_state.default_salt = outer_; }

void Followers::add(std::int64_t key) {
  ++count;
  digest += mix(static_cast<std::uint64_t>(key) + 1);
}

void Followers::record(const char* following) {
  source::declare(
      "steps",
      "[&](decltype(map.begin()) from) { long left = 0; for (; from != map.end(); ++from) ++left; "
      "return left; }");
  source::declare("following", following);
}

void Followers::expect(const Followers& after) const {
  if (after.count == count && after.digest == digest) return;
  complain_that(Rule::iterator, after.count < count ? "skips entries" : "repeats entries",
                fmt::format("the returned iterator to lead to the {} that followed what was erased",
                            count == 1 ? "1 entry" : fmt::format("{} entries", count)),
                after.count == count
                    ? "as many, but others"
                    : fmt::format("{}{}", after.count, after.known() ? "" : " or more"),
                "steps(after) == following");
}

MapBase::MapBase(const MapInstantiation& map, int index) : instantiation_(map) {
  if (live_tables++ == 0) forget_lives();
  const Constructor& takes = map.constructor;
  const int by_default = takes.hash && takes.equal ? foreign_salt : 0;
  // The equalities differ only where we can see which of them a table ends up with.
  functor_state = {by_default, takes.equal && map.shows_equal, map.default_hash};
  const int arena = Environment::current().settings().unequal_allocators ? index + 1 : 0;
  first_setup_ = {takes.hash ? index : by_default, takes.equal ? index : by_default, 0, arena};
  setup_ = first_setup_;
}

MapBase::~MapBase() { --live_tables; }

std::uint32_t MapBase::modulus() {
  return modulus_for(setup_.equal_salt, Environment::current().settings().modulus,
                     functor_state.moduli_differ);
}

bool MapBase::could_lose_track() const {
  return instantiation_.constructor.equal && !instantiation_.shows_equal &&
         Environment::current().settings().modulus != 0;
}

std::optional<std::string> MapBase::show_key(Datum key) {
  if (key.is_nil()) return std::nullopt;
  const std::int64_t number = key.as_integer();
  if (const FixedTypes* fixed = instantiation_.fixed) {
    return detail::show_value(*fixed->key,
                              number == damaged ? number : fixed->chooser.choose(number));
  }
  return show_element(instantiation_.elements, instantiation_.integer_keys, number);
}

std::optional<std::string> MapBase::show_value(Datum value) {
  if (value.is_nil() || instantiation_.is_set) return std::nullopt;
  if (const FixedTypes* fixed = instantiation_.fixed) {
    return detail::show_value(*fixed->value, value.as_integer());
  }
  return show_element(instantiation_.elements, false, value.as_integer());
}

void MapBase::expect_unchanged(const Setup& now, const char* table) {
  if (!same_functors(now, setup_)) {
    complain_of_functor(table, now.hash_salt != setup_.hash_salt, setup_, setup_,
                        "the table to keep its hasher and equality");
  } else if (now.max_load != setup_.max_load) {
    complain_of_load(table, setup_.max_load, now.max_load);
  } else if (now.arena != setup_.arena) {
    complain_that(Rule::settings, "allocator lost", "the table to keep its allocator", "another",
                  fmt::format("{}.get_allocator().arena == {}", table, setup_.arena));
  }
  setup_ = now;
}

void MapBase::expect_from(const Setup& now, const Setup& source, bool copied) {
  if (!same_functors(now, source)) {
    complain_of_functor("map", now.hash_salt != source.hash_salt, source, source,
                        "the hasher and equality it was constructed from");
  } else if (copied && now.max_load != source.max_load) {
    complain_of_load("map", source.max_load, now.max_load);
  }
  setup_ = now;
}

void MapBase::expect_either(const Setup& now, const Setup& own, const Setup& source,
                            const char* table) {
  const bool hash_lost = now.hash_salt != own.hash_salt && now.hash_salt != source.hash_salt;
  if (hash_lost || (now.equal_salt != own.equal_salt && now.equal_salt != source.equal_salt)) {
    complain_of_functor(table, hash_lost, own, source,
                        "the hasher and equality of one of the two tables");
  }
  setup_ = now;
}

void MapBase::expect_load(double load_factor, std::size_t entries, std::size_t buckets) {
  if (buckets == 0) return;
  const double expected = static_cast<double>(entries) / static_cast<double>(buckets);
  if (std::abs(load_factor - expected) <= expected / 1000) return;
  complain_that(
      Rule::result, "load factor",
      fmt::format("load_factor() to be size() / bucket_count(), {:.4}", expected),
      fmt::format("{:.4}", load_factor),
      "std::abs(map.load_factor() * map.bucket_count() - map.size()) <= map.size() / 1e3");
}

// cpp_syntaxes reads the numbers in these words.
void MapBase::record_construction(const Setup& setup, std::size_t buckets, bool from_call) {
  if (source_recorder == nullptr) return;
  const std::string state = fmt::format("{}_{}_{}", setup.hash_salt, setup.equal_salt, setup.arena);
  record(Line::call, from_call ? fmt::format("Map $new($count2$functors_{});", state)
                               : fmt::format("Map $new$arguments_{}_{};", state, buckets));
}

void MapBase::let_functors(const Setup& setup, std::size_t buckets) {
  if (source_recorder == nullptr) return;
  source::let("hash", fmt::format("$hash_{}", setup.hash_salt).c_str());
  source::let("equal", fmt::format("$equal_{}", setup.equal_salt).c_str());
  source::let("allocator", fmt::format("$allocator_{}", setup.arena).c_str());
  source::let("count", std::to_string(buckets).c_str());
}

std::size_t MapBase::usual_capacity(std::size_t count) {
  const std::size_t usual = std::bit_ceil(std::max<std::size_t>(count, 16));
  source::let("count", std::to_string(usual).c_str());
  return usual;
}

std::string MapBase::item_source(const char* key, const char* value) const {
  if (instantiation_.is_set) return key;
  if (instantiation_.item_is_aggregate) return fmt::format("$item{{{}, {}}}", key, value);
  return fmt::format("$item({}, {})", key, value);
}

void MapBase::declare_item() const {
  if (source_recorder == nullptr) return;
  source::let("fresh_item", item_source("key", "value").c_str());
  source::declare("item", "fresh_item");
}

void MapBase::declare_items(const Call& call) const {
  if (source_recorder == nullptr) return;
  std::string items = item_source("key", "value") + ", " + item_source("$twin_key", "value");
  if ((call.style & style::repeated) != 0) items += ", " + item_source("key", "$second_value");
  source::declare("items", ('{' + items + '}').c_str());
}

// A walk to the end costs as much as the table is large. So a table of any size gets one for each
// of its first erasures, and then one each time that their number has doubled.
int MapBase::followers_to_check(std::size_t buckets) {
  constexpr std::uint64_t first_erasures = 4;
  constexpr int all_followers = 1 << 24;
  constexpr int few_followers = 64;
  constexpr std::size_t few_buckets = 4096;
  if (++iterator_erasures_ <= first_erasures || std::has_single_bit(iterator_erasures_))
    return all_followers;
  return buckets <= few_buckets ? few_followers : 0;
}

void MapBase::spare_elements() {
  Environment::current().meters().countdown[static_cast<std::size_t>(Fault::copy)] = 0;
}

void MapBase::append(std::vector<Entry>& entries, Entry entry) { entries.push_back(entry); }

void MapBase::forget_object(const void* object) {
  if (__lsan_ignore_object != nullptr) __lsan_ignore_object(object);
}

void MapBase::unserved(const Call& call) {
  throw std::logic_error(fmt::format("the map's adapter does not serve {}", info(call.verb).name));
}

}  // namespace tablefuzz::detail
