#include "tablefuzz/subjects/map/base.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "tablefuzz/subjects/map/functors.h"

extern "C" [[gnu::weak]] void __lsan_ignore_object(const void* object);

namespace tablefuzz::detail {
namespace {

int live_tables = 0;

std::optional<std::string> show_element(Elements elements, bool is_integer, std::int64_t number) {
  if (elements == Elements::plain || is_integer) return std::nullopt;
  if (elements == Elements::strings) return show_value(Values<std::string>::type, number);
  if (number == Owning::moved_from) return "an element that was moved from";
  if (number == damaged) return "an element of which only a part was copied";
  return std::nullopt;
}

}  // namespace

UncountedCalls::UncountedCalls()
    : calls_(Environment::current().meters().calls),
      armed_(std::exchange(Environment::current().meters().armed, false)) {}

UncountedCalls::~UncountedCalls() {
  Environment::Meters& meters = Environment::current().meters();
  meters.calls = calls_;
  meters.armed = armed_;
}

DefaultSalt::DefaultSalt(int salt) : outer_(std::exchange(functor_state.default_salt, salt)) {}

DefaultSalt::~DefaultSalt() { functor_state.default_salt = outer_; }

MapBase::MapBase(const MapInstantiation& map, int index) : instantiation_(map) {
  if (live_tables++ == 0) forget_lives();
  const Constructor& takes = map.constructor;
  const int by_default = map.default_salt();
  functor_state = {&instantiation_, by_default};
  const int arena = Environment::current().settings().unequal_allocators ? index + 1 : 0;
  first_state_ = {takes.hash ? index : by_default, takes.equal ? index : by_default, 0, arena};
  state_ = first_state_;
}

MapBase::~MapBase() { --live_tables; }

std::uint32_t MapBase::modulus() {
  return instantiation_.modulus_for(state_.equal_salt, Environment::current().settings().modulus);
}

bool MapBase::could_lose_equality_unseen() const {
  return instantiation_.constructor.equal && !instantiation_.shows_equal &&
         Environment::current().settings().modulus != 0;
}

std::optional<std::string> MapBase::show_key(Datum key) {
  if (key.is_nil()) return std::nullopt;
  const std::int64_t number = key.as_integer();
  if (const ClassTypes* class_types = instantiation_.class_types) {
    return detail::show_value(*class_types->key,
                              number == damaged ? number : class_types->chooser.choose(number));
  }
  return show_element(instantiation_.elements, instantiation_.integer_keys, number);
}

std::optional<std::string> MapBase::show_value(Datum value) {
  if (value.is_nil() || instantiation_.is_set) return std::nullopt;
  if (const ClassTypes* class_types = instantiation_.class_types) {
    return detail::show_value(*class_types->value, value.as_integer());
  }
  return show_element(instantiation_.elements, false, value.as_integer());
}

void MapBase::constructed_from(const MapState& now, const MapState& source, bool copied) {
  promise::constructor_takes_state(now, source, copied);
  state_ = now;
}

void MapBase::assigned_from(const MapState& now, const MapState& own, const MapState& source,
                            const char* table) {
  promise::functors_are_from_either(now, own, source, table);
  state_ = now;
}

// syntaxes.cpp reads the numbers in these placeholders.
void MapBase::record_construction(const MapState& state, std::size_t buckets, bool from_call) {
  if (source_recorder == nullptr) return;
  const std::string numbers =
      fmt::format("{}_{}_{}", state.hash_salt, state.equal_salt, state.arena);
  record(Line::call, from_call ? fmt::format("Map $new($count2$functors_{});", numbers)
                               : fmt::format("Map $new$arguments_{}_{};", numbers, buckets));
}

void MapBase::let_functors(const MapState& state, std::size_t buckets) {
  if (source_recorder == nullptr) return;
  source::let("hash", fmt::format("$hash_{}", state.hash_salt).c_str());
  source::let("equal", fmt::format("$equal_{}", state.equal_salt).c_str());
  source::let("allocator", fmt::format("$allocator_{}", state.arena).c_str());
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

void MapBase::record_remaining_keys(const char* following) {
  source::declare(
      "steps",
      "[&](decltype(map.begin()) from) { long left = 0; for (; from != map.end(); ++from) ++left; "
      "return left; }");
  source::declare("following", following);
}

// A walk to the end takes time in proportion to the table's size. So the whole walk is made for
// the first 4 erasures, and then for the 8th, the 16th and so on. Other erasures are checked only
// in a table of up to 4096 buckets, and only if at most 64 entries follow.
int MapBase::remaining_keys_to_check(std::size_t buckets) {
  constexpr std::uint64_t first_erasures = 4;
  constexpr int all_keys = 1 << 24;
  constexpr int few_keys = 64;
  constexpr std::size_t few_buckets = 4096;
  if (++iterator_erasures_ <= first_erasures || std::has_single_bit(iterator_erasures_))
    return all_keys;
  return buckets <= few_buckets ? few_keys : 0;
}

void MapBase::cancel_copy_failure() {
  Environment::current().meters().countdown[static_cast<std::size_t>(Fault::copy)] = 0;
}

void MapBase::append(std::vector<Entry>& entries, Entry entry) { entries.push_back(entry); }

void MapBase::forget_object(const void* object) {
  if (__lsan_ignore_object != nullptr) __lsan_ignore_object(object);
}

void MapBase::throw_unsupported(const Call& call) {
  throw std::logic_error(fmt::format("the map's adapter does not serve {}", info(call.verb).name));
}

}  // namespace tablefuzz::detail
