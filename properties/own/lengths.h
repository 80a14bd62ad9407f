// A set whose operations store keys that no script can name.
#pragma once

#include <bit>
#include <set>

namespace lengths {

// It has no equality of its own.
struct Length {
  double metres;
};

template <class Key>
struct Set {
  void set(Key key) { held.insert(std::bit_cast<double>(key)); }
  bool get(Key key) const { return held.contains(std::bit_cast<double>(key)); }

  std::set<double> held;
};

template <class Key>
bool add_to_both(Set<Key>& set, auto& model, double metres) {
  set.set(Key{metres});
  return model.insert(Key{metres}).second;
}

void tablefuzz_operations(auto& add) {
  add("add-two", [](auto& set, auto& model, const auto& /*key*/, const auto& /*second*/) {
    return add_to_both(set, model, 0.1) && add_to_both(set, model, 0.2);
  });
  add("say-false", [](auto& set, auto& model, const auto& /*key*/, const auto& /*second*/) {
    return !add_to_both(set, model, 0.1);
  });
}

}  // namespace lengths
