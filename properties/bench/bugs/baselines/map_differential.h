// The baselines' test of a map template.
#pragma once

#include <array>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <utility>

#include "differential.h"

namespace baseline {

template <class Element>
struct ChosenHash {
  std::size_t operator()(const Element& key) const {
    return spoiled(std::hash<Element>()(key), hashing);
  }
  Hashing hashing = Hashing::good;
};

template <template <class...> class Template, class Element>
class MapDifferential final : public Differential {
  using Map = Template<Element, Element, ChosenHash<Element>>;
  using Model = std::unordered_map<Element, Element>;

 public:
  explicit MapDifferential(Hashing hashing) : maps_{Map(0, {hashing}), Map(0, {hashing})} {}

  bool apply(const Step& step) override {
    const std::size_t index = step.on_second ? 1 : 0;
    return act(step, maps_[index], models_[index], maps_[1 - index], models_[1 - index]) &&
           maps_[index].size() == models_[index].size();
  }

  bool contents_agree() override {
    return same(maps_[0], models_[0]) && same(maps_[1], models_[1]);
  }

 private:
  // The common calls come several times.
  enum Action : std::uint8_t {
    assign = 0,
    erase = 4,
    find = 7,
    insert = 10,
    try_emplace,
    insert_or_assign,
    erase_at,
    erase_range,
    erase_while_walking,
    walk,
    clear,
    reserve,
    rehash,
    max_load,
    copy,
    self_assign,
    move,
    swap,
    merge,
    equal,
    action_count
  };

  static Element element(int number) {
    if constexpr (std::is_integral_v<Element>) {
      return number;
    } else {
      return "too long to be stored inline " + std::to_string(number);
    }
  }

  static bool same(Map& map, const Model& model) {
    std::size_t met = 0;
    for (const auto& [key, value] : map) {
      const auto at = model.find(key);
      if (++met > model.size() || at == model.end() || at->second != value) return false;
      if (map.find(key) == map.end()) return false;
    }
    return met == model.size();
  }

  static bool act(const Step& step, Map& map, Model& model, Map& other, Model& other_model) {
    const int action = step.action % action_count;
    if (action >= erase_while_walking) {
      return act_on_table(action, step.amount, map, model, other, other_model);
    }
    const Element key = element(step.key);
    const Element value = element(step.amount);
    if (action < erase) {
      map[key] = model[key] = value;
      return true;
    }
    if (action < find) return map.erase(key) == model.erase(key);
    if (action == insert)
      return map.insert({key, value}).second == model.insert({key, value}).second;
    if (action == try_emplace) {
      return map.try_emplace(Element(key), Element(value)).second ==
             model.try_emplace(key, value).second;
    }
    if (action == insert_or_assign) {
      if constexpr (requires { map.insert_or_assign(key, value); })
        return map.insert_or_assign(key, value).second == model.insert_or_assign(key, value).second;
      return true;
    }

    auto at = map.find(key);
    const auto expected = model.find(key);
    if (at == map.end() || expected == model.end())
      return at == map.end() && expected == model.end();
    if (at->second != expected->second) return false;
    if (action == erase_at) {
      model.erase(expected);
      if (step.amount % 2 == 1) return map.erase(at->first) == 1;
      map.erase(at);
    }
    if constexpr (requires { map.erase(at, at); }) {
      if (action == erase_range) {
        auto last = at;
        for (int left = step.amount % 8; left > 0 && last != map.end(); --left, ++last)
          model.erase(last->first);
        map.erase(at, last);
      }
    }
    return true;
  }

  static bool erase_some(std::size_t every, Map& map, Model& model) {
    const std::size_t size = model.size();
    std::size_t met = 0;
    for (auto at = map.begin(); at != map.end() && met <= size;) {
      if (met++ % every != 0) {
        ++at;
        continue;
      }
      model.erase(at->first);
      at = map.erase(at);
    }
    return met == size;
  }

  static bool act_on_table(int action, std::size_t amount, Map& map, Model& model, Map& other,
                           Model& other_model) {
    switch (action) {
      case erase_while_walking: return erase_some(1 + amount % 4, map, model);
      case walk: return same(map, model);
      case clear:
        map.clear();
        model.clear();
        break;
      case reserve: map.reserve(amount); break;
      case rehash: map.rehash(amount); break;
      case max_load: map.max_load_factor(static_cast<float>(1 + amount % 8) / 4); break;
      case copy:
        map = other;
        model = other_model;
        break;
      case self_assign: map = std::as_const(map); break;
      case move:
        map = std::move(other);
        model = std::move(other_model);
        // NOLINTBEGIN(bugprone-use-after-move): clearing makes it usable again.
        other.clear();
        other_model.clear();
        // NOLINTEND(bugprone-use-after-move)
        break;
      case swap:
        map.swap(other);
        model.swap(other_model);
        break;
      case merge:
        if constexpr (requires { map.merge(other); }) {
          map.merge(other);
          model.merge(other_model);
        }
        break;
      default:
        if constexpr (requires { map == other; }) return (map == other) == (model == other_model);
    }
    return true;
  }

  std::array<Map, 2> maps_;
  std::array<Model, 2> models_;
};

template <template <class...> class Template>
std::unique_ptr<Differential> make_map_differential(Hashing hashing, bool strings) {
  if (strings) return std::make_unique<MapDifferential<Template, std::string>>(hashing);
  return std::make_unique<MapDifferential<Template, std::int64_t>>(hashing);
}

}  // namespace baseline
