// The last layer of a map's adapter: calls on a whole table, or on two.
#pragma once

#include "tablefuzz/detail/map_stores.h"

namespace tablefuzz::detail {

template <class A>
class MapTable final : public MapStores<A> {
 public:
  using Map = typename A::Map;
  using Allocator = typename A::Allocator;
  using MapStores<A>::MapStores;

  void adjust(const Call& call) override {
    [[maybe_unused]] const auto amount = static_cast<std::size_t>(call.numbers[0]);
    switch (call.verb) {
      case Verb::clear: clear(); break;
      case Verb::rehash: rehash(amount); break;
      case Verb::presize: renew(setup_, static_cast<std::size_t>(call.numbers[1])); break;
      case Verb::reserve:
        if constexpr (can<member::reserve, Map, std::size_t>) member::reserve::on(*map_, +amount);
        break;
      case Verb::max_load:
        if constexpr (A::sets_load) {
          // The factor is only a hint.
          member::max_load_factor::on(*map_, static_cast<float>(amount) / 100);
          setup_.max_load = this->observe().max_load;
        }
        break;
      case Verb::self_assign:
        if constexpr (A::copies) member::copy::on(*map_, this->view());
        break;
      case Verb::self_swap:
        if constexpr (can<member::swap, Map, Map&>) member::swap::on(*map_, *map_);
        break;
      default: break;
    }
    this->check_setup();
  }

  bool combine(const Call& call, Table& table) override {
    auto& other = static_cast<MapTable&>(table);
    this->check_setup();
    other.check_setup();
    switch (call.verb) {
      case Verb::copy: return copy(other);
      case Verb::copy_new: return copy_new(call, other);
      case Verb::move: return move(other);
      case Verb::move_new: return move_new(call, other);
      case Verb::swap: return swap(other);
      case Verb::merge: return merge(call, other);
      case Verb::transfer: return transfer(call, other);
      case Verb::range_new: return range_new(other);
      default: return insert_range(other);
    }
  }

  std::optional<bool> equal([[maybe_unused]] Table& table) override {
    if constexpr (can<member::equal, Map, Map&>) {
      auto& other = static_cast<MapTable&>(table);
      // Undefined for equalities that differ, and before C++20 for hashers too.
      if (setup_.hash != other.setup_.hash || setup_.equal != other.setup_.equal) return {};
      const bool same = member::equal::on(*map_, *other.map_);
      if constexpr (can<member::unequal, Map, Map&>) {
        if (member::unequal::on(*map_, *other.map_) == same) {
          complain("result", "inequality", "!= to be the opposite of ==", "the same answer");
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

  // The map could come by a default-constructed equality, and we could not tell.
  bool could_lose_track() const {
    return A::form.equal && !A::shows_equal && modulus_of(Classes::script) != 0;
  }

  void renew(Setup setup, std::size_t buckets) {
    this->replace(this->construct(setup, A::presizes ? buckets : this->first_buckets()));
    setup_ = this->observe(setup);
    moved_from_ = false;
  }

  void clear() {
    if constexpr (can<member::clear, Map>) {
      if (!moved_from_ || !could_lose_track()) {
        member::clear::on(*map_);
        if (std::exchange(moved_from_, false)) setup_ = this->observe();
        return;
      }
    }
    renew(moved_from_ ? first_setup_ : setup_, this->first_buckets());
  }

  void rehash([[maybe_unused]] std::size_t count) {
    if constexpr (can<member::rehash, Map, std::size_t>) {
      member::rehash::on(*map_, +count);
      if (can<member::bucket_count, Map> && this->buckets() < count) {
        complain("result", "too few buckets", "at least N buckets after rehash(N)", "fewer");
      }
    }
  }

  // An assignment may take the source's functors or keep the table's own, even if it throws.
  template <class Member, class Source>
  void assign(MapTable& other, Source&& source) {
    const Setup own = setup_;
    try {
      Member::on(*map_, std::forward<Source>(source));
    } catch (...) {
      if (!moved_from_) setup_ = this->observe();
      throw;
    }
    const Setup now = this->observe(other.setup_);
    this->expect_either(now, moved_from_ ? now : own, other.setup_);
    moved_from_ = false;
  }

  bool copy([[maybe_unused]] MapTable& other) {
    if constexpr (A::copies) assign<member::copy>(other, other.view());
    return A::copies;
  }

  bool move([[maybe_unused]] MapTable& other) {
    if constexpr (can<member::move, Map, Map>) {
      assign<member::move>(other, std::move(*other.map_));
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
  template <class Plain, class Extended, class Source>
  void construct_from([[maybe_unused]] const Call& call, MapTable& other, Source&& source) {
    constexpr bool copied = std::is_lvalue_reference_v<Source>;
    if constexpr (A::shows_allocator && can<Extended, Map, Source, const Allocator&>) {
      if (styled(call, style::allocator)) {
        const Allocator allocator(first_setup_.arena);
        adopt(Extended::on(*map_, std::forward<Source>(source), allocator), other.setup_, copied);
        if (setup_.arena != allocator.arena) {
          complain("settings", "allocator", "the allocator that the table was given", "another");
        }
        return;
      }
    }
    adopt(Plain::on(*map_, std::forward<Source>(source)), other.setup_, copied);
  }

  bool copy_new([[maybe_unused]] const Call& call, [[maybe_unused]] MapTable& other) {
    if constexpr (A::template has_copying<member::copy_new, const Map&>) {
      construct_from<member::copy_new, member::copy_new_allocator>(call, other, other.view());
      return true;
    }
    return false;
  }

  bool move_new([[maybe_unused]] const Call& call, [[maybe_unused]] MapTable& other) {
    if constexpr (can<member::move_new, Map, Map>) {
      construct_from<member::move_new, member::move_new_allocator>(call, other,
                                                                   std::move(*other.map_));
      other.moved_from_ = true;
    }
    return can<member::move_new, Map, Map>;
  }

  bool swap([[maybe_unused]] MapTable& other) {
    if constexpr (can<member::swap, Map, Map&>) {
      const bool propagates = A::plain;
      if (!propagates && setup_.arena != other.setup_.arena) return false;
      const Setup own = setup_;
      const Setup theirs = other.setup_;
      member::swap::on(*map_, *other.map_);
      this->expect_either(this->observe(theirs), own, theirs);
      other.expect_either(other.observe(own), theirs, own);
    }
    return can<member::swap, Map, Map&>;
  }

  bool merge([[maybe_unused]] const Call& call, [[maybe_unused]] MapTable& other) {
    if constexpr (can<member::merge, Map, Map&>) {
      if (setup_.arena != other.setup_.arena) return false;
      if constexpr (can<member::merge_moved, Map, Map>) {
        if (styled(call, style::moved)) {
          member::merge_moved::on(*map_, std::move(*other.map_));
          return true;
        }
      }
      member::merge::on(*map_, *other.map_);
    }
    return can<member::merge, Map, Map&>;
  }

  bool transfer([[maybe_unused]] const Call& call, [[maybe_unused]] MapTable& other) {
    if constexpr (A::transfers) {
      if (setup_.arena != other.setup_.arena) return false;
      const typename A::Key key(call.key.as_integer());
      auto node = member::extract::on(*other.map_, key);
      const Answer taken = this->held(node);
      const bool fits = taken.matches == 1 && this->peek(taken.key.as_integer()).matches == 0;
      // A node that will be refused goes in without a hint, since libraries differ on whether the
      // hinted call leaves it with the caller.
      if constexpr (A::template has_hinted<member::insert_node_hinted, typename A::Node>) {
        if (fits && styled(call, style::hinted)) {
          auto at = member::insert_node_hinted::on(*map_, this->hint(call), std::move(node));
          expect_position(this->found(at, *map_), taken);
          return true;
        }
      }
      auto result = member::insert_node::on(*map_, std::move(node));
      if (result.inserted != fits) {
        complain("result", "node inserted", fits ? "inserted" : "not inserted", "the opposite");
      } else if (taken.matches == 1) {
        expect_position(this->found(result.position, *map_), taken);
      }
      if (!result.node.empty()) {
        member::insert_node::on(*other.map_, std::move(result.node));
      } else if (taken.matches == 1 && !fits) {
        complain("argument", "node lost", "a refused node to be handed back", "an empty node");
      }
    }
    return A::transfers;
  }

  void expect_position(const Answer& position, const Answer& node) {
    if (!(position.key == this->peek(node.key.as_integer()).key)) {
      complain("iterator", "node position", "the entry with the node's key", "another position");
    }
  }

  bool insert_range([[maybe_unused]] MapTable& other) {
    if constexpr (A::inserts_ranges) {
      member::insert_range::on(*map_, other.map_->begin(), other.map_->end());
    }
    return A::inserts_ranges;
  }

  bool range_new([[maybe_unused]] MapTable& other) {
    if constexpr (A::makes_ranges_fully) {
      const Setup& setup = first_setup_;
      adopt(member::range_new::on(*map_, other.map_->begin(), other.map_->end(),
                                  this->first_buckets(), typename A::Hash{setup.hash},
                                  typename A::Equal{setup.equal}, Allocator(setup.arena)),
            setup, false);
    } else if constexpr (A::makes_ranges) {
      if (could_lose_track()) return false;
      adopt(member::range_new::on(*map_, other.map_->begin(), other.map_->end()),
            {default_tuning(), default_tuning()}, false);
    }
    return A::makes_ranges;
  }
};

}  // namespace tablefuzz::detail
