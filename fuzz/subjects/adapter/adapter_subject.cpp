#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "tablefuzz/subjects/adapter/adapter_syntax.h"

// Weak, so that each is null unless the table's own code calls it and so links it in.
extern "C" [[gnu::weak]] std::uint64_t tablefuzz_hash(const void* key, std::size_t bytes);
extern "C" [[gnu::weak]] void* tablefuzz_malloc(std::size_t bytes);
extern "C" [[gnu::weak]] void __lsan_ignore_object(const void* object);

namespace tablefuzz::detail {
namespace {

// AdapterTable::walk would take an unknown verb for `walk`. Handle a new one there, or list it here
// as not served.
static_assert(primitive_verbs({Family::traverse}) ==
              VerbSet{Verb::walk, Verb::walk_erase, Verb::erase_if, Verb::scan,
                      /* not served: */ Verb::walk_set, Verb::step});

bool is_plain() { return Environment::current().settings().elements == Elements::plain; }

class AdapterSubject final : public Subject {
 public:
  AdapterSubject(const char* name, const AdapterTraits& traits) : name_(name), traits_(traits) {}

  Contract contract() const override {
    const auto is_own = [](const AdapterType& part) {
      return !part.is_text && part.type->form != Form::integer;
    };
    Contract contract{.name = name_,
                      .summary = "a table behind an adapter",
                      .verbs = traits_.verbs,
                      .domain = traits_.is_set ? Domain::integer_set : Domain::integers,
                      .integer_bits = traits_.key.type->bits,
                      .value_bits = traits_.value.type->bits,
                      .follows_hash = hooks_.hash,
                      .weak_own_hash = !hooks_.hash,
                      .own_types = is_own(traits_.key) || is_own(traits_.value),
                      .ways_to_set = traits_.ways_to_set,
                      .concurrent_verbs = traits_.concurrent_verbs};
    for (const VerbInfo& verb : all_verbs()) {
      if (!traits_.verbs.has(verb.verb)) contract.concurrent_verbs.remove(verb.verb);
    }
    // A string with a NUL in it cannot be handed over as a pointer.
    if ((traits_.key.is_text || traits_.value.is_text) && !traits_.key.is_c_string &&
        !traits_.value.is_c_string) {
      contract.elements.push_back(Elements::strings);
    }
    if (!hooks_.hash)
      contract.notes.emplace_back("it does not call tablefuzz_hash, so keys collide only by value");
    if (hooks_.memory) {
      contract.verbs.add(Verb::fail_alloc);
    } else {
      contract.notes.emplace_back(
          "not tested: failed allocations, since it does not call tablefuzz_malloc");
    }
    return contract;
  }

  std::unique_ptr<Table> make_table(Environment& /*environment*/, int /*index*/) override {
    record(Line::call, "Adapter $table;");
    return std::unique_ptr<Table>(traits_.make_table());
  }

  std::vector<CppSyntax> cpp_syntaxes(const CppNeeds& needs) const override {
    return {adapter_syntax(traits_, hooks_, needs)};
  }

 private:
  std::string name_;
  AdapterTraits traits_;
  UsedHooks hooks_{tablefuzz_hash != nullptr, tablefuzz_malloc != nullptr};
};

}  // namespace

std::string adapter_text(std::int64_t number) {
  return is_plain() ? plain_text(number) : text_of(number);
}

std::int64_t adapter_number(std::string_view text) {
  std::int64_t number = 0;
  if (is_plain()) {
    // The padding that may come first ends in a letter, and has no digit.
    const std::size_t digit = std::min(text.find_first_of("0123456789"), text.size());
    const std::size_t start = digit > 0 && text[digit - 1] == '-' ? digit - 1 : digit;
    std::from_chars(text.data() + start, text.data() + text.size(), number);
  } else {
    number = number_of_text(text);
  }
  if (adapter_text(number) != text) {
    Environment::current().complain({Rule::result, "damaged string",
                                     "a string that the table was given",
                                     to_text(Datum::string(text))});
  }
  return number;
}

void record_traversal(const char* before, bool is_set, bool chooses) {
  if (source_recorder == nullptr) return;
  record(Line::call,
         fmt::format("{}[&](const auto& key{}) {{\n$visit\n{}}});", before,
                     is_set ? "" : ", const auto& value", chooses ? "return $chosen;\n" : ""));
  record(Line::key, "$met_key");
  if (!is_set) record(Line::value, "$met_value");
}

void abandon_adapter(const void* adapter) {
  if (__lsan_ignore_object != nullptr) __lsan_ignore_object(adapter);
}

std::unique_ptr<Subject> make_adapter_subject(const char* name, const AdapterTraits& traits) {
  return std::make_unique<AdapterSubject>(name, traits);
}

}  // namespace tablefuzz::detail
