// Writes an adapter's contract from the members that it has.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <set>

#include "tablefuzz/subjects/adapter/adapter_syntax.h"
#include "tablefuzz/subjects/adapter/adapter_table.h"
#include "tablefuzz/subjects/map/own_subject.h"

// Weak, so that each is null unless the table's own code calls it and so links it in.
extern "C" [[gnu::weak]] std::uint64_t tablefuzz_hash(const void* key, std::size_t bytes);
extern "C" [[gnu::weak]] void* tablefuzz_malloc(std::size_t bytes);

namespace tablefuzz::detail {
namespace {

struct MemberRow {
  AdapterMember member;
  std::string_view name;
  std::string_view usage;
};

constexpr MemberRow member_rows[] = {
#define TABLEFUZZ_MEMBER(name, usage, kind) {AdapterMember::name, #name, usage},
#include "tablefuzz/subjects/adapter/members.inc"
#undef TABLEFUZZ_MEMBER
};
static_assert(std::size(member_rows) == std::extent_v<decltype(AdapterCalls::names)>);

bool is_plain() { return Environment::current().settings().elements == Elements::plain; }

bool is_bound(const AdapterCalls& calls, AdapterMember member) {
  switch (member) {
    case AdapterMember::get: return calls.get != nullptr;
    case AdapterMember::set: return calls.set.call != nullptr;
    case AdapterMember::set_2: return calls.set_2.call != nullptr;
    case AdapterMember::set_3: return calls.set_3.call != nullptr;
    case AdapterMember::set_4: return calls.set_4.call != nullptr;
    case AdapterMember::insert: return calls.insert.call != nullptr;
    case AdapterMember::update: return calls.update.call != nullptr;
    case AdapterMember::erase: return calls.erase != nullptr;
    case AdapterMember::for_each: return calls.for_each != nullptr;
    case AdapterMember::erase_if: return calls.erase_if != nullptr;
    case AdapterMember::scan: return calls.scan != nullptr;
    case AdapterMember::size: return calls.size != nullptr;
    case AdapterMember::max_size: return calls.max_size != nullptr;
    case AdapterMember::capacity: return calls.capacity != nullptr;
    case AdapterMember::clear: return calls.clear != nullptr;
    case AdapterMember::reserve: return calls.reserve != nullptr;
    case AdapterMember::maintain: return calls.maintain != nullptr;
    case AdapterMember::copy_from: return calls.copy_from != nullptr;
    case AdapterMember::save:
    case AdapterMember::load: return calls.reload != nullptr;
    case AdapterMember::audit: return calls.audit != nullptr;
  }
  return false;
}

VerbSet served_verbs(const AdapterCalls& calls) {
  using Member = AdapterMember;
  constexpr std::pair<Member, Verb> rows[] = {
      {Member::get, Verb::get},           {Member::set, Verb::set},
      {Member::set_2, Verb::set_by},      {Member::insert, Verb::insert},
      {Member::update, Verb::update},     {Member::erase, Verb::erase},
      {Member::for_each, Verb::walk},     {Member::erase_if, Verb::walk_erase},
      {Member::scan, Verb::scan},         {Member::size, Verb::size},
      {Member::clear, Verb::clear},       {Member::reserve, Verb::reserve},
      {Member::maintain, Verb::maintain}, {Member::copy_from, Verb::copy},
      {Member::save, Verb::reload}};
  VerbSet verbs;
  for (const auto& [member, verb] : rows) {
    if (is_bound(calls, member)) verbs.add(verb);
  }
  if (calls.erase_if_counts) verbs.add(Verb::erase_if);
  if (calls.set.call_from != nullptr) verbs.add(Verb::assign_from);
  if (calls.insert.call_from != nullptr) verbs.add(Verb::emplace_from);
  return verbs;
}

DeclaredRoles declared_roles(const AdapterCalls& calls, std::vector<AdapterConstant> constants) {
  for (const AdapterName& name : calls.names) constants.push_back(name.concurrent);
  DeclaredRoles roles;
  std::set<std::string_view> seen;
  for (const AdapterConstant& constant : constants) {
    constexpr std::string_view read_only = "read_only_";
    const std::string name = constant.name;
    if (constant.is_misdeclared) roles.misdeclared.push_back(name);
    if (!constant.is_declared || !seen.insert(constant.name).second) continue;
    if (!name.starts_with(read_only)) {
      roles.members.push_back({name.substr(std::strlen("concurrent_")), constant.value != 0});
    } else if (constant.value != 0) {
      roles.read_only.push_back(name.substr(read_only.size()));
    }
  }
  if (calls.writers.is_misdeclared) roles.misdeclared.emplace_back(calls.writers.name);
  if (calls.writers.is_declared) roles.writers = calls.writers.value;
  return roles;
}

class AdapterSubject final : public Subject {
 public:
  AdapterSubject(const char* name, const AdapterCalls& calls, DeclaredRoles roles)
      : name_(name), calls_(calls), roles_(std::move(roles)) {}

  Contract contract() const override {
    const auto is_own = [](const AdapterType& part) {
      return !part.is_text && part.type->form != Form::integer;
    };
    const AdapterType& key = calls_.key;
    const AdapterType& value = calls_.value;
    Contract contract{.name = name_,
                      .summary = "a table behind an adapter",
                      .verbs = served_verbs(calls_),
                      .domain = calls_.is_set ? Domain::integer_set : Domain::integers,
                      .integer_bits = key.type->bits,
                      .value_bits = value.type->bits,
                      .follows_hash = hooks_.hash,
                      .weak_own_hash = !hooks_.hash,
                      .own_types = is_own(key) || is_own(value)};
    for (const AdapterStore* way : {&calls_.set_2, &calls_.set_3, &calls_.set_4})
      contract.ways_to_set += way->call != nullptr ? 1 : 0;
    contract.built_without_exceptions = !calls_.has_exceptions;
    contract.largest_count = calls_.largest_count;
    contract.roles = roles_;
    contract.string_keys = key.is_text;
    contract.string_values = value.is_text;
    // A string with a NUL in it cannot be handed over as a pointer.
    if ((key.is_text || value.is_text) && !key.is_c_string && !value.is_c_string)
      contract.elements.push_back(Elements::strings);
    name_unbound_members(contract.notes);
    describe_hooks(contract);
    add_own_hooks(contract, calls_.hooks, own_operations_);
    return contract;
  }

  std::unique_ptr<Table> make_table(Environment& /*environment*/, int /*index*/) override {
    record(Line::call, "Adapter $table;");
    return make_adapter_table(calls_);
  }

  std::vector<CppSyntax> cpp_syntaxes(const CppNeeds& needs) const override {
    std::vector<CppSyntax> syntaxes(2, adapter_syntax(calls_, hooks_, needs));
    // The user's file may rely on what adapter.h includes before it.
    for (const char* header : {"<cstdint>", "<optional>", "<stdexcept>", "<string>",
                               "<unordered_map>", "<unordered_set>"})
      syntaxes.back().includes.emplace_back(header);
    return syntaxes;
  }

 private:
  void name_unbound_members(std::vector<std::string>& notes) const {
    for (const MemberRow& row : member_rows) {
      if (!calls_.names[static_cast<int>(row.member)].is_declared || is_bound(calls_, row.member))
        continue;
      const std::string usage(row.usage);
      notes.push_back(
          fmt::format("not tested: its member {}, which must be public and callable as {}",
                      row.name, calls_.is_set ? replaced(usage, "(key, value)", "(key)") : usage));
    }
  }

  void describe_hooks(Contract& contract) const {
    if (!hooks_.hash)
      contract.notes.emplace_back("it does not call tablefuzz_hash, so keys collide only by value");
    if (hooks_.memory) {
      contract.verbs.add(Verb::fail_alloc);
    } else if (calls_.has_exceptions) {
      contract.notes.emplace_back(
          "not tested: failed allocations, since it does not call tablefuzz_malloc");
    }
  }

  std::string name_;
  AdapterCalls calls_;
  DeclaredRoles roles_;
  std::vector<std::string> own_operations_ = own_operations(calls_.hooks);
  UsedHooks hooks_{tablefuzz_hash != nullptr, tablefuzz_malloc != nullptr};
};

}  // namespace

std::string adapter_text(std::int64_t number) {
  return is_plain() ? plain_text(number) : text_of(number);
}

std::int64_t number_of_adapter_text(Letters letters) {
  if (!is_plain()) return number_of_letters(letters);
  const std::string_view text(letters.data, letters.size);
  // The padding that may come first ends in a letter, and has no digit.
  const std::size_t digit = std::min(text.find_first_of("0123456789"), text.size());
  const std::size_t start = digit > 0 && text[digit - 1] == '-' ? digit - 1 : digit;
  std::int64_t number = 0;
  std::from_chars(text.data() + start, text.data() + text.size(), number);
  return plain_text(number) == text ? number : damaged;
}

std::int64_t adapter_number(Letters letters) {
  const std::int64_t number = number_of_adapter_text(letters);
  const std::string_view text(letters.data, letters.size);
  if (number == damaged && adapter_text(number) != text) {
    Environment::current().complain({Rule::result, "damaged string",
                                     "a string that the table was given",
                                     to_text(Datum::string(text))});
  }
  return number;
}

std::unique_ptr<Subject> make_adapter_subject(const char* name, const AdapterCalls& calls,
                                              std::initializer_list<AdapterConstant> roles) {
  return std::make_unique<AdapterSubject>(name, calls, declared_roles(calls, roles));
}

}  // namespace tablefuzz::detail
