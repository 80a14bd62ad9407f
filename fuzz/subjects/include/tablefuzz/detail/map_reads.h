// The first layer of a map's adapter: it owns the map, and makes the calls that only read it.
#pragma once

#include <optional>
#include <stdexcept>

#include "tablefuzz/detail/abilities.h"

namespace tablefuzz::detail {

constexpr bool styled(const Call& call, Style word) { return (call.style & word) != 0; }

template <class A>
class MapReads : public MapBase {
 public:
  using Map = typename A::Map;
  using Key = typename A::Key;
  using Iterator = typename A::Iterator;

  explicit MapReads(int index)
      : MapBase(index, A::form.hash, A::form.equal, A::shows_equal), map_(first_map(index)) {
    expect_from(observe(), first_setup_, false);
  }
  ~MapReads() override { replace(nullptr); }

  Answer lookup(const Call& call) final {
    const Key key(call.key.as_integer());
    if (call.verb == Verb::get) return get(call, key);
    const KeyView view{call.key.as_integer()};
    const bool transparent = styled(call, style::transparent);
    if (call.verb == Verb::at) return at(call, key);
    if (call.verb == Verb::equal_range) return equal_range(call, key);
    if (call.verb == Verb::count) {
      if constexpr (A::template has_transparent<member::count_transparent>) {
        if (transparent) return counted(member::count_transparent::on(*map_, view));
      }
      if constexpr (A::counts) return counted(member::count::on(*map_, key));
    }
    if constexpr (A::template has_transparent<member::contains_transparent>) {
      if (transparent) return counted(member::contains_transparent::on(*map_, view));
    }
    if constexpr (A::contains) return counted(member::contains::on(*map_, key));
    return find(key);
  }

  Entry step(int cursor, bool restart) final {
    std::optional<Iterator>& at = cursors_[cursor];
    if (restart) {
      at.emplace(map_->begin());
    } else {
      ++*at;
    }
    return *at != map_->end() ? entry(*at) : Entry{};
  }

  std::int64_t size() final {
    if constexpr (can<member::size, Map>) {
      const auto count = static_cast<std::int64_t>(member::size::on(*map_));
      if constexpr (can<member::empty, Map>) {
        if (static_cast<bool>(member::empty::on(*map_)) != (count == 0)) {
          complain("result", "empty", "empty() to agree with size()",
                   count == 0 ? "false at size 0" : "true at a size above 0");
        }
      }
      return count;
    }
    return Table::size();
  }

  std::optional<Shape> shape() final {
    if constexpr (can<member::bucket_count, Map>) return Shape{buckets()};
    return std::nullopt;
  }

  std::optional<std::string> audit() final {
    check_setup();
    return std::nullopt;
  }

  void abandon() final {
    forget_object(map_);
    map_ = nullptr;
  }

 protected:
  static Map* construct(const Setup& setup, [[maybe_unused]] std::size_t buckets) {
    constexpr Form form = A::form;
    const auto make = [&](const auto&... functors) {
      if constexpr (form.buckets) {
        return new Map(buckets, functors...);
      } else {
        return new Map(functors...);
      }
    };
    const auto add_allocator = [&](const auto&... functors) {
      if constexpr (form.allocator) {
        return make(functors..., typename A::Allocator(setup.arena));
      } else {
        return make(functors...);
      }
    };
    if constexpr (form.equal) {
      return add_allocator(typename A::Hash{setup.hash}, typename A::Equal{setup.equal});
    } else if constexpr (form.hash) {
      return add_allocator(typename A::Hash{setup.hash});
    } else {
      return add_allocator();
    }
  }

  // A bucket count has to be named to hand over functors. That of a default-constructed map keeps
  // the table as its users have it, and is one that it surely takes.
  static std::size_t first_buckets() {
    if constexpr (A::form.buckets && std::is_default_constructible_v<Map> &&
                  can<member::bucket_count, Map>) {
      static const std::size_t count = [] {
        const Aside aside;
        Map map = Map();
        return static_cast<std::size_t>(member::bucket_count::on(map));
      }();
      return count;
    }
    return 16;
  }

  void replace(Map* map) {
    for (std::optional<Iterator>& cursor : cursors_) cursor.reset();
    delete std::exchange(map_, map);
  }

  std::size_t buckets() {
    if constexpr (can<member::bucket_count, Map>) return member::bucket_count::on(*map_);
    return 0;
  }

  Setup observe() { return observe(setup_); }
  Setup observe(Setup setup) {
    if constexpr (A::shows_hash) setup.hash = member::hash_function::on(*map_).tuning;
    if constexpr (A::shows_equal) setup.equal = member::key_eq::on(*map_).tuning;
    if constexpr (A::sets_load) setup.max_load = member::max_load_factor::on(*map_);
    if constexpr (A::shows_allocator) setup.arena = member::get_allocator::on(*map_).arena;
    return setup;
  }
  void check_setup() {
    if (!moved_from_) expect_unchanged(observe());
  }

  // The entry that `at` points at. A proxy may copy elements to show them.
  template <class Pointer>
  static Answer read(Pointer& at) {
    [[maybe_unused]] const std::conditional_t<A::plain, NoPart, Aside> aside{};
    Answer answer;
    if constexpr (shows_key<A::is_set, Pointer>) {
      auto&& key = key_part<A::is_set>(at);
      answer.key = Datum::integer(number_of(key));
      if constexpr (A::is_set && std::is_reference_v<KeyPart<true, Pointer>>) answer.address = &key;
    }
    if constexpr (A::is_set) {
      answer.value = Datum::integer(0);
    } else if constexpr (shows_value<Pointer>) {
      auto&& value = value_part(at);
      answer.value = Datum::integer(number_of(value));
      constexpr bool in_table = iterates<Pointer, Map> || std::is_pointer_v<Pointer>;
      if constexpr (in_table && std::is_reference_v<ValuePart<Pointer>>) answer.address = &value;
    }
    return answer;
  }
  template <class Pointer>
  static Entry entry(Pointer& at) {
    const Answer answer = read(at);
    return {answer.key, answer.value};
  }

  template <class Count>
  static Answer counted(Count count) {
    return {static_cast<std::int64_t>(count)};
  }
  template <class Pointer, class View>
  static Answer found(Pointer at, View& map) {
    if (!is_entry(at, map)) return {0};
    Answer answer = read(at);
    answer.matches = 1;
    return answer;
  }
  template <class Result>
  static Answer referenced(Result&& value) {
    return {.value = Datum::integer(number_of(value)),
            .address = std::is_lvalue_reference_v<Result> ? &value : nullptr};
  }

  Answer find(const Key& key) {
    if constexpr (A::finds) {
      return found(member::find::on(*map_, key), *map_);
    } else if constexpr (A::contains) {
      return found(member::contains::on(*map_, key), *map_);
    } else {
      return found(member::count::on(*map_, key), *map_);
    }
  }
  // A lookup of the adapter's own.
  Answer peek(std::int64_t key) {
    const Aside aside;
    return find(Key(key));
  }

  const Map& view() const { return *map_; }

  Map* map_;

 private:
  // Table a is default-constructed where it can be, since that may leave a state of its own.
  Map* first_map([[maybe_unused]] int index) {
    if constexpr (std::is_default_constructible_v<Map>) {
      if ((index == 0 || !stateful) && first_setup_.arena == 0) {
        const DefaultTuning ours(first_setup_.hash);
        return new Map();
      }
    }
    return construct(first_setup_, first_buckets());
  }

  Answer get(const Call& call, const Key& key) {
    if (call.style == 0) return find(key);
    if constexpr (A::template has_transparent<member::find_transparent>) {
      const KeyView other{call.key.as_integer()};
      if (styled(call, style::transparent)) {
        return found(member::find_transparent::on(*map_, other), *map_);
      }
    }
    if constexpr (A::finds_const) {
      if (styled(call, style::constant)) return found(member::find_const::on(view(), key), view());
    }
    return find(key);
  }

  Answer at([[maybe_unused]] const Call& call, const Key& key) {
    if constexpr (!A::is_set && can<member::at, Map, const Key&>) {
      try {
        Answer answer = [&] {
          if constexpr (can<member::at_const, const Map, const Key&>) {
            if (styled(call, style::constant)) return referenced(member::at_const::on(view(), key));
          }
          return referenced(member::at::on(*map_, key));
        }();
        answer.matches = 1;
        return answer;
      } catch (const std::out_of_range&) {
        return {0};
      }
    }
    return find(key);
  }

  Answer equal_range([[maybe_unused]] const Call& call, const Key& key) {
    if constexpr (A::template has_transparent<member::equal_range_transparent>) {
      const KeyView other{call.key.as_integer()};
      if (styled(call, style::transparent)) {
        return spanned(member::equal_range_transparent::on(*map_, other), *map_);
      }
    }
    if constexpr (A::walks_const && can<member::equal_range_const, const Map, const Key&>) {
      if (styled(call, style::constant)) {
        return spanned(member::equal_range_const::on(view(), key), view());
      }
    }
    if constexpr (can<member::equal_range, Map, const Key&>) {
      return spanned(member::equal_range::on(*map_, key), *map_);
    }
    return find(key);
  }

  template <class Range, class View>
  static Answer spanned(Range range, View& map) {
    if (!(range.first != range.second)) return {0};
    const Answer answer = found(range.first, map);
    if (answer.matches == 0 || ++range.first != range.second) {
      complain("result", "range", "equal_range to span no entry or one", "another range");
    }
    return answer;
  }

  std::optional<Iterator> cursors_[2];
};

}  // namespace tablefuzz::detail
