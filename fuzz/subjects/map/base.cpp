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

// The erasure that release_watched makes.
struct Reentry {
  Table* table = nullptr;
  Datum key;
};
Reentry reentry;

std::optional<std::string> show_element(Elements elements, bool is_integer, std::int64_t number) {
  if (elements == Elements::plain || is_integer) return std::nullopt;
  if (elements == Elements::strings) return show_value(Values<std::string>::type, number);
  if (number == Owning::moved_from) return "an element that was moved from";
  if (number == damaged) return "an element of which only a part was copied";
  return std::nullopt;
}

}  // namespace

void release_watched() noexcept {
  if (std::exchange(watched_number, nothing_watched) == nothing_watched) return;
  const source::Paused paused;
  reentry.table->remove({Verb::erase, 0, reentry.key});
}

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
  first_state_ = takes.compare ? MapState{index, 0, 0, arena}
                               : MapState{takes.hash ? index : by_default,
                                          takes.equal ? index : by_default, 0, arena};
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

void MapBase::constructed_from(const MapState& now, const MapState& source, bool takes_load) {
  promise::constructor_takes_state(now, source, takes_load);
  state_ = now;
}

void MapBase::assigned_from(const MapState& now, const MapState& own, const MapState& source,
                            const char* table) {
  promise::functors_are_from_either(now, own, source, table);
  promise::load_is_carried(now, source, table);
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
  const std::size_t usual = std::bit_ceil(std::clamp<std::size_t>(count, 16, SIZE_MAX / 2 + 1));
  source::let("count", fmt::format("{}{}", usual, usual > INT64_MAX ? "U" : "").c_str());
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
  // A re-entrant erasure takes a second entry with it.
  if (watched_number != nothing_watched) return 0;
  if (++iterator_erasures_ <= first_erasures || std::has_single_bit(iterator_erasures_))
    return all_keys;
  return buckets <= few_buckets ? few_keys : 0;
}

Answer MapBase::call_with_reentry(Call call) {
  // The table may keep the value for later, and only our own elements can tell when it goes. The
  // second key is erased in any case.
  struct Watch {
    ~Watch() { watched_number = nothing_watched; }
  } const watch;
  source::begin();
  source::let("key", "$source_key");
  source::line(Line::call,
               fmt::format("watch_value($count2, [&] {{ {}; }});", instantiation_.erasure).c_str());
  reentry = {this, Datum::integer(call.numbers[0])};
  watched_number = call.numbers[1];
  call.style &= ~style::reentrant;
  const Answer answer = call.verb == Verb::clear ? (adjust(call), Answer{}) : remove(call);
  source::line(Line::call, "release_watched();");
  release_watched();
  return answer;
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
