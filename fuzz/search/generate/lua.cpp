#include "tablefuzz/search/generate/lua.h"

#include <algorithm>

namespace tablefuzz::search {
namespace {

// One feature of Lua to aim at. A script starts with one verb of `opening` and goes on with verbs
// of `body`. A verb that is listed twice is chosen twice as often.
struct Theme {
  std::vector<Verb> opening;
  std::vector<Verb> body;
  bool is_list = false;  // its keys are small positions, and otherwise a few of any kind
};

const std::vector<Theme>& themes() {
  using enum Verb;
  static const std::vector<Theme> all{
      {{fill, construct, list_pack, create, list_append},
       {list_append, list_append, list_insert, list_insert, list_remove, list_remove, list_move,
        list_copy,   list_sort,   list_concat, list_unpack, ipairs,      length,      set,
        erase,       erase,       drain,       fill,        walk_erase,  clear},
       true},
      {{meta_index, meta_newindex, meta_len},
       {meta_index, meta_index, meta_newindex, meta_newindex, meta_len, meta_remove, get, get, get,
        set, set, set, erase, length, walk, collect}},
      {{weak},
       {garbage, garbage, garbage, set, set, set, erase, collect, step, erase_cursor, walk}},
      {{construct}, {construct, get, set, erase, length, walk, list_append}},
      {{set, fill},
       {set, set, set, erase, walk_nested, walk, walk_erase, alias_erase, alias_clear,
        alias_newindex, clear}},
      {{set}, {set, set, set, get}}};
  return all;
}

// Values that a careless store converts to the type of the one that it replaces.
Literal value_of_any_type(Random& random, Literals& literals) {
  const std::int64_t number = random.between(0, 3);
  switch (random.below(6)) {
    case 0: return Datum::string(std::to_string(number));
    case 1: return Datum::real(static_cast<double>(number) / 2);
    case 2: return literals.key();
    case 3: return literals.value();
    default: return Datum::integer(number);
  }
}

}  // namespace

void choose_lua_arguments(Operation& operation, Random& random) {
  const VerbInfo& verb = info(operation.verb);
  for (std::size_t index = 0; index < verb.numbers.size(); ++index) {
    const Parameter& parameter = verb.numbers[index];
    if (parameter.role != Role::amount || random.one_in(16)) continue;
    operation.numbers[index] = parameter.optional && random.one_in(2)
                                   ? parameter.least
                                   : random.between(parameter.least, random.pick({3, 9, 9, 70}));
  }
  if (operation.verb == Verb::construct && random.one_in(2)) operation.key = {};
  normalise(operation);
}

std::optional<Script> lua_scenario(Random& random, const GeneratorOptions& options) {
  VerbSet lacking = primitive_verbs({Family::lua});
  lacking.remove(options.verbs);
  if (lacking == primitive_verbs({Family::lua})) return std::nullopt;

  const Theme& theme = random.one_in(4) ? themes().front() : random.pick(themes());
  const std::int64_t span = random.pick({3, 5, 9, 17});
  OperationGenerator generator(random, options, span);
  const std::array keys{generator.literals.key(), generator.literals.key(),
                        generator.literals.key(), Literal(Datum::object(1)),
                        Literal(Datum::string("a"))};
  const bool two_tables = random.one_in(3);
  const bool mixes_types = !theme.is_list || random.one_in(3);
  Script script{generator.settings(), {}};
  const auto add = [&](Verb verb) {
    if (!options.verbs.has(verb)) return;
    const VerbInfo& row = info(verb);
    Operation operation = generator.make(verb, script.operations);
    operation.table = two_tables && random.one_in(3) ? 1 : 0;
    if (row.family == Family::bulk) operation.numbers = {1, random.between(1, span), 1};
    if (row.takes_key && verb != Verb::construct)
      operation.key = theme.is_list ? Datum::integer(random.between(1, span)) : random.pick(keys);
    if (row.takes_value) {
      operation.value = mixes_types ? value_of_any_type(random, generator.literals)
                                    : Datum::integer(random.between(1, 60));
    }
    script.operations.push_back(std::move(operation));
  };
  add(random.pick(theme.opening));
  for (std::int64_t left = 2 + random.magnitude(24); left > 0; --left) add(random.pick(theme.body));
  return script;
}

}  // namespace tablefuzz::search
