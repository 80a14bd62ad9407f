// The second layer of a map's adapter: erasing, and traversal.
#pragma once

#include "tablefuzz/detail/map_reads.h"

namespace tablefuzz::detail {

template <class A>
class MapErases : public MapReads<A> {
 public:
  using Map = typename A::Map;
  using Key = typename A::Key;
  using Iterator = typename A::Iterator;
  using ConstIterator = typename A::ConstIterator;
  using MapReads<A>::MapReads;

  static constexpr bool erases_const = requires {
    requires A::walks_const && std::is_convertible_v<Iterator, ConstIterator>;
    requires can<member::erase_at_const, Map, ConstIterator&>;
  };
  static constexpr bool erases_aliases =
      A::erases_keys && A::finds_iterators && std::is_reference_v<KeyPart<A::is_set, Iterator>>;

  Answer remove(const Call& call) final {
    const Key key(call.key.as_integer());
    if constexpr (A::extracts) {
      if (call.verb == Verb::extract) return extract(call, key);
    }
    if constexpr (A::erases_iterators) {
      if (call.verb == Verb::erase_at) return erase_at(call, key);
    }
    if constexpr (erases_aliases) {
      if (styled(call, style::aliased)) {
        Iterator at = locate(key);
        if (is_entry(at, *map_)) return erase_key(key_part<A::is_set>(at));
      }
    }
    if constexpr (A::template has_transparent<member::erase_transparent>) {
      if (styled(call, style::transparent)) {
        return erase_by<member::erase_transparent>(KeyView{call.key.as_integer()});
      }
    }
    return erase_key(key);
  }

  void erase_range(const Call& call, std::vector<Entry>& erased) final {
    if constexpr (A::erases_ranges) {
      Iterator at = locate(Key(call.key.as_integer()));
      Iterator first = is_entry(at, *map_) ? at : map_->begin();
      Iterator last = first;
      for (std::int64_t left = call.numbers[0]; left > 0 && last != map_->end(); --left, ++last) {
        append(erased, this->entry(last));
      }
      erase_checking<member::erase_range>(last, first, last);
    } else {
      Table::erase_range(call, erased);
    }
  }

  void walk(const Call& call, Visitor& visitor) final {
    if constexpr (A::walks_const) {
      if (call.verb == Verb::walk && styled(call, style::constant)) {
        for (auto at = member::begin_const::on(this->view()); at != this->view().end(); ++at) {
          const Entry met = this->entry(at);
          if (visitor.visit(met.key, met.value) == Visitor::Action::stop) break;
        }
        return;
      }
    }
    // An iterator may be copyable and yet not assignable.
    std::optional<Iterator> at(map_->begin());
    while (*at != map_->end()) {
      const Entry met = this->entry(*at);
      const Visitor::Action action = visitor.visit(met.key, met.value);
      if (action == Visitor::Action::stop) return;
      if constexpr (A::assigns) {
        if (action == Visitor::Action::assign) {
          value_part(*at) = typename A::Value(call.value.as_integer());
        }
      }
      if (action == Visitor::Action::erase) {
        erase_and_go_on(call, at);
      } else {
        ++*at;
      }
    }
  }

 protected:
  using MapReads<A>::map_;

  Iterator locate(const Key& key) {
    const Aside aside;
    return member::find::on(*map_, key);
  }

  Answer erase_key(const Key& key) {
    if constexpr (A::erases_keys) {
      return erase_by<member::erase>(key);
    } else {
      Iterator at = member::find::on(*map_, key);
      if (!is_entry(at, *map_)) return {0};
      // Erasing through an iterator is not expected to fail.
      const Aside aside;
      member::erase_at::on(*map_, at);
      return {1};
    }
  }

  template <class Node>
  static Answer held(Node& node) {
    if (node.empty()) return {0};
    if constexpr (A::is_set) {
      return {1, Datum::integer(number_of(node.value())), Datum::integer(0)};
    } else {
      return {1, Datum::integer(number_of(node.key())), Datum::integer(number_of(node.mapped()))};
    }
  }

 private:
  // A walk over more slots than this would cost more than the check is worth.
  static constexpr std::size_t most_slots_to_walk = 4096;

  template <class Member, class Argument>
  Answer erase_by(const Argument& key) {
    if constexpr (std::is_integral_v<ResultOf<Member, Map, const Argument&>>) {
      return this->counted(Member::on(*map_, key));
    } else {
      Member::on(*map_, key);
      return {};
    }
  }

  Answer erase_at([[maybe_unused]] const Call& call, const Key& key) {
    Iterator at = locate(key);
    const Answer answer = this->found(at, *map_);
    if (answer.matches == 0) return answer;
    Iterator next = at;
    if constexpr (A::erase_goes_on) {
      if (this->buckets() <= most_slots_to_walk) ++next;
    }
    if constexpr (erases_const) {
      if (styled(call, style::constant)) {
        ConstIterator position = at;
        erase_checking<member::erase_at_const>(next, position);
        return {1, answer.key, answer.value};
      }
    }
    erase_checking<member::erase_at>(next, at);
    return {1, answer.key, answer.value};
  }

  // Entries may move when one is erased, so the iterator that comes back need not point at `next`.
  // But a walk from it must meet what a walk from `next` would have.
  template <class Member, class... Positions>
  void erase_checking([[maybe_unused]] const Iterator& next, Positions&... positions) {
    if constexpr (std::is_convertible_v<ResultOf<Member, Map, Positions&...>, Iterator>) {
      if (this->buckets() <= most_slots_to_walk) {
        const Followers before = followers(next);
        const Iterator returned = Member::on(*map_, positions...);
        if (before.known()) before.expect(followers(returned));
        return;
      }
    }
    Member::on(*map_, positions...);
  }

  Followers followers(Iterator at) {
    Followers met;
    for (; met.known() && at != map_->end(); ++at) met.add(this->entry(at).key.as_integer());
    return met;
  }

  void erase_and_go_on([[maybe_unused]] const Call& call, std::optional<Iterator>& at) {
    if constexpr (A::erase_goes_on) {
      if constexpr (erases_const &&
                    std::is_convertible_v<Returned<member::erase_at_const, Map, ConstIterator&>,
                                          Iterator>) {
        if (styled(call, style::constant)) {
          ConstIterator position = *at;
          at.emplace(member::erase_at_const::on(*map_, position));
          return;
        }
      }
      at.emplace(member::erase_at::on(*map_, *at));
    } else if constexpr (A::erases_iterators) {
      Iterator position = *at;
      ++*at;
      member::erase_at::on(*map_, position);
    }
  }

  Answer extract([[maybe_unused]] const Call& call, const Key& key) {
    if constexpr (A::finds_iterators && can<member::extract_at, Map, ConstIterator>) {
      if (styled(call, style::constant)) {
        Iterator at = locate(key);
        if (!is_entry(at, *map_)) return {0};
        auto node = member::extract_at::on(*map_, ConstIterator(at));
        return held(node);
      }
    }
    auto node = member::extract::on(*map_, key);
    return held(node);
  }
};

}  // namespace tablefuzz::detail
