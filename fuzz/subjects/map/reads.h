// The first layer of a map's adapter: it owns the map, and makes the calls that only read it. In
// each layer, A is the map's Abilities.
#pragma once

#include "tablefuzz/subjects/map/abilities.h"
#include "tablefuzz/subjects/map/base.h"

namespace tablefuzz::detail {

constexpr bool styled(const Call& call, Style word) { return (call.style & word) != 0; }

template <class A>
class MapReads : public MapBase {
 public:
  using Map = typename A::Map;
  using Key = typename A::Key;
  using Iterator = typename A::Iterator;
  using KeyNumbers = typename A::KeyNumbers;
  using ValueNumbers = typename A::ValueNumbers;
  template <class Pointer>
  using PartsOf = typename A::template PartsOf<Pointer>;

  static constexpr VerbSupport read_verbs[] = {
      {Verb::get, true, A::finds_const},
      {Verb::at, A::has_at, can<member::at_const, const Map, const Key>},
      {Verb::count, A::counts, can<member::count, const Map, const Key>},
      {Verb::contains, A::contains, can<member::contains, const Map, const Key>},
      {Verb::equal_range, A::has_ranges,
       (A::walks_const && can<member::equal_range_const, const Map, const Key>)},
      {Verb::lower_bound, (A::sorted && A::has_bounds),
       (A::walks_const && can<member::lower_bound_const, const Map, const Key>)},
      {Verb::upper_bound, (A::sorted && A::has_bounds),
       (A::walks_const && can<member::upper_bound_const, const Map, const Key>)},
      {Verb::bucket, A::has_buckets || A::has_load},
      {Verb::size, can<member::size, Map>, can<member::size, const Map>},
      {Verb::step, A::walks}};

  MapReads(const MapInstantiation& instantiation, int index)
      : MapBase(instantiation, index), map_(first_map(index)) {
    mark_reserved_keys();
    constructed_from(observe(), first_state_, false);
  }
  ~MapReads() override { replace(nullptr); }

  Answer lookup(const Call& call) final {
    source::begin();
    const Key key = key_of(call.key);
    if constexpr (A::has_at) {
      if (call.verb == Verb::at) return at(call, key);
    }
    if constexpr (A::counts) {
      if (call.verb == Verb::count)
        return count<member::count, member::count_transparent>(call, key);
    }
    if constexpr (A::contains) {
      if (call.verb == Verb::contains) {
        return count<member::contains, member::contains_transparent>(call, key);
      }
    }
    if constexpr (A::has_ranges) {
      if (call.verb == Verb::equal_range) return equal_range(call, key, nullptr);
    }
    if constexpr (A::has_load || A::has_buckets) {
      if (call.verb == Verb::bucket) return bucket(call, key);
    }
    if constexpr (A::sorted && A::has_bounds) {
      if (call.verb == Verb::lower_bound) {
        return bound<member::lower_bound, member::lower_bound_const,
                     member::lower_bound_transparent>(call, key);
      }
      if (call.verb == Verb::upper_bound) {
        return bound<member::upper_bound, member::upper_bound_const,
                     member::upper_bound_transparent>(call, key);
      }
    }
    // `get`, or a verb that the map has only with another kind of elements.
    return get(call, key);
  }

  Entry step(int cursor, bool restart) final {
    if constexpr (A::walks) {
      source::begin();
      source::line(Line::call, restart ? "auto $cursor = map.begin();" : "++$cursor;");
      source::entry(PartsOf<Iterator>::expressions, "$cursor");
      std::optional<Iterator>& at = cursors_[cursor];
      if (restart) {
        at.emplace(map_->begin());
      } else {
        ++*at;
      }
      return *at != map_->end() ? entry(*at) : Entry{};
    }
    return Table::step(cursor, restart);
  }

  std::size_t max_size() final {
    if constexpr (std::is_integral_v<Returned<member::max_size, Map>>) {
      return static_cast<std::size_t>(member::max_size::on(*map_));
    }
    return Table::max_size();
  }

  std::int64_t size() final {
    if constexpr (can<member::size, Map>) {
      source::begin();
      const std::int64_t entries =
          *counted(member::size::on(const_if_possible<member::size>())).matches;
      if constexpr (can<member::empty, Map>) {
        const auto empty = static_cast<bool>(member::empty::on(const_if_possible<member::empty>()));
        promise::empty_agrees_with_size(empty, entries);
      }
      return entries;
    }
    return Table::size();
  }

  std::int64_t key_class(std::int64_t key) final {
    if constexpr (A::is_class) return KeyNumbers::class_of(key);
    return key;
  }
  std::int64_t value_class(std::int64_t value) final {
    if constexpr (A::is_class) return ValueNumbers::class_of(value);
    return value;
  }
  bool precedes(Datum left, Datum right) final {
    const UncountedCalls uncounted;
    if constexpr (can<member::key_comp, Map>) {
      return comes_first(member::key_comp::on(*map_), key_of(left), key_of(right));
    } else if constexpr (A::sorted) {
      return comes_first(typename Map::key_compare(), key_of(left), key_of(right));
    } else if constexpr (requires(const Key& one, const Key& other) { one < other; }) {
      return key_of(left) < key_of(right);
    } else {
      return Table::precedes(left, right);
    }
  }

  std::optional<Shape> shape() final {
    if constexpr (A::counts_buckets) {
      if (source_recorder != nullptr) record(Line::matches, "$table.bucket_count()");
      return Shape{buckets()};
    }
    return std::nullopt;
  }

  std::optional<std::string> audit() final {
    source::begin();
    check_state();
    return std::nullopt;
  }

  void abandon() final {
    forget_object(map_);
    map_ = nullptr;
  }

 protected:
  static Key key_of(Datum key) { return KeyNumbers::make(key.as_integer()); }

  static Map* construct(const MapState& state, [[maybe_unused]] std::size_t buckets) {
    constexpr Constructor takes = A::constructor;
    const auto make = [&](const auto&... functors) {
      if constexpr (takes.buckets) {
        return new Map(buckets, functors...);
      } else {
        return new Map(functors...);
      }
    };
    const auto add_allocator = [&](const auto&... functors) {
      if constexpr (takes.allocator) {
        return make(functors..., typename A::Allocator(state.arena));
      } else {
        return make(functors...);
      }
    };
    if constexpr (takes.equal) {
      return add_allocator(typename A::Hash{state.hash_salt}, typename A::Equal{state.equal_salt});
    } else if constexpr (takes.hash) {
      return add_allocator(typename A::Hash{state.hash_salt});
    } else if constexpr (takes.compare) {
      return add_allocator(typename A::Less{state.hash_salt});
    } else {
      return add_allocator();
    }
  }

  // The bucket count to pass to a constructor that takes functors. That of a default-constructed
  // map is used if it is known: the map surely accepts it, and starts as it does for its users.
  static std::size_t first_buckets() {
    if constexpr (A::constructor.buckets && std::is_default_constructible_v<Map> &&
                  A::counts_buckets) {
      static const std::size_t count = [] {
        const UncountedCalls uncounted;
        Map map = Map();
        return static_cast<std::size_t>(member::bucket_count::on(map));
      }();
      return count;
    }
    return 16;
  }

  // Calls set_empty_key and set_deleted_key on a new map, if it has them.
  void mark_reserved_keys() {
    if constexpr (A::reserves_keys) {
      const UncountedCalls uncounted;
      const Key empty = key_of(Datum::integer(empty_key));
      source::let("key", "$empty_key");
      member::set_empty_key::on(*map_, empty);
      if constexpr (can<member::set_deleted_key, Map, const Key>) {
        const Key deleted = key_of(Datum::integer(deleted_key));
        source::let("key", "$deleted_key");
        member::set_deleted_key::on(*map_, deleted);
      }
      source::let("key", "$key");
    }
  }

  void replace(Map* map) {
    for (std::optional<Iterator>& cursor : cursors_) cursor.reset();
    delete std::exchange(map_, map);
  }

  std::size_t buckets() {
    if constexpr (A::counts_buckets) return member::bucket_count::on(*map_);
    return 0;
  }

  std::size_t entry_count() {
    const source::Paused paused;
    if constexpr (can<member::size, Map>) return member::size::on(*map_);
    return 0;
  }

  // The map's state as its members show it. The parts that they do not show are taken from `state`.
  MapState observe() { return observe(state_); }
  MapState observe(MapState state) {
    if constexpr (A::shows_hash) state.hash_salt = member::hash_function::on(*map_).salt;
    if constexpr (A::constructor.compare) state.hash_salt = member::key_comp::on(*map_).salt;
    if constexpr (A::shows_equal) state.equal_salt = member::key_eq::on(*map_).salt;
    if constexpr (A::sets_load) state.max_load = member::max_load_factor::on(*map_);
    if constexpr (A::shows_allocator) state.arena = member::get_allocator::on(*map_).arena;
    return state;
  }
  void check_state(const char* table = "map") {
    if (moved_from_) return;
    const MapState now = observe();
    promise::state_is_kept(now, state_, table);
    state_ = now;
  }

  // The entry that `at` points at. A proxy may copy elements to show them.
  template <class Pointer>
  static Answer read(Pointer& at, std::optional<std::int64_t> matches = {}) {
    using EntryParts = PartsOf<Pointer>;
    constexpr bool may_copy = !A::plain && !EntryParts::in_table;
    [[maybe_unused]] const std::conditional_t<may_copy, UncountedCalls, Unknown> uncounted{};
    Answer answer{matches};
    if constexpr (EntryParts::shows_key) {
      answer.key = Datum::integer(EntryParts::Key::template number<KeyNumbers>(at));
    }
    if constexpr (A::is_set) answer.value = Datum::integer(0);
    if constexpr (EntryParts::shows_value) {
      answer.value = Datum::integer(EntryParts::Value::template number<ValueNumbers>(at));
    }
    if constexpr (EntryParts::in_table)
      answer.address = __builtin_addressof(EntryParts::Held::of(at));
    return answer;
  }
  template <class Pointer>
  static Entry entry(Pointer& at) {
    const Answer answer = read(at);
    return {answer.key, answer.value};
  }

  // These three make an answer of a call's result, and record how.
  template <class Count>
  static Answer counted(Count count) {
    source::line(Line::matches, "n");
    return {static_cast<std::int64_t>(count)};
  }
  template <class Pointer, class View>
  static Answer answer_from_find(Pointer at, View& map, const char* name = "it") {
    source::entry(PartsOf<Pointer>::expressions, name);
    if (!is_entry(at, map)) return {0};
    // Entries are read through `*`. Only a const lookup also tries `->`, so that the checker's
    // many lookups stay fast.
    if constexpr (std::is_const_v<View> && can<member::arrow, View, Pointer>) {
      promise::arrow_agrees_with_star(member::arrow::on(map, at));
    }
    return read(at, 1);
  }
  template <class Result>
  static Answer answer_from_reference(Result&& value) {
    source::line(Line::value, "got");
    source::line(Line::address, "&got");
    return {.value = Datum::integer(ValueNumbers::number(value)),
            .address = std::is_lvalue_reference_v<Result> ? __builtin_addressof(value) : nullptr};
  }

  Answer find(const Key& key) {
    if constexpr (A::finds) {
      return answer_from_find(member::find::on(*map_, key), *map_);
    } else if constexpr (A::contains) {
      return answer_from_find(member::contains::on(*map_, key), *map_, "n");
    } else {
      return answer_from_find(member::count::on(*map_, key), *map_, "n");
    }
  }
  // A lookup that the script did not ask for. It cannot fail, and is neither counted nor recorded.
  Answer find_uncounted(Datum key) {
    const UncountedCalls uncounted;
    const source::Paused paused;
    return find(key_of(key));
  }

  const Map& const_map() const {
    source::through_const();
    return *map_;
  }
  static KeyView transparent_key(const Call& call) {
    source::let("view", "$view_begin$key$view_end");
    return {call.key.as_integer()};
  }
  static KeySource heterogeneous_key(const Call& call) {
    source::let("view", "$source_begin$key$source_end");
    return {{call.key.as_integer()}};
  }

  // Passes each entry of the range to the visitor. With no visitor, there must be at most one.
  Answer equal_range([[maybe_unused]] const Call& call, const Key& key, Visitor* visitor) {
    if constexpr (A::walks_const && can<member::equal_range_const, const Map, const Key>) {
      if (styled(call, style::constant)) {
        return answer_from_range(member::equal_range_const::on(const_map(), key), const_map(),
                                 visitor);
      }
    }
    if constexpr (A::template has_transparent<member::equal_range_transparent>) {
      if (styled(call, style::transparent)) {
        const KeyView other = transparent_key(call);
        return answer_from_range(member::equal_range_transparent::on(*map_, other), *map_, visitor);
      }
    }
    return answer_from_range(member::equal_range::on(*map_, key), *map_, visitor);
  }

  Map* map_;

 private:
  // Table a is default-constructed where it can be, since a default constructor may have bugs of
  // its own.
  Map* first_map([[maybe_unused]] int index) {
    source::begin();
    if constexpr (std::is_default_constructible_v<Map>) {
      if (index == 0 && first_state_.arena == 0) {
        const DefaultSalt ours(0);
        source::line(Line::call, "Map $new$by_default;");
        return new Map();
      }
    }
    record_construction(first_state_, first_buckets(), false);
    return construct(first_state_, first_buckets());
  }

  // The map, as const if the member allows it.
  template <class Member, class... Arguments>
  std::conditional_t<can<Member, const Map, Arguments...>, const Map, Map>& const_if_possible() {
    return *map_;
  }

  Answer get([[maybe_unused]] const Call& call, const Key& key) {
    if constexpr (A::finds_const) {
      if (styled(call, style::constant))
        return answer_from_find(member::find_const::on(const_map(), key), const_map());
    }
    if constexpr (A::finds && A::template has_transparent<member::find_transparent>) {
      if (styled(call, style::transparent)) {
        const KeyView other = transparent_key(call);
        return answer_from_find(member::find_transparent::on(*map_, other), *map_);
      }
    }
    return find(key);
  }

  Answer at([[maybe_unused]] const Call& call, const Key& key) {
    Answer answer;
    if constexpr (can<member::at_const, const Map, const Key>) {
      if (styled(call, style::constant))
        answer = answer_from_reference(member::at_const::on(const_map(), key));
    }
    if constexpr (A::template has_heterogeneous<member::at_heterogeneous>) {
      if (answer.value.is_nil() && styled(call, style::heterogeneous)) {
        const KeySource other = heterogeneous_key(call);
        answer = answer_from_reference(member::at_heterogeneous::on(*map_, other));
      }
    }
    if (answer.value.is_nil()) answer = answer_from_reference(member::at::on(*map_, key));
    answer.matches = 1;
    return answer;
  }

  template <class Member, class Transparent>
  Answer count([[maybe_unused]] const Call& call, const Key& key) {
    if constexpr (A::template has_transparent<Transparent>) {
      if (styled(call, style::transparent)) {
        const KeyView other = transparent_key(call);
        return counted(Transparent::on(const_if_possible<Transparent, const KeyView>(), other));
      }
    }
    return counted(Member::on(const_if_possible<Member, const Key>(), key));
  }

  template <class Member, class ConstMember, class Transparent>
  Answer bound([[maybe_unused]] const Call& call, const Key& key) {
    if constexpr (A::walks_const && can<ConstMember, const Map, const Key>) {
      if (styled(call, style::constant))
        return answer_from_find(ConstMember::on(const_map(), key), const_map());
    }
    if constexpr (A::template has_transparent<Transparent>) {
      if (styled(call, style::transparent)) {
        const KeyView other = transparent_key(call);
        return answer_from_find(Transparent::on(*map_, other), *map_);
      }
    }
    return answer_from_find(Member::on(*map_, key), *map_);
  }

  template <class Range, class View>
  static Answer answer_from_range(Range range, View& map, Visitor* visitor) {
    const source::EntryExpressions& expressions = PartsOf<decltype(range.first)>::expressions;
    if (visitor != nullptr) {
      source::loop("for (auto it = range.first; it != range.second; ++it) {", expressions);
    } else {
      source::line(Line::matches, "range.first != range.second");
      source::entry(expressions, "range.first", false);
    }
    Answer answer{0};
    for (; range.first != range.second; ++range.first) {
      const bool within_key = static_cast<bool>(range.first != map.end()) &&
                              (visitor != nullptr || answer.matches == 0);
      if (!promise::range_holds_only_its_key(within_key)) break;
      answer = read(range.first, 1);
      if (visitor != nullptr && visitor->visit(answer.key, answer.value) == Visitor::Action::stop) {
        break;
      }
    }
    return answer;
  }

  Answer bucket([[maybe_unused]] const Call& call, const Key& key) {
    if constexpr (A::has_load && A::counts_buckets) {
      promise::load_factor_is_ratio(member::load_factor::on(*map_), entry_count(), buckets());
    } else if constexpr (A::has_load) {
      promise::load_factor_is_zero_only_if_empty(member::load_factor::on(*map_), entry_count());
    }
    if constexpr (A::has_buckets) {
      if (buckets() == 0) return find(key);
      const std::size_t slot = bucket_of(call, key);
      if (!promise::bucket_exists(slot, buckets())) return {};
      if constexpr (A::walks_buckets && A::sizes_buckets) {
        return search_bucket(slot, key);
      } else if constexpr (A::sizes_buckets) {
        if (member::bucket_size::on(*map_, slot) == 0)
          promise::empty_bucket_has_no_key(find_uncounted(call.key).matches != 0);
      }
    }
    return find(key);
  }

  std::size_t bucket_of([[maybe_unused]] const Call& call, const Key& key) {
    if constexpr (A::template has_heterogeneous<member::bucket_heterogeneous>) {
      if (styled(call, style::heterogeneous)) {
        const KeySource other = heterogeneous_key(call);
        return member::bucket_heterogeneous::on(*map_, other);
      }
    }
    return member::bucket::on(*map_, key);
  }

  Answer search_bucket(std::size_t slot, const Key& key) {
    auto at = member::bucket_begin::on(*map_, slot);
    source::search_bucket(PartsOf<decltype(at)>::expressions, can<member::key_eq, Map>);
    const std::size_t expected = member::bucket_size::on(*map_, slot);
    const std::int64_t wanted = tablefuzz::key_class(KeyNumbers::number(key), modulus());
    Answer answer{0};
    std::size_t met = 0;
    for (; met <= expected && at != member::bucket_end::on(*map_, slot); ++at, ++met) {
      const Answer one = read(at);
      if (answer.matches == 0 && tablefuzz::key_class(one.key.as_integer(), modulus()) == wanted) {
        answer = {1, one.key, one.value};
      }
    }
    promise::bucket_size_counts_entries(expected, met);
    return answer;
  }

  std::optional<Iterator> cursors_[2];
};

}  // namespace tablefuzz::detail
