// The Subject for a map: its contract, and a table of the instantiation that a script asks for.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "tablefuzz/subjects/map/call_source.h"
#include "tablefuzz/subjects/map/syntaxes.h"
#include "tablefuzz/subjects/map/uncompiled.h"

namespace tablefuzz::detail {
namespace {

// No other member can stand in for these, so the contract has one only if every instantiation does.
constexpr Verb irreplaceable_verbs[] = {Verb::erase_range, Verb::size,        Verb::walk_erase,
                                        Verb::walk_set,    Verb::lower_bound, Verb::upper_bound,
                                        Verb::insert_two,  Verb::erase_if,    Verb::set,
                                        Verb::erase,       Verb::walk,        Verb::step};

std::string_view name_of(Elements elements) {
  return elements_names[static_cast<std::size_t>(elements)];
}

std::string parameters_note(const MapInstantiation& map) {
  std::string note = map.is_set ? "template parameters: key" : "template parameters: key, value";
  const auto add = [&note](const char* name, bool supplied, bool given) {
    if (supplied) note += fmt::format(", {}{}", name, given ? "" : " (without state)");
  };
  add("hash", map.supplied.hash, map.constructor.hash);
  add("equality", map.supplied.equal, map.constructor.equal);
  add("allocator", map.supplied.allocator, map.constructor.allocator);
  return note;
}

class MapSubject final : public Subject {
 public:
  MapSubject(const char* name, std::span<const MapInstantiation> instantiations) : name_(name) {
    for (const MapInstantiation& map : instantiations) {
      (map.make_table != nullptr ? maps_ : failed_).push_back(map);
      // A class is the same whatever the kind of elements.
      if (map.class_types == nullptr) continue;
      maps_.back().elements = Elements::plain;
      break;
    }
    own_operations_ = own_operations(instantiation(Elements::plain).hooks);
    uncompiled_ = uncompiled_members(maps_.front());
    if (chooses_by_walk()) maps_.front().class_types->chooser.find_last_keys(*this);
    source::members_called();  // starts to remember them
  }

  Contract contract() const override {
    const MapInstantiation& first = maps_.front();
    Contract contract;
    contract.name = name_;
    contract.summary = fmt::format("a {} {}", first.is_set ? "set" : "map",
                                   first.class_types != nullptr ? "class" : "template");
    contract.domain = first.is_set ? Domain::integer_set : Domain::integers;
    contract.repeated_keys = first.repeats_keys;
    contract.order = first.sorted ? Order::sorted : Order::none;
    add_verbs(contract);
    contract.elements.clear();
    for (const MapInstantiation& map : maps_) contract.elements.push_back(map.elements);
    contract.follows_hash = first.supplied.hash || hashes_our_keys();
    contract.weak_own_hash = !first.sorted && !first.supplied.hash;
    contract.follows_modulus = !first.reserves_keys && all([](const MapInstantiation& map) {
      return map.supplied.hash && map.supplied.equal;
    });
    // Before C++11, a container could take all allocators for equal.
    contract.follows_allocators = !first.predates_cxx11 && all([](const MapInstantiation& map) {
      return map.constructor.allocator && map.shows_allocator;
    });
    contract.built_without_exceptions = first.built_without_exceptions;
    contract.largest_count = first.largest_count;
    if (first.reserves_keys) contract.reserved_keys = {empty_key, deleted_key};
    if (first.class_types != nullptr) {
      describe_class(*first.class_types, contract);
    } else {
      describe_template(contract.notes);
    }
    add_own_hooks(contract, instantiation(Elements::plain).hooks, own_operations_);
    contract.hooks_need_plain = true;
    describe_omissions(contract.notes);
    contract.uncompiled = uncompiled_;
    return contract;
  }

  std::unique_ptr<Table> make_table(Environment& environment, int index) override {
    const MapInstantiation& map = instantiation(environment.settings().elements);
    return std::unique_ptr<Table>(map.make_table(map, index));
  }

  std::vector<std::string> members_called() const override { return source::members_called(); }

  std::vector<CppSyntax> cpp_syntaxes(const CppNeeds& needs) const override {
    return map_syntaxes(name_, instantiation(needs.settings.elements), needs);
  }

 private:
  bool chooses_keys() const {
    const MapInstantiation& map = maps_.front();
    return map.class_types != nullptr && !map.sorted &&
           map.class_types->key->bits >= KeyChooser::least_bits &&
           (map.verbs.has(Verb::step) || map.class_types->chooser.hash != nullptr);
  }
  bool chooses_by_walk() const { return chooses_keys() && maps_.front().verbs.has(Verb::step); }

  // Without a hash parameter, our own keys bring a std::hash that follows the script.
  bool hashes_our_keys() const {
    return !all([](const MapInstantiation& map) {
      return map.sorted || map.integer_keys || map.elements == Elements::strings;
    });
  }

  const MapInstantiation& instantiation(Elements elements) const {
    const auto found = std::find_if(maps_.begin(), maps_.end(), [elements](const auto& map) {
      return map.elements == elements;
    });
    return found == maps_.end() ? maps_.front() : *found;
  }

  template <class Predicate>
  bool all(Predicate predicate) const {
    return std::all_of(maps_.begin(), maps_.end(), predicate);
  }

  void add_verbs(Contract& contract) const {
    const MapInstantiation& first = maps_.front();
    contract.verbs = first.verbs;
    contract.styles = first.styles;
    for (const Verb verb : irreplaceable_verbs) {
      if (!all([verb](const auto& map) { return map.verbs.has(verb); }))
        contract.verbs.remove(verb);
    }
    if (!all([](const auto& map) { return (map.styles & style::backward) != 0; })) {
      contract.styles &= ~style::backward;
    }
    for (const VerbInfo& verb : all_verbs()) {
      if (verb.is(trait::copies)) contract.copying_verbs.add(verb.verb);
      if (first.verbs.has(verb.verb)) contract.styles |= verb.styles & style::repeated;
    }
    if (all([](const auto& map) { return map.erase_returns_no_iterator; })) {
      contract.stable_verbs.add(Verb::walk_erase);
    }
    contract.concurrent_verbs = first.const_verbs;
  }

  void describe_class(const ClassTypes& class_types, Contract& contract) const {
    const MapInstantiation& map = maps_.front();
    contract.own_types = true;
    contract.integer_bits = class_types.key->bits;
    contract.value_bits = class_types.value->bits;
    contract.follows_hash = chooses_keys();
    // Only the low bits of a number make its key.
    const int spare_bits = 64 - class_types.key->bits;
    for (std::int64_t& key : contract.reserved_keys) key = key << spare_bits >> spare_bits;
    std::vector<std::string>& notes = contract.notes;
    notes.push_back("keys: " + type_name(class_types.key->signature));
    if (!map.is_set) notes.back() += "; values: " + type_name(class_types.value->signature);
    if (chooses_keys()) {
      std::vector<std::string> ways;
      if (chooses_by_walk()) ways.emplace_back("by where a walk meets them");
      if (class_types.chooser.hash != nullptr)
        ways.push_back("under " + type_name(class_types.chooser.hasher));
      notes.push_back(fmt::format("keys are chosen to collide, {}", fmt::join(ways, " and ")));
    }
    if (!class_types.compares_values) {
      notes.emplace_back("not tested: which value an entry holds, since values have no == or <");
    }
    notes.emplace_back(
        "not tested: failed allocations, and lifetimes beyond what sanitizers see; name the "
        "template for those");
  }

  void describe_template(std::vector<std::string>& notes) const {
    const MapInstantiation& first = maps_.front();
    notes.push_back(parameters_note(first));
    if (!first.supplied.hash && hashes_our_keys()) {
      notes.emplace_back(
          "it has no hash parameter, so a hash is forced only on our own keys, through std::hash");
    }
    if (!all([](const MapInstantiation& map) { return !map.constructor.compare; })) {
      notes.emplace_back("with our own keys it gets our comparator, which is reversed in table b");
    }
    if (!first.supplied.allocator) {
      notes.emplace_back(
          mentions(first.omitted, "parameters")
              ? "not tested: its further parameters, as it does not compile with ours"
              : "not tested: failed allocations, since no parameter defaults to an "
                "allocator");
    }
  }

  void describe_omissions(std::vector<std::string>& notes) const {
    std::vector<std::string_view> kinds;
    kinds.reserve(failed_.size());
    for (const MapInstantiation& map : failed_) kinds.push_back(name_of(map.elements));
    if (!kinds.empty()) {
      notes.push_back(fmt::format("not tested: {} elements, with which it does not compile",
                                  fmt::join(kinds, ", ")));
    }
    for (const MapInstantiation& map : maps_) {
      if (*map.omitted == '\0' || map.omitted == std::string_view("const_key")) continue;
      notes.push_back(
          map.omitted == std::string_view("integer_keys")
              ? fmt::format("with {} elements, keys stay integers", name_of(map.elements))
              : fmt::format("not tested with {} elements, since they do not compile: {}",
                            name_of(map.elements), map.omitted));
    }
    if (maps_.front().has_unreadable_iterators) {
      notes.emplace_back(
          "not tested: begin() and end(), whose iterators show no entry as first and second, key "
          "and value, or key() and value()");
    }
    if (maps_.front().erase_returns_no_iterator) {
      notes.emplace_back(
          "erase(iterator) returns no iterator, so erasing during a walk, as erase(it++), needs "
          "--stable-references");
    }
  }

  std::string name_;
  std::vector<MapInstantiation> maps_;
  std::vector<MapInstantiation> failed_;
  std::vector<UncompiledMember> uncompiled_;
  std::vector<std::string> own_operations_;
};

std::vector<MapInstantiation>& added() {
  static std::vector<MapInstantiation> instantiations;
  return instantiations;
}

}  // namespace

std::unique_ptr<Subject> make_map_subject(const char* name,
                                          std::span<const MapInstantiation> instantiations) {
  return std::make_unique<MapSubject>(name, instantiations);
}

bool add_instantiation(const MapInstantiation& instantiation) {
  const auto later = std::find_if(added().begin(), added().end(), [&](const MapInstantiation& map) {
    return map.elements > instantiation.elements;
  });
  added().insert(later, instantiation);
  return true;
}

std::unique_ptr<Subject> added_map_subject(const char* name) {
  return make_map_subject(name, added());
}

}  // namespace tablefuzz::detail
