// The last layer of a map's adapter: calls on a whole table, or on two. MapTable is the Table that
// the checker is given.
#pragma once

#include "tablefuzz/subjects/map/counts.h"
#include "tablefuzz/subjects/map/stores.h"

namespace tablefuzz::detail {

template <class A>
class MapTable final : public MapStores<A> {
 public:
  using Map = typename A::Map;
  using Items = typename A::Items;
  using Allocator = typename A::Allocator;
  using MapStores<A>::MapStores;

  static constexpr bool rehashes = can<member::rehash, Map, std::size_t>;
  static constexpr bool reserves = can<member::reserve, Map, std::size_t>;
  static constexpr bool presizes = A::constructor.buckets && A::counts_buckets && rehashes;
  // With bucket_count(), or with a hasher after it, a constructor's number is a standard bucket
  // count. Any other is given only the powers of two that every table takes.
  static constexpr bool takes_any_buckets =
      A::counts_buckets || (A::constructor.buckets && A::constructor.hash);
  template <class Count>
  using IsMadeFrom = std::is_constructible<Map, Count>;
  // In a map that cannot be given more room, the number may be a load factor, or its max_size().
  static constexpr bool makes_buckets =
      !std::is_aggregate_v<Map> && can<member::buckets_new, Map, std::size_t> &&
      (rehashes || reserves ||
       (largest_count<IsMadeFrom>() != 0 && (A::counts_buckets || !can<member::max_size, Map>)));
  static constexpr bool makes_lists = !A::reserves_keys && !std::is_aggregate_v<Map> &&
                                      A::template has_copying<member::list_new, Items>;
  // `map = items` may also compile by making a new map of the list, with default functors. An
  // argument that has to be converted to the list first cannot take that way.
  static constexpr bool assigns_lists = requires {
    requires A::template has_copying<member::list_assign, Items>;
    requires std::is_assignable_v<Map&, ConvertsTo<Items>>;
    requires !std::is_assignable_v<Map&, ConvertsTo<Unknown>>;
  };
  static constexpr bool maintains = can<member::maintain, Map, TablefuzzCount>;
  // The user's tablefuzz_save and tablefuzz_load are written for elements that are plain bytes.
  static constexpr bool reloads = requires {
    requires A::elements == Elements::plain;
    requires can<member::save, Map, TablefuzzBytes> && can<member::load, Map, TablefuzzBytes>;
  };
  static constexpr bool copies = A::template has_copying<member::copy, Map>;
  static constexpr bool transfers =
      A::extracts && requires(Returned<member::insert_node, Map, typename A::Node> result) {
    result.inserted;
    result.node.empty();
  };
  static constexpr bool inserts_ranged = A::template has_copying<member::insert_ranged, Map>;
  static constexpr bool inserts_ranges = A::template has_copying<member::insert_range, Map>;
  static constexpr bool swaps = can<member::swap, Map, Map> || A::swaps_freely;
  static constexpr bool makes_ranges_fully =
      A::supplied.hash && !A::reserves_keys &&
      A::template has_copying<member::range_new_functors, Map, std::size_t, typename A::Hash,
                              typename A::Equal, Allocator>;
  static constexpr bool makes_ranges =
      makes_ranges_fully || (!A::reserves_keys && A::template has_copying<member::range_new, Map>);

  static constexpr VerbSupport table_verbs[] = {
      {Verb::clear, can<member::clear, Map>},
      {Verb::reserve, reserves},
      {Verb::rehash, rehashes},
      {Verb::max_load, A::sets_load},
      {Verb::presize, presizes},
      {Verb::buckets_new, makes_buckets},
      {Verb::list_new, makes_lists},
      {Verb::list_assign, assigns_lists},
      {Verb::maintain, maintains || can<member::shrink_to_fit, Map>},
      {Verb::reload, reloads},
      {Verb::self_assign, copies},
      {Verb::self_swap, can<member::swap, Map, Map>},
      {Verb::copy, copies},
      {Verb::copy_new, A::template has_copying<member::copy_new, Map>},
      {Verb::move, can<member::move, Map, Map>},
      {Verb::move_new, can<member::move_new, Map, Map>},
      {Verb::swap, swaps},
      {Verb::merge, can<member::merge, Map, Map>},
      {Verb::transfer, transfers},
      {Verb::insert_range, inserts_ranges || inserts_ranged},
      {Verb::range_new, makes_ranges},
      {Verb::equal, (A::compares && can<member::equal, Map, Map>)}};

  template <class Count>
  struct TakesCount {
    static constexpr bool value =
        (!reserves || requires(Map & map, Count count) { map.reserve(count); }) &&
        (!rehashes || requires(Map & map, Count count) { map.rehash(count); }) &&
        (!makes_buckets || std::is_constructible_v<Map, Count>);
  };

  void adjust(const Call& call) override {
    if (styled(call, style::reentrant)) return void(this->call_with_reentry(call));
    source::begin();
    const auto amount = static_cast<std::size_t>(call.numbers[0]);
    call_adjusting_member(call, amount);
    this->check_state();
    if (call.verb == Verb::reserve ? reserves : call.verb == Verb::rehash && rehashes)
      check_room(call.verb, amount);
  }

  bool combine(const Call& call, Table& table) override {
    source::begin();
    auto& other = static_cast<MapTable&>(table);
    this->check_state();
    other.check_state("other");
    if (call.verb == Verb::copy) return copy(other);
    if (call.verb == Verb::copy_new) return copy_new(call, other);
    if (call.verb == Verb::move) return move(other);
    if (call.verb == Verb::move_new) return move_new(call, other);
    if (call.verb == Verb::swap) return swap(call, other);
    if (call.verb == Verb::merge) return merge(call, other);
    if (call.verb == Verb::transfer) return transfer(call, other);
    if (call.verb == Verb::range_new) return range_new(call, other);
    if (call.verb == Verb::insert_range) return insert_range(call, other);
    this->throw_unsupported(call);
  }

  std::optional<bool> equal([[maybe_unused]] Table& table) override {
    if constexpr (A::compares && can<member::equal, Map, Map>) {
      source::begin();
      auto& other = static_cast<MapTable&>(table);
      // Undefined for equalities that differ, and before C++20 for hashers too.
      if (state_.hash_salt != other.state_.hash_salt ||
          state_.equal_salt != other.state_.equal_salt)
        return {};
      const bool same = member::equal::on(*map_, *other.map_);
      source::line(Line::matches, "same");
      if constexpr (can<member::unequal, Map, Map>) {
        promise::inequality_is_opposite(same, member::unequal::on(*map_, *other.map_));
      }
      return same;
    }
    return std::nullopt;
  }

  bool call_own(const Call& call, std::vector<Entry>& contents) override {
    const bool right = call_own_hook(this->instantiation_.hooks, map_, call, contents);
    // The operation may have set the load factor, or swapped in another table.
    state_ = this->observe();
    return right;
  }
  const char* own_audit() override { return call_own_audit(this->instantiation_.hooks, map_); }

  void* object(std::string_view signature) override {
    return A::is_class && signature == signature_with<Map>() ? map_ : nullptr;
  }

 private:
  using MapStores<A>::first_state_;
  using MapStores<A>::map_;
  using MapStores<A>::moved_from_;
  using MapStores<A>::state_;

  void call_adjusting_member(const Call& call, std::size_t amount) {
    if (call.verb == Verb::clear) return clear();
    if (call.verb == Verb::rehash) return rehash(amount);
    if (call.verb == Verb::presize) return renew(state_, &call);
    if (call.verb == Verb::buckets_new) return buckets_new(amount);
    if (call.verb == Verb::list_new) return list_new(call);
    if (call.verb == Verb::list_assign) return list_assign(call);
    if (call.verb == Verb::maintain) return maintain(amount);
    if (call.verb == Verb::reload) return reload();
    if (call.verb == Verb::reserve) {
      if constexpr (reserves) member::reserve::on(*map_, amount);
    } else if (call.verb == Verb::max_load) {
      if constexpr (A::sets_load) {
        // The factor is only a hint.
        member::set_max_load_factor::on(*map_, static_cast<float>(amount));
        state_.max_load = this->observe().max_load;
      }
    } else if (call.verb == Verb::self_assign) {
      source::let("other", "map");
      if constexpr (copies) member::copy::on(*map_, *map_);
    } else if (call.verb == Verb::self_swap) {
      source::let("other", "map");
      if constexpr (can<member::swap, Map, Map>) member::swap::on(*map_, *map_);
    } else {
      this->throw_unsupported(call);
    }
  }

  // Replaces the table with an empty one, which has the buckets that `presize` asks for, if given.
  void renew(MapState state, const Call* presize = nullptr) {
    const bool sized = presizes && presize != nullptr;
    const std::size_t buckets =
        sized ? static_cast<std::size_t>(presize->numbers[1]) : this->first_buckets();
    this->record_construction(state, buckets, sized);
    this->replace(this->construct(state, buckets));
    this->mark_reserved_keys();
    state_ = this->observe(state);
    moved_from_ = false;
  }

  void clear() {
    if constexpr (can<member::clear, Map>) {
      if (!moved_from_ || !this->could_lose_equality_unseen()) {
        member::clear::on(*map_);
        if (std::exchange(moved_from_, false)) state_ = this->observe();
        return;
      }
    }
    renew(moved_from_ ? first_state_ : state_);
  }

  void rehash([[maybe_unused]] std::size_t count) {
    if constexpr (rehashes) {
      member::rehash::on(*map_, count);
      if (A::counts_buckets) promise::rehash_gives_buckets(count, this->buckets());
    }
  }

  // After reserve or rehash, the buckets must suffice at the table's own max_load_factor().
  void check_room([[maybe_unused]] Verb verb, [[maybe_unused]] std::size_t count) {
    if constexpr (A::counts_buckets &&
                  std::is_floating_point_v<
                      std::remove_cvref_t<Returned<member::max_load_factor, Map>>>) {
      const double room = static_cast<double>(this->buckets()) * member::max_load_factor::on(*map_);
      if (verb == Verb::reserve) return promise::reserve_gives_room(count, room);
      promise::rehash_leaves_room(count, this->entry_count(), room);
    }
  }

  void maintain([[maybe_unused]] std::size_t amount) {
    if constexpr (maintains) {
      TablefuzzCount count{amount};
      member::maintain::on(*map_, count);
    } else if constexpr (can<member::shrink_to_fit, Map>) {
      member::shrink_to_fit::on(*map_);
    }
  }

  // The saved bytes may fix each entry's slot, so the new table gets the same salt, even if
  // tablefuzz_load constructs a new hasher.
  void reload() {
    if constexpr (reloads) {
      TablefuzzBytes bytes;
      source::declare("bytes", "std::string()");
      member::save::on(*map_, bytes);
      renew(state_);
      const DefaultSalt same(state_.hash_salt);
      member::load::on(*map_, bytes);
      state_ = this->observe();
    }
  }

  // Calls a constructor that takes no functors. Those that it makes get table a's salt.
  template <class Member, class Argument>
  void construct_by(Argument& argument) {
    {
      const DefaultSalt ours(0);
      source::let("Map", "Map");  // makes call_source.cpp record the change of salt
      this->replace(Member::on(*map_, argument));
    }
    moved_from_ = false;
    this->constructed_from(this->observe({}), {}, false);
  }

  void buckets_new([[maybe_unused]] std::size_t count) {
    if constexpr (makes_buckets) {
      if (!takes_any_buckets) count = this->usual_capacity(count);
      construct_by<member::buckets_new>(count);
      this->mark_reserved_keys();
    } else {
      renew(state_);
    }
  }

  void list_new(const Call& call) {
    if constexpr (makes_lists) {
      this->with_items(
          call, [this](auto& items) { this->template construct_by<member::list_new>(items); });
    } else {
      renew_with_list(call);
    }
  }

  void list_assign(const Call& call) {
    if constexpr (assigns_lists) {
      this->with_items(call, [this](auto& items) { member::list_assign::on(*map_, items); });
    } else {
      renew_with_list(call);
    }
  }

  // For a kind of elements with which the map takes no list.
  void renew_with_list(const Call& call) {
    const UncountedCalls uncounted;
    renew(state_);
    this->insert_list(call);
  }

  // An assignment may take the source's functors or keep the table's own, even if it throws.
  template <class Member>
  void assign(MapTable& other) {
    const MapState own = state_;
#ifdef __cpp_exceptions
    try {
      Member::on(*map_, *other.map_);
    } catch (...) {
      if (!moved_from_) state_ = this->observe();
      throw;
    }
#else
    Member::on(*map_, *other.map_);
#endif
    const MapState now = this->observe(other.state_);
    this->assigned_from(now, moved_from_ ? now : own, other.state_, "map");
    moved_from_ = false;
  }

  bool copy([[maybe_unused]] MapTable& other) {
    if constexpr (copies) assign<member::copy>(other);
    return copies;
  }

  bool move([[maybe_unused]] MapTable& other) {
    if constexpr (can<member::move, Map, Map>) {
      assign<member::move>(other);
      other.moved_from_ = true;
    }
    return can<member::move, Map, Map>;
  }

  void adopt(Map* made, const MapState& source, bool takes_load) {
    this->replace(made);
    moved_from_ = false;
    this->constructed_from(this->observe(source), source, takes_load);
  }

  // `Extended` is the constructor that also takes an allocator, which the new table must then use.
  template <class Plain, class Extended>
  void construct_from([[maybe_unused]] const Call& call, MapTable& other) {
    if constexpr (A::shows_allocator && can<Extended, Map, Map, const Allocator>) {
      if (styled(call, style::allocator)) {
        const Allocator allocator(first_state_.arena);
        this->let_functors(first_state_, 0);
        adopt(Extended::on(*map_, *other.map_, allocator), other.state_, true);
        promise::constructor_takes_allocator(state_.arena, allocator.arena);
        return;
      }
    }
    adopt(Plain::on(*map_, *other.map_), other.state_, true);
  }

  bool copy_new([[maybe_unused]] const Call& call, [[maybe_unused]] MapTable& other) {
    if constexpr (A::template has_copying<member::copy_new, Map>) {
      construct_from<member::copy_new, member::copy_new_allocator>(call, other);
      return true;
    }
    return false;
  }

  bool move_new([[maybe_unused]] const Call& call, [[maybe_unused]] MapTable& other) {
    if constexpr (can<member::move_new, Map, Map>) {
      construct_from<member::move_new, member::move_new_allocator>(call, other);
      other.moved_from_ = true;
    }
    return can<member::move_new, Map, Map>;
  }

  // Calls `Styled` if the call has that style word, and otherwise `Plain`. If the map has only one,
  // it calls that.
  template <class Plain, bool has_plain, class Styled, bool has_styled>
  void call_either([[maybe_unused]] const Call& call, [[maybe_unused]] Style word,
                   [[maybe_unused]] MapTable& other) {
    if constexpr (has_styled) {
      if (!has_plain || styled(call, word)) return void(Styled::on(*map_, *other.map_));
    }
    if constexpr (has_plain) Plain::on(*map_, *other.map_);
  }

  bool swap([[maybe_unused]] const Call& call, [[maybe_unused]] MapTable& other) {
    if constexpr (swaps) {
      const bool propagates = A::plain;
      if (!propagates && state_.arena != other.state_.arena) return false;
      const MapState own = state_;
      const MapState theirs = other.state_;
      call_either<member::swap, can<member::swap, Map, Map>, member::swap_free, A::swaps_freely>(
          call, style::free, other);
      this->assigned_from(this->observe(theirs), own, theirs, "map");
      other.assigned_from(other.observe(own), theirs, own, "other");
    }
    return swaps;
  }

  bool merge([[maybe_unused]] const Call& call, [[maybe_unused]] MapTable& other) {
    if constexpr (can<member::merge, Map, Map>) {
      if (state_.arena != other.state_.arena) return false;
      if constexpr (can<member::merge_moved, Map, Map>) {
        if (styled(call, style::moved)) {
          member::merge_moved::on(*map_, *other.map_);
          return true;
        }
      }
      member::merge::on(*map_, *other.map_);
    }
    return can<member::merge, Map, Map>;
  }

  bool transfer([[maybe_unused]] const Call& call, [[maybe_unused]] MapTable& other) {
    if constexpr (transfers) {
      if (state_.arena != other.state_.arena) return false;
      const typename A::Key key = this->key_of(call.key);
      source::let("map", "$other");
      auto node = member::extract::on(*other.map_, key);
      source::let("map", "$table");
      const Answer extracted = this->answer_from_node(node);
      source::declare("taken", A::is_set ? "node.value()" : "node.key()");
      const bool fits = extracted.matches == 1 && this->find_uncounted(extracted.key).matches == 0;
      // A node that will be refused goes in without a hint, since libraries differ on whether the
      // hinted call leaves it with the caller.
      if constexpr (A::template has_hinted<member::insert_node_hinted, typename A::Node>) {
        if (fits && styled(call, style::hinted)) {
          auto position = this->hint(call);
          auto at = member::insert_node_hinted::on(*map_, position, node);
          expect_position(at, extracted, "result == map.find(taken)");
          return true;
        }
      }
      auto result = member::insert_node::on(*map_, node);
      if (promise::node_is_inserted_if_key_is_new(result.inserted, fits) &&
          extracted.matches == 1) {
        expect_position(result.position, extracted, "result.position == map.find(taken)");
      }
      if (extracted.matches == 1 && !fits) promise::refused_node_is_returned(!result.node.empty());
      if (!result.node.empty()) {
        source::line(Line::call, "other.insert(std::move(result.node));");
        const source::Paused paused;
        member::insert_node::on(*other.map_, result.node);
      }
    }
    return transfers;
  }

  template <class Position>
  void expect_position(Position& at, const Answer& node, const char* condition) {
    promise::node_position_is_its_entry(
        is_entry(at, *map_) && this->read(at).key == this->find_uncounted(node.key).key, condition);
  }

  bool insert_range(const Call& call, MapTable& other) {
    call_either<member::insert_range, inserts_ranges, member::insert_ranged, inserts_ranged>(
        call, style::ranged, other);
    return inserts_ranges || inserts_ranged;
  }

  bool range_new([[maybe_unused]] const Call& call, [[maybe_unused]] MapTable& other) {
#ifdef __cpp_lib_containers_ranges
    if constexpr (makes_ranges && A::template has_copying<member::range_new_tagged, Map>) {
      if (styled(call, style::ranged)) {
        construct_by<member::range_new_tagged>(*other.map_);
        return true;
      }
    }
#endif
    if constexpr (makes_ranges_fully) {
      const std::size_t buckets = this->first_buckets();
      typename A::Hash hash{first_state_.hash_salt};
      typename A::Equal equal{first_state_.equal_salt};
      Allocator allocator(first_state_.arena);
      this->let_functors(first_state_, buckets);
      adopt(member::range_new_functors::on(*map_, *other.map_, buckets, hash, equal, allocator),
            first_state_, false);
    } else if constexpr (makes_ranges) {
      construct_by<member::range_new>(*other.map_);
    }
    return makes_ranges;
  }
};

}  // namespace tablefuzz::detail
