// The first layer of a map's adapter: it owns the map, and makes the calls that only read it.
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

  MapReads(const MapInstantiation& instantiation, int index)
      : MapBase(instantiation, index), map_(first_map(index)) {
    mark_reserved_keys();
    expect_from(observe(), first_setup_, false);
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
        return bound<member::lower_bound, member::lower_bound_const>(call, key);
      }
      if (call.verb == Verb::upper_bound) {
        return bound<member::upper_bound, member::upper_bound_const>(call, key);
      }
    }
    // Also for a verb that the map has only with other elements.
    return get(call, key);
  }

  Entry step(int cursor, bool restart) final {
    source::begin();
    source::line(Line::call, restart ? "auto $cursor = map.begin();" : "++$cursor;");
    source::entry(PartsOf<Iterator>::reading, "$cursor");
    std::optional<Iterator>& at = cursors_[cursor];
    if (restart) {
      at.emplace(map_->begin());
    } else {
      ++*at;
    }
    return *at != map_->end() ? entry(*at) : Entry{};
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
      const std::int64_t entries = *counted(member::size::on(reader<member::size>())).matches;
      if constexpr (can<member::empty, Map>) {
        if (static_cast<bool>(member::empty::on(reader<member::empty>())) != (entries == 0)) {
          complain(Rule::result, "empty", "empty() to agree with size()",
                   entries == 0 ? "false at size 0" : "true at a size above 0",
                   "map.empty() == (n == 0)");
        }
      }
      return entries;
    }
    return Table::size();
  }

  std::int64_t key_class(std::int64_t key) final {
    if constexpr (A::own) return KeyNumbers::class_of(key);
    return key;
  }
  std::int64_t value_class(std::int64_t value) final {
    if constexpr (A::own) return ValueNumbers::class_of(value);
    return value;
  }
  bool precedes(Datum left, Datum right) final {
    const Aside aside;
    if constexpr (can<member::key_comp, Map>) {
      return member::key_comp::on(*map_)(key_of(left), key_of(right));
    } else if constexpr (A::sorted) {
      return typename Map::key_compare()(key_of(left), key_of(right));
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
    check_setup();
    return std::nullopt;
  }

  void abandon() final {
    forget_object(map_);
    map_ = nullptr;
  }

 protected:
  static Key key_of(Datum key) { return KeyNumbers::make(key.as_integer()); }

  static Map* construct(const Setup& setup, [[maybe_unused]] std::size_t buckets) {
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
        return make(functors..., typename A::Allocator(setup.arena));
      } else {
        return make(functors...);
      }
    };
    if constexpr (takes.equal) {
      return add_allocator(typename A::Hash{setup.hash_salt}, typename A::Equal{setup.equal_salt});
    } else if constexpr (takes.hash) {
      return add_allocator(typename A::Hash{setup.hash_salt});
    } else {
      return add_allocator();
    }
  }

  // A bucket count has to be named to hand over functors. That of a default-constructed map keeps
  // the table as its users have it, and is one that it surely takes.
  static std::size_t first_buckets() {
    if constexpr (A::constructor.buckets && std::is_default_constructible_v<Map> &&
                  A::counts_buckets) {
      static const std::size_t count = [] {
        const Aside aside;
        Map map = Map();
        return static_cast<std::size_t>(member::bucket_count::on(map));
      }();
      return count;
    }
    return 16;
  }

  // For a map that was constructed from no other.
  void mark_reserved_keys() {
    if constexpr (A::reserves_keys) {
      const Aside aside;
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

  Setup observe() { return observe(setup_); }
  Setup observe(Setup setup) {
    if constexpr (A::shows_hash) setup.hash_salt = member::hash_function::on(*map_).salt;
    if constexpr (A::shows_equal) setup.equal_salt = member::key_eq::on(*map_).salt;
    if constexpr (A::sets_load) setup.max_load = member::max_load_factor::on(*map_);
    if constexpr (A::shows_allocator) setup.arena = member::get_allocator::on(*map_).arena;
    return setup;
  }
  void check_setup(const char* table = "map") {
    if (!moved_from_) expect_unchanged(observe(), table);
  }

  // The entry that `at` points at. A proxy may copy elements to show them.
  template <class Pointer>
  static Answer read(Pointer& at) {
    using Shown = PartsOf<Pointer>;
    [[maybe_unused]] const std::conditional_t<A::plain || Shown::in_table, Unknown, Aside> aside{};
    Answer answer;
    if constexpr (Shown::shows_key) {
      answer.key = Datum::integer(Shown::Key::template number<KeyNumbers>(at));
    }
    if constexpr (A::is_set) answer.value = Datum::integer(0);
    if constexpr (Shown::shows_value) {
      answer.value = Datum::integer(Shown::Value::template number<ValueNumbers>(at));
    }
    if constexpr (Shown::in_table) answer.address = __builtin_addressof(Shown::Held::of(at));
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
  static Answer found(Pointer at, View& map, const char* name = "it") {
    source::entry(PartsOf<Pointer>::reading, name);
    if (!is_entry(at, map)) return {0};
    // Entries are read through `*`, so `->` is tried here, off the path of the checker's lookups.
    if constexpr (std::is_const_v<View> && can<member::arrow, View, Pointer>) {
      if (!member::arrow::on(map, at)) {
        complain(Rule::iterator, "arrow", "-> and * to give the same entry", "two addresses",
                 "it.operator->() == &*it");
      }
    }
    Answer answer = read(at);
    answer.matches = 1;
    return answer;
  }
  template <class Result>
  static Answer referenced(Result&& value) {
    source::line(Line::value, "got");
    source::line(Line::address, "&got");
    return {.value = Datum::integer(ValueNumbers::number(value)),
            .address = std::is_lvalue_reference_v<Result> ? __builtin_addressof(value) : nullptr};
  }

  Answer find(const Key& key) {
    if constexpr (A::finds) {
      return found(member::find::on(*map_, key), *map_);
    } else if constexpr (A::contains) {
      return found(member::contains::on(*map_, key), *map_, "n");
    } else {
      return found(member::count::on(*map_, key), *map_, "n");
    }
  }
  // A lookup of the adapter's own.
  Answer peek(Datum key) {
    const Aside aside;
    const source::Paused paused;
    return find(key_of(key));
  }

  const Map& view() const {
    source::through_const();
    return *map_;
  }
  static KeyView view_of(const Call& call) {
    source::let("view", "$as_view$key$end_view");
    return {call.key.as_integer()};
  }

  // With a visitor, shows it the range's entries. Without, the range is to hold at most one.
  Answer equal_range([[maybe_unused]] const Call& call, const Key& key, Visitor* visitor) {
    if constexpr (A::walks_const && can<member::equal_range_const, const Map, const Key>) {
      if (styled(call, style::constant)) {
        return spanned(member::equal_range_const::on(view(), key), view(), visitor);
      }
    }
    if constexpr (A::template has_transparent<member::equal_range_transparent>) {
      if (styled(call, style::transparent)) {
        const KeyView other = view_of(call);
        return spanned(member::equal_range_transparent::on(*map_, other), *map_, visitor);
      }
    }
    return spanned(member::equal_range::on(*map_, key), *map_, visitor);
  }

  Map* map_;

 private:
  // Table a is default-constructed where it can be, since that may leave a state of its own.
  Map* first_map([[maybe_unused]] int index) {
    source::begin();
    if constexpr (std::is_default_constructible_v<Map>) {
      if (index == 0 && first_setup_.arena == 0) {
        const DefaultSalt ours(0);
        source::line(Line::call, "Map $new$by_default;");
        return new Map();
      }
    }
    record_construction(first_setup_, first_buckets(), false);
    return construct(first_setup_, first_buckets());
  }

  // The map, as const if the member allows it.
  template <class Member, class... Arguments>
  std::conditional_t<can<Member, const Map, Arguments...>, const Map, Map>& reader() {
    return *map_;
  }

  Answer get([[maybe_unused]] const Call& call, const Key& key) {
    if constexpr (A::finds_const) {
      if (styled(call, style::constant)) return found(member::find_const::on(view(), key), view());
    }
    if constexpr (A::finds && A::template has_transparent<member::find_transparent>) {
      if (styled(call, style::transparent)) {
        const KeyView other = view_of(call);
        return found(member::find_transparent::on(*map_, other), *map_);
      }
    }
    return find(key);
  }

  Answer at([[maybe_unused]] const Call& call, const Key& key) {
    Answer answer;
    if constexpr (can<member::at_const, const Map, const Key>) {
      if (styled(call, style::constant)) answer = referenced(member::at_const::on(view(), key));
    }
    if (answer.value.is_nil()) answer = referenced(member::at::on(*map_, key));
    answer.matches = 1;
    return answer;
  }

  template <class Member, class Transparent>
  Answer count([[maybe_unused]] const Call& call, const Key& key) {
    if constexpr (A::template has_transparent<Transparent>) {
      if (styled(call, style::transparent)) {
        const KeyView other = view_of(call);
        return counted(Transparent::on(reader<Transparent, const KeyView>(), other));
      }
    }
    return counted(Member::on(reader<Member, const Key>(), key));
  }

  template <class Member, class ConstMember>
  Answer bound([[maybe_unused]] const Call& call, const Key& key) {
    if constexpr (A::walks_const && can<ConstMember, const Map, const Key>) {
      if (styled(call, style::constant)) return found(ConstMember::on(view(), key), view());
    }
    return found(Member::on(*map_, key), *map_);
  }

  template <class Range, class View>
  static Answer spanned(Range range, View& map, Visitor* visitor) {
    const source::Reading& reading = PartsOf<decltype(range.first)>::reading;
    if (visitor != nullptr) {
      source::loop("for (auto it = range.first; it != range.second; ++it) {", reading);
    } else {
      source::line(Line::matches, "range.first != range.second");
      source::entry(reading, "range.first", false);
    }
    Answer answer{0};
    for (; range.first != range.second; ++range.first) {
      if (!(range.first != map.end()) || (visitor == nullptr && answer.matches == 1)) {
        complain(Rule::result, "range", "equal_range to span the key's entries", "a longer range",
                 "[&] { auto from = range.first; auto left = map.count(key); while (left != 0) "
                 "--left, ++from; return !(from != range.second); }()");
        break;
      }
      answer = read(range.first);
      answer.matches = 1;
      if (visitor != nullptr && visitor->visit(answer.key, answer.value) == Visitor::Action::stop) {
        break;
      }
    }
    return answer;
  }

  Answer bucket([[maybe_unused]] const Call& call, const Key& key) {
    if constexpr (A::has_load) {
      expect_load(member::load_factor::on(*map_), entry_count(), buckets());
    }
    if constexpr (A::has_buckets) {
      if (buckets() == 0) return find(key);
      const std::size_t slot = member::bucket::on(*map_, key);
      if (slot >= buckets()) {
        complain(Rule::result, "no such bucket", "bucket(key) to be below bucket_count()",
                 "one past it", "slot < map.bucket_count()");
        return {};
      }
      if constexpr (A::walks_buckets && A::sizes_buckets) {
        return search_bucket(slot, key);
      } else if constexpr (A::sizes_buckets) {
        if (member::bucket_size::on(*map_, slot) == 0 && peek(call.key).matches != 0) {
          complain(Rule::result, "bucket size", "the bucket of a present key to have an entry",
                   "none", "map.bucket_size(slot) != 0");
        }
      }
    }
    return find(key);
  }

  Answer search_bucket(std::size_t slot, const Key& key) {
    auto at = member::bucket_begin::on(*map_, slot);
    source::search_bucket(PartsOf<decltype(at)>::reading, can<member::key_eq, Map>);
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
    if (met != expected) {
      complain(Rule::result, "bucket size", "bucket_size(n) to count from begin(n) to end(n)",
               met < expected ? "more" : "fewer",
               "[&] { auto left = map.bucket_size(slot); for (auto in = map.begin(slot); in != "
               "map.end(slot); ++in) --left; return left == 0; }()");
    }
    return answer;
  }

  std::optional<Iterator> cursors_[2];
};

}  // namespace tablefuzz::detail
