#include <fmt/format.h>

#include <algorithm>

#include "tablefuzz/detail/flavour.h"

namespace tablefuzz::detail {
namespace {

// A flavour that lacks one of these has no other way to the same end.
constexpr Verb irreplaceable_verbs[] = {Verb::erase_range, Verb::size, Verb::walk_erase,
                                        Verb::walk_set};

constexpr VerbSet copying_verbs{Verb::insert_list,  Verb::self_assign, Verb::copy,
                                Verb::insert_range, Verb::copy_new,    Verb::range_new};

std::string_view name_of(Elements elements) {
  return elements_names[static_cast<std::size_t>(elements)];
}

std::string parameters_note(const Flavour& flavour) {
  std::vector<std::string> taken{flavour.is_set ? "key" : "key, value"};
  for (const auto& [name, use] : {std::pair{"hash", flavour.hash},
                                  {"equality", flavour.equal},
                                  {"allocator", flavour.allocator}}) {
    if (use == Use::given) taken.emplace_back(name);
    if (use == Use::default_constructed) taken.push_back(fmt::format("{} (without state)", name));
  }
  return fmt::format("template parameters: {}", fmt::join(taken, ", "));
}

class MapSubject final : public TemplateSubject {
 public:
  MapSubject(const char* name, std::initializer_list<Flavour> flavours) : name_(name) {
    for (const Flavour& flavour : flavours) {
      (flavour.make_table != nullptr ? flavours_ : failed_).push_back(flavour);
    }
  }

  Contract contract() const override {
    const Flavour& first = flavours_.front();
    Contract contract;
    contract.name = name_;
    contract.summary = first.is_set ? "a set template" : "a map template";
    contract.domain = first.is_set ? Domain::integer_set : Domain::integers;
    contract.copying_verbs = copying_verbs;
    contract.elements.clear();
    for (const Flavour& flavour : flavours_) {
      contract.elements.push_back(flavour.elements);
      contract.verbs.add(flavour.verbs);
      contract.styles |= flavour.styles;
      // Owning elements bring a std::hash that follows the script.
      contract.follows_hash |=
          flavour.hash != Use::not_taken || flavour.elements != Elements::plain;
    }
    for (const Verb verb : irreplaceable_verbs) {
      if (!all([verb](const Flavour& flavour) { return flavour.verbs.has(verb); })) {
        contract.verbs.remove(verb);
      }
    }
    if (all([](const Flavour& one) { return one.erases_in_stride; })) {
      contract.stable_verbs.add(Verb::walk_erase);
    }
    contract.weak_own_hash = !all([](const Flavour& one) { return one.hash != Use::not_taken; });
    contract.follows_modulus = all([](const Flavour& one) {
      return one.hash != Use::not_taken && one.equal != Use::not_taken;
    });
    contract.follows_allocators =
        all([](const Flavour& one) { return one.allocator == Use::given && one.shows_allocator; });
    contract.notes = notes();
    return contract;
  }

  std::unique_ptr<Table> make_table(Environment& environment, int index) override {
    return std::unique_ptr<Table>(flavour(environment.settings().elements).make_table(index));
  }

  const Flavour& flavour(Elements elements) const override {
    const auto found =
        std::find_if(flavours_.begin(), flavours_.end(),
                     [elements](const Flavour& one) { return one.elements == elements; });
    return found == flavours_.end() ? flavours_.front() : *found;
  }

  void give_functors_state(bool stateful) override { MapBase::stateful = stateful; }

 private:
  template <class Predicate>
  bool all(Predicate predicate) const {
    return std::all_of(flavours_.begin(), flavours_.end(), predicate);
  }

  std::vector<std::string> notes() const {
    const Flavour& first = flavours_.front();
    std::vector<std::string_view> elements;
    elements.reserve(flavours_.size());
    for (const Flavour& flavour : flavours_) elements.push_back(name_of(flavour.elements));
    std::vector<std::string> notes{parameters_note(first),
                                   fmt::format("elements: {}", fmt::join(elements, ", "))};
    for (const Flavour& flavour : failed_) {
      notes.push_back(fmt::format("not tested: {} elements, with which it does not compile",
                                  name_of(flavour.elements)));
    }
    for (const Flavour& flavour : flavours_) {
      if (*flavour.omitted == '\0' || flavour.omitted == std::string_view("const_key")) continue;
      notes.push_back(fmt::format("not tested with {} elements, since they do not compile: {}",
                                  name_of(flavour.elements), flavour.omitted));
    }
    if (first.hash == Use::not_taken) {
      notes.emplace_back("it takes no hasher, so integer keys collide only by their values");
    }
    if (first.allocator == Use::not_taken) {
      notes.emplace_back("not tested: failed allocations, since it takes no allocator");
    }
    if (first.inserts_two) notes.emplace_back("insert(key, value) may overwrite always or never");
    if (first.erases_in_stride) {
      notes.emplace_back(
          "erase(iterator) returns no iterator, so walk-erase runs, as erase(it++), only with "
          "--stable-references");
    }
    return notes;
  }

  std::string name_;
  std::vector<Flavour> flavours_;
  std::vector<Flavour> failed_;
};

}  // namespace

std::unique_ptr<Subject> make_map_subject(const char* name,
                                          std::initializer_list<Flavour> flavours) {
  return std::make_unique<MapSubject>(name, flavours);
}

}  // namespace tablefuzz::detail
