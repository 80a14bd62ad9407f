// The last layer of a map's adapter: calls on a whole table, or on two.
#pragma once

#include "tablefuzz/subjects/map/stores.h"

namespace tablefuzz::detail {

template <class A>
class MapTable final : public MapStores<A> {
 public:
  using Map = typename A::Map;
  using Allocator = typename A::Allocator;
  using MapStores<A>::MapStores;

  void adjust(const Call& call) override {
    source::begin();
    adjust_unchecked(call, static_cast<std::size_t>(call.numbers[0]));
    this->check_setup();
  }

  bool combine(const Call& call, Table& table) override {
    source::begin();
    auto& other = static_cast<MapTable&>(table);
    this->check_setup();
    other.check_setup("other");
    if (call.verb == Verb::copy) return copy(other);
    if (call.verb == Verb::copy_new) return copy_new(call, other);
    if (call.verb == Verb::move) return move(other);
    if (call.verb == Verb::move_new) return move_new(call, other);
    if (call.verb == Verb::swap) return swap(other);
    if (call.verb == Verb::merge) return merge(call, other);
    if (call.verb == Verb::transfer) return transfer(call, other);
    if (call.verb == Verb::range_new) return range_new(other);
    if (call.verb == Verb::insert_range) return insert_range(other);
    this->unserved(call);
  }

  std::optional<bool> equal([[maybe_unused]] Table& table) override {
    if constexpr (A::compares && can<member::equal, Map, Map>) {
      source::begin();
      auto& other = static_cast<MapTable&>(table);
      // Undefined for equalities that differ, and before C++20 for hashers too.
      if (setup_.hash_salt != other.setup_.hash_salt ||
          setup_.equal_salt != other.setup_.equal_salt)
        return {};
      const bool same = member::equal::on(*map_, *other.map_);
      source::line(Line::matches, "same");
      if constexpr (can<member::unequal, Map, Map>) {
        if (member::unequal::on(*map_, *other.map_) == same) {
          complain(Rule::result, "inequality", "!= to be the opposite of ==", "the same answer",
                   "(map != other) != same");
        }
      }
      return same;
    }
    return std::nullopt;
  }

 private:
  using MapStores<A>::first_setup_;
  using MapStores<A>::map_;
  using MapStores<A>::moved_from_;
  using MapStores<A>::setup_;

  void adjust_unchecked(const Call& call, std::size_t amount) {
    if (call.verb == Verb::clear) return clear();
    if (call.verb == Verb::rehash) return rehash(amount);
    if (call.verb == Verb::presize) return renew(setup_, &call);
    if (call.verb == Verb::buckets_new) return buckets_new(amount);
    if (call.verb == Verb::list_new) return list_new(call);
    if (call.verb == Verb::list_assign) return list_assign(call);
    if (call.verb == Verb::maintain) return maintain(amount);
    if (call.verb == Verb::reload) return reload();
    if (call.verb == Verb::reserve) {
      if constexpr (can<member::reserve, Map, std::size_t>) member::reserve::on(*map_, amount);
    } else if (call.verb == Verb::max_load) {
      if constexpr (A::sets_load) {
        // The factor is only a hint.
        member::set_max_load_factor::on(*map_, static_cast<float>(amount));
        setup_.max_load = this->observe().max_load;
      }
    } else if (call.verb == Verb::self_assign) {
      source::let("other", "map");
      if constexpr (A::copies) member::copy::on(*map_, *map_);
    } else if (call.verb == Verb::self_swap) {
      source::let("other", "map");
      if constexpr (can<member::swap, Map, Map>) member::swap::on(*map_, *map_);
    } else {
      this->unserved(call);
    }
  }

  // Replaces the table with an empty one, which has the buckets that `presize` asks for, if given.
  void renew(Setup setup, const Call* presize = nullptr) {
    const bool sized = A::presizes && presize != nullptr;
    const std::size_t buckets =
        sized ? static_cast<std::size_t>(presize->numbers[1]) : this->first_buckets();
    this->record_construction(setup, buckets, sized);
    this->replace(this->construct(setup, buckets));
    this->mark_reserved_keys();
    setup_ = this->observe(setup);
    moved_from_ = false;
  }

  void clear() {
    if constexpr (can<member::clear, Map>) {
      if (!moved_from_ || !this->could_lose_track()) {
        member::clear::on(*map_);
        if (std::exchange(moved_from_, false)) setup_ = this->observe();
        return;
      }
    }
    renew(moved_from_ ? first_setup_ : setup_);
  }

  void rehash([[maybe_unused]] std::size_t count) {
    if constexpr (A::rehashes) {
      member::rehash::on(*map_, count);
      if (A::counts_buckets && this->buckets() < count) {
        complain(Rule::result, "too few buckets", "at least N buckets after rehash(N)", "fewer",
                 "map.bucket_count() >= count");
      }
    }
  }

  void maintain([[maybe_unused]] std::size_t amount) {
    if constexpr (A::maintains) {
      TablefuzzCount count{amount};
      member::maintain::on(*map_, count);
    } else if constexpr (can<member::shrink_to_fit, Map>) {
      member::shrink_to_fit::on(*map_);
    }
  }

  // The bytes may hold slots as they were, so the new table gets the same hash, however it is made.
  void reload() {
    if constexpr (A::reloads) {
      TablefuzzBytes bytes;
      source::declare("bytes", "std::string()");
      member::save::on(*map_, bytes);
      renew(setup_);
      const DefaultSalt same(setup_.hash_salt);
      member::load::on(*map_, bytes);
      setup_ = this->observe();
    }
  }

  // For a constructor that takes no functors. The table gets those of table a.
  template <class Member, class Argument>
  void construct_by(Argument& argument) {
    {
      const DefaultSalt ours(0);
      source::let("Map", "$salted");
      this->replace(Member::on(*map_, argument));
    }
    moved_from_ = false;
    this->expect_from(this->observe({}), {}, false);
  }

  void buckets_new([[maybe_unused]] std::size_t count) {
    if constexpr (A::makes_buckets) {
      if (!A::takes_any_buckets) count = this->usual_capacity(count);
      construct_by<member::buckets_new>(count);
      this->mark_reserved_keys();
    } else {
      renew(setup_);
    }
  }

  void list_new(const Call& call) {
    if constexpr (A::makes_lists) {
      this->with_items(
          call, [this](auto& items) { this->template construct_by<member::list_new>(items); });
    } else {
      renew_with_list(call);
    }
  }

  void list_assign(const Call& call) {
    if constexpr (A::assigns_lists) {
      this->with_items(call, [this](auto& items) { member::list_assign::on(*map_, items); });
    } else {
      renew_with_list(call);
    }
  }

  // For a kind of elements with which the map takes no list.
  void renew_with_list(const Call& call) {
    const Aside aside;
    renew(setup_);
    this->insert_list(call);
  }

  // An assignment may take the source's functors or keep the table's own, even if it throws.
  template <class Member>
  void assign(MapTable& other) {
    const Setup own = setup_;
    try {
      Member::on(*map_, *other.map_);
    } catch (...) {
      if (!moved_from_) setup_ = this->observe();
      throw;
    }
    const Setup now = this->observe(other.setup_);
    this->expect_either(now, moved_from_ ? now : own, other.setup_, "map");
    moved_from_ = false;
  }

  bool copy([[maybe_unused]] MapTable& other) {
    if constexpr (A::copies) assign<member::copy>(other);
    return A::copies;
  }

  bool move([[maybe_unused]] MapTable& other) {
    if constexpr (can<member::move, Map, Map>) {
      assign<member::move>(other);
      other.moved_from_ = true;
    }
    return can<member::move, Map, Map>;
  }

  void adopt(Map* made, const Setup& source, bool copied) {
    this->replace(made);
    moved_from_ = false;
    this->expect_from(this->observe(source), source, copied);
  }

  // `Extended` is the constructor that also takes an allocator, which the new table must then use.
  template <class Plain, class Extended>
  void construct_from([[maybe_unused]] const Call& call, MapTable& other, bool copied) {
    if constexpr (A::shows_allocator && can<Extended, Map, Map, const Allocator>) {
      if (styled(call, style::allocator)) {
        const Allocator allocator(first_setup_.arena);
        this->let_functors(first_setup_, 0);
        adopt(Extended::on(*map_, *other.map_, allocator), other.setup_, copied);
        if (setup_.arena != allocator.arena) {
          complain(Rule::settings, "allocator", "the allocator that the table was given", "another",
                   "map.get_allocator() == allocator");
        }
        return;
      }
    }
    adopt(Plain::on(*map_, *other.map_), other.setup_, copied);
  }

  bool copy_new([[maybe_unused]] const Call& call, [[maybe_unused]] MapTable& other) {
    if constexpr (A::template has_copying<member::copy_new, Map>) {
      construct_from<member::copy_new, member::copy_new_allocator>(call, other, true);
      return true;
    }
    return false;
  }

  bool move_new([[maybe_unused]] const Call& call, [[maybe_unused]] MapTable& other) {
    if constexpr (can<member::move_new, Map, Map>) {
      construct_from<member::move_new, member::move_new_allocator>(call, other, false);
      other.moved_from_ = true;
    }
    return can<member::move_new, Map, Map>;
  }

  bool swap([[maybe_unused]] MapTable& other) {
    if constexpr (can<member::swap, Map, Map>) {
      const bool propagates = A::plain;
      if (!propagates && setup_.arena != other.setup_.arena) return false;
      const Setup own = setup_;
      const Setup theirs = other.setup_;
      member::swap::on(*map_, *other.map_);
      this->expect_either(this->observe(theirs), own, theirs, "map");
      other.expect_either(other.observe(own), theirs, own, "other");
    }
    return can<member::swap, Map, Map>;
  }

  bool merge([[maybe_unused]] const Call& call, [[maybe_unused]] MapTable& other) {
    if constexpr (can<member::merge, Map, Map>) {
      if (setup_.arena != other.setup_.arena) return false;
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
    if constexpr (A::transfers) {
      if (setup_.arena != other.setup_.arena) return false;
      const typename A::Key key = this->key_of(call.key);
      source::let("map", "$other");
      auto node = member::extract::on(*other.map_, key);
      source::let("map", "$table");
      const Answer taken = this->held(node);
      source::declare("taken", A::is_set ? "node.value()" : "node.key()");
      const bool fits = taken.matches == 1 && this->peek(taken.key).matches == 0;
      // A node that will be refused goes in without a hint, since libraries differ on whether the
      // hinted call leaves it with the caller.
      if constexpr (A::template has_hinted<member::insert_node_hinted, typename A::Node>) {
        if (fits && styled(call, style::hinted)) {
          auto position = this->hint(call);
          auto at = member::insert_node_hinted::on(*map_, position, node);
          expect_position(at, taken, "result == map.find(taken)");
          return true;
        }
      }
      auto result = member::insert_node::on(*map_, node);
      if (result.inserted != fits) {
        complain(Rule::result, "node inserted", fits ? "inserted" : "not inserted", "the opposite",
                 fits ? "result.inserted" : "!result.inserted");
      } else if (taken.matches == 1) {
        expect_position(result.position, taken, "result.position == map.find(taken)");
      }
      if (!result.node.empty()) {
        source::line(Line::call, "other.insert(std::move(result.node));");
        const source::Paused paused;
        member::insert_node::on(*other.map_, result.node);
      } else if (taken.matches == 1 && !fits) {
        complain(Rule::argument, "node lost", "a refused node to be handed back", "an empty node",
                 "!result.node.empty()");
      }
    }
    return A::transfers;
  }

  template <class Position>
  void expect_position(Position& at, const Answer& node, const char* condition) {
    if (!is_entry(at, *map_) || !(this->read(at).key == this->peek(node.key).key)) {
      complain(Rule::iterator, "node position", "the entry with the node's key", "another position",
               condition);
    }
  }

  bool insert_range([[maybe_unused]] MapTable& other) {
    if constexpr (A::inserts_ranges) member::insert_range::on(*map_, *other.map_);
    return A::inserts_ranges;
  }

  bool range_new([[maybe_unused]] MapTable& other) {
    if constexpr (A::makes_ranges_fully) {
      const std::size_t buckets = this->first_buckets();
      typename A::Hash hash{first_setup_.hash_salt};
      typename A::Equal equal{first_setup_.equal_salt};
      Allocator allocator(first_setup_.arena);
      this->let_functors(first_setup_, buckets);
      adopt(member::range_new_functors::on(*map_, *other.map_, buckets, hash, equal, allocator),
            first_setup_, false);
    } else if constexpr (A::makes_ranges) {
      construct_by<member::range_new>(*other.map_);
    }
    return A::makes_ranges;
  }
};

}  // namespace tablefuzz::detail
