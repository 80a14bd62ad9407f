// The second layer of a map's adapter: erasing, and traversal.
#pragma once

#include "tablefuzz/subjects/map/reads.h"

namespace tablefuzz::detail {

template <class A>
class MapErases : public MapReads<A> {
 public:
  using Map = typename A::Map;
  using Key = typename A::Key;
  using Iterator = typename A::Iterator;
  using ConstIterator = typename A::ConstIterator;
  using EntryParts = typename A::template PartsOf<Iterator>;
  using MapReads<A>::MapReads;

  static constexpr bool erases_const = requires {
    requires A::walks_const && std::is_convertible_v<Iterator, ConstIterator>;
    requires can<member::erase_at_const, Map, ConstIterator>;
  };
  static constexpr bool erase_const_returns_next =
      erases_const &&
      std::is_convertible_v<Returned<member::erase_at_const, Map, ConstIterator>, Iterator>;
  static constexpr bool erases_aliases =
      A::erases_keys && A::finds_iterators &&
      std::is_lvalue_reference_v<PartType<typename EntryParts::Key, Iterator>>;

  static constexpr VerbSupport erase_verbs[] = {
      {Verb::erase, A::erases},
      {Verb::erase_at, A::erases_iterators},
      {Verb::extract, A::extracts},
      {Verb::erase_range, A::erases_ranges},
      {Verb::walk, A::walks || A::lists_items, A::walks_const},
      {Verb::walk_erase, A::erase_returns_next},
      {Verb::erase_if, A::erases_if},
      {Verb::walk_set, A::assigns},
  };

  Answer remove(const Call& call) final {
    if (styled(call, style::reentrant)) return this->call_with_reentry(call);
    source::begin();
    // An erasure that moves entries has no way to survive a move that fails.
    if constexpr (!std::is_nothrow_move_constructible_v<typename A::Value>)
      this->cancel_copy_failure();
    const Key key = this->key_of(call.key);
    if constexpr (A::extracts) {
      if (call.verb == Verb::extract) return extract(call, key);
    }
    if constexpr (A::erases_iterators) {
      if (call.verb == Verb::erase_at) return erase_at(call, key);
    }
    if constexpr (erases_aliases) {
      if (styled(call, style::aliased)) {
        Iterator at = locate(key);
        if (is_entry(at, *map_)) {
          source::let_part("key", EntryParts::expressions, EntryParts::expressions.key);
          return erase_key(EntryParts::Key::of(at));
        }
      }
    }
    if constexpr (A::template has_transparent<member::erase_transparent>) {
      if (styled(call, style::transparent)) {
        return erase_by<member::erase_transparent>(this->transparent_key(call));
      }
    }
    return erase_key(key);
  }

  void erase_range(const Call& call, std::vector<Entry>& erased) final {
    if constexpr (A::erases_ranges) {
      source::begin();
      Iterator at = locate(this->key_of(call.key));
      Iterator first = is_entry(at, *map_) ? at : member::locate_begin::on(*map_);
      Iterator last = first;
      source::declare("to", "it");
      source::line(Line::call,
                   "for (long left = count; left > 0 && to != map.end(); --left) ++to;");
      for (std::int64_t left = call.numbers[0]; left > 0 && last != map_->end(); --left, ++last) {
        this->append(erased, this->entry(last));
      }
      this->record_remaining_keys("steps(to)");
      erase_checking<member::erase_range>(last, first, last);
    } else {
      Table::erase_range(call, erased);
    }
  }

  void walk(const Call& call, Visitor& visitor) final {
    source::begin();
    if (call.verb == Verb::equal_range) {
      if constexpr (A::has_ranges) this->equal_range(call, this->key_of(call.key), &visitor);
    } else if (call.verb == Verb::erase_if) {
      if constexpr (A::erases_if) erase_chosen(visitor);
    } else {
      if constexpr (A::walks) walk_by_style(call, visitor);
      if constexpr (A::lists_items) walk_items(visitor);
    }
  }

 protected:
  using MapReads<A>::map_;

  Iterator locate(const Key& key) {
    const UncountedCalls uncounted;
    return member::locate::on(*map_, key);
  }

  Answer erase_key([[maybe_unused]] const Key& key) {
    if constexpr (A::erases_keys) {
      return erase_by<typename A::Erase>(key);
    } else if constexpr (A::erases_iterators) {
      Iterator at = member::find::on(*map_, key);
      source::copy_of_entry(EntryParts::expressions, "it");
      if (!is_entry(at, *map_)) return {0};
      // Erasing through an iterator is not expected to fail.
      const UncountedCalls uncounted;
      member::erase_at::on(*map_, at);
      return {1};
    } else {
      this->throw_unsupported({Verb::erase});
    }
  }

  template <class Node>
  static Answer answer_from_node(Node& node) {
    source::line(Line::matches, "!node.empty()");
    source::line(Line::key, A::is_set ? "node.value()" : "node.key()");
    if (!A::is_set) source::line(Line::value, "node.mapped()");
    if (node.empty()) return {0};
    if constexpr (A::is_set) {
      return {1, Datum::integer(A::KeyNumbers::number(node.value())), Datum::integer(0)};
    } else {
      return {1, Datum::integer(A::KeyNumbers::number(node.key())),
              Datum::integer(A::ValueNumbers::number(node.mapped()))};
    }
  }

 private:
  template <class Member, class Argument>
  Answer erase_by(const Argument& key) {
    if constexpr (A::template gives_count<Member, const Argument>) {
      return this->counted(Member::on(*map_, key));
    } else {
      Member::on(*map_, key);
      return {};
    }
  }

  Answer erase_at([[maybe_unused]] const Call& call, const Key& key) {
    Iterator at = locate(key);
    source::copy_of_entry(EntryParts::expressions, "it");
    if (!is_entry(at, *map_)) return {0};
    const Entry erased = this->entry(at);
    Iterator next = at;
    if constexpr (A::erase_returns_next) {
      ++next;
      this->record_remaining_keys("steps(it) - 1");
    }
    if constexpr (erases_const) {
      if (styled(call, style::constant)) {
        ConstIterator position = at;
        source::let_const_iterator();
        erase_checking<member::erase_at_const>(next, position);
        return {1, erased.key, erased.value};
      }
    }
    erase_checking<member::erase_at>(next, at);
    return {1, erased.key, erased.value};
  }

  // Entries may move when one is erased, so the iterator that comes back need not point at `next`.
  // But a walk from it must meet what a walk from `next` would have.
  template <class Member, class... Positions>
  void erase_checking([[maybe_unused]] const Iterator& next, Positions&... positions) {
    if constexpr (std::is_convertible_v<ResultOf<Member, Map, Positions...>, Iterator>) {
      if (const int most = this->remaining_keys_to_check(this->buckets()); most != 0) {
        const RemainingKeys before = remaining_keys(next, most);
        const Iterator returned = Member::on(*map_, positions...);
        if (before.complete()) promise::erase_returns_next(before, remaining_keys(returned, most));
        return;
      }
    }
    Member::on(*map_, positions...);
  }

  RemainingKeys remaining_keys(Iterator at, int most) {
    RemainingKeys met{most};
    for (; met.complete() && at != map_->end(); ++at) met.add(this->entry(at).key.as_integer());
    return met;
  }

  Answer extract([[maybe_unused]] const Call& call, const Key& key) {
    if constexpr (A::finds_iterators && can<member::extract_at, Map, ConstIterator>) {
      if (styled(call, style::constant)) {
        Iterator at = locate(key);
        if (!is_entry(at, *map_)) {
          source::entry(EntryParts::expressions, "it");
          return {0};
        }
        ConstIterator position = at;
        source::let_const_iterator();
        auto node = member::extract_at::on(*map_, position);
        return answer_from_node(node);
      }
    }
    if constexpr (A::template has_heterogeneous<member::extract_heterogeneous>) {
      if (styled(call, style::heterogeneous)) {
        const KeySource other = this->heterogeneous_key(call);
        auto node = member::extract_heterogeneous::on(*map_, other);
        return answer_from_node(node);
      }
    }
    auto node = member::extract::on(*map_, key);
    return answer_from_node(node);
  }

  void erase_chosen(Visitor& visitor) {
    source::let("chosen", A::is_set ? "[&](const auto& entry) {\n$visit\nreturn $chosen;\n}"
                                    : "[&](const auto& entry) -> decltype(void(entry.first), true) "
                                      "{\n$visit\nreturn $chosen;\n}");
    source::line(Line::key, A::is_set ? "entry" : "entry.first");
    if (!A::is_set) source::line(Line::value, "entry.second");
    bool stopped = false;
    typename A::Predicate chosen{&visitor, &stopped};
    if constexpr (A::template gives_count<typename A::EraseIf, typename A::Predicate>) {
      visitor.count_erased(*this->counted(A::EraseIf::on(*map_, chosen)).matches);
    } else {
      A::EraseIf::on(*map_, chosen);
    }
  }

  template <class Pointer>
  static Visitor::Action visit_entry(Pointer& at, Visitor& visitor) {
    const Answer met = MapReads<A>::read(at);
    return visitor.visit(met.key, met.value);
  }

  template <class Pointer, class End>
  static void visit_all(const char* head, Pointer at, const End& end, Visitor& visitor) {
    source::loop(head, A::template PartsOf<Pointer>::expressions);
    while (at != end && visit_entry(at, visitor) != Visitor::Action::stop) ++at;
  }

  void walk_items(Visitor& visitor) {
    auto&& entries = member::items::on(*map_);
    visit_all("for (auto it = entries.begin(); it != entries.end(); ++it) {", entries.begin(),
              entries.end(), visitor);
  }

  void walk_by_style(const Call& call, Visitor& visitor) {
    if (call.verb == Verb::walk) {
      if constexpr (A::jumps) {
        if (styled(call, style::jumping) && !styled(call, style::backward))
          return walk_jumping(visitor);
      }
      if (styled(call, style::backward)) return walk_backward(call, visitor);
      if (walk_const(call, visitor)) return;
    }
    walk_forward(call, visitor);
  }

  // A second iterator follows at half the speed, and at each step the two must be as far apart by
  // arithmetic as they are by ++.
  void walk_jumping(Visitor& visitor) {
    Arithmetic<Map, Iterator>::record();
    source::loop("for (auto it = map.begin(); it != map.end(); ++it) {", EntryParts::expressions);
    Iterator follower = map_->begin();
    std::ptrdiff_t passed = 0;
    bool agrees = true;
    for (Iterator at = follower;; ++at) {
      agrees = agrees && Arithmetic<Map, Iterator>::hold(*map_, follower, at, passed - passed / 2);
      if (at == map_->end() || visit_entry(at, visitor) == Visitor::Action::stop) return;
      if (++passed % 2 == 0) ++follower;
    }
  }

  // Walks through a const map. False if the call does not ask for that, or the map cannot do it.
  bool walk_const([[maybe_unused]] const Call& call, [[maybe_unused]] Visitor& visitor) {
    if constexpr (A::walks_const) {
      if (!styled(call, style::constant)) return false;
      const Map& map = this->const_map();
      if constexpr (std::is_same_v<Returned<member::cbegin, const Map>, ConstIterator> &&
                    std::is_same_v<Returned<member::cend, const Map>, ConstIterator> &&
                    can<member::postfix, Map, ConstIterator>) {
        if (styled(call, style::postfix)) {
          source::loop("for (auto it = map.cbegin(); it != map.cend(); it++) {",
                       A::template PartsOf<ConstIterator>::expressions);
          ConstIterator at = member::cbegin::on(map);
          while (at != member::cend::on(map) && visit_entry(at, visitor) != Visitor::Action::stop) {
            member::postfix::on(map, at);
          }
          return true;
        }
      }
      visit_all("for (auto it = map.begin(); it != map.end(); ++it) {",
                member::begin_const::on(map), map.end(), visitor);
    }
    return A::walks_const;
  }

  // With a reverse iterator, or if the style is const or there is none, with --it.
  void walk_backward(const Call& call, [[maybe_unused]] Visitor& visitor) {
    if constexpr (A::reverses) {
      if (!A::decrements || !styled(call, style::constant)) {
        return visit_all("for (auto it = map.rbegin(); it != map.rend(); ++it) {",
                         member::rbegin::on(*map_), member::rend::on(*map_), visitor);
      }
    }
    if constexpr (A::decrements) {
      source::loop("for (auto it = map.end(); it != map.begin();) {\n  --it;",
                   EntryParts::expressions);
      for (Iterator at = map_->end(); at != map_->begin();) {
        member::decrement::on(*map_, at);
        if (visit_entry(at, visitor) == Visitor::Action::stop) break;
      }
    } else {
      this->throw_unsupported(call);
    }
  }

  void walk_forward(const Call& call, Visitor& visitor) {
    const bool postfix = A::walks_postfix && styled(call, style::postfix);
    const bool erases_const_iterators = erase_const_returns_next && styled(call, style::constant);
    source::forward_loop(call.verb, EntryParts::expressions,
                         {postfix, erases_const_iterators, A::erase_returns_next,
                          std::is_move_assignable_v<Iterator>});
    const source::Paused paused;
    // An iterator may be copyable and yet not assignable.
    std::optional<Iterator> at(map_->begin());
    while (*at != map_->end()) {
      if constexpr (A::walks_postfix) {
        if (postfix) {
          Iterator before = member::postfix::on(*map_, *at);
          if (visit_and_assign(call, before, visitor) == Visitor::Action::stop) return;
          continue;
        }
      }
      const Visitor::Action action = visit_and_assign(call, *at, visitor);
      if (action == Visitor::Action::stop) return;
      if (action == Visitor::Action::erase) {
        erase_and_advance(at, erases_const_iterators);
      } else {
        ++*at;
      }
    }
  }

  static Visitor::Action visit_and_assign([[maybe_unused]] const Call& call, Iterator& at,
                                          Visitor& visitor) {
    const Visitor::Action action = visit_entry(at, visitor);
    if constexpr (A::assigns) {
      if (action == Visitor::Action::assign) {
        EntryParts::Value::of(at) = A::ValueNumbers::make(call.value.as_integer());
      }
    }
    return action;
  }

  void erase_and_advance(std::optional<Iterator>& at, [[maybe_unused]] bool as_const) {
    if constexpr (erase_const_returns_next) {
      if (as_const) {
        ConstIterator position = *at;
        at.emplace(member::erase_at_const::on(*map_, position));
        return;
      }
    }
    if constexpr (A::erase_returns_next) {
      at.emplace(member::erase_at::on(*map_, *at));
    } else if constexpr (A::erases_iterators) {
      Iterator position = *at;
      ++*at;
      member::erase_at::on(*map_, position);
    }
  }
};

}  // namespace tablefuzz::detail
