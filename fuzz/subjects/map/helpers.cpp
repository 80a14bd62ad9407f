#include "tablefuzz/subjects/map/helpers.h"

#include <fmt/core.h>

namespace tablefuzz::detail {
namespace {

// Statements that return hash_of(hash, x, salt), for an unsigned `x`. An empty `salt` is 0.
std::vector<std::string> hash_statements(HashBehaviour hash, const std::string& salt) {
  const std::string plus_salt = salt.empty() ? "" : " + " + salt;
  const auto mixed = [&](const std::string& result) -> std::vector<std::string> {
    return {fmt::format("x += {}0x9e3779b97f4a7c15;", salt.empty() ? "" : '(' + salt + " + 1) * "),
            "x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;", "x = (x ^ x >> 27) * 0x94d049bb133111eb;",
            "return " + result + ';'};
  };
  switch (hash.kind) {
    case HashKind::good: break;
    case HashKind::identity: return {"return x" + plus_salt + ';'};
    case HashKind::constant: return {fmt::format("return {}UL{};", hash.amount, plus_salt)};
    case HashKind::few: return mixed(fmt::format("(x ^ x >> 31) % {}", hash.amount));
    case HashKind::low_bits: return mixed(fmt::format("(x ^ x >> 31) << {}", hash.amount));
    case HashKind::high_bits: return mixed(fmt::format("(x ^ x >> 31) >> {}", hash.amount));
    case HashKind::last_slots: return mixed(fmt::format("~((x ^ x >> 31) % {})", hash.amount));
  }
  return mixed("x ^ x >> 31");
}

// What counts a piece of work, and what may fail it. `what` is the word that fails() takes.
std::vector<std::string> work_statements(const CppNeeds& needs, Verb fault, const char* what) {
  std::vector<std::string> statements;
  if (needs.counts_work) statements.emplace_back("++work;");
  if (needs.injected.has(fault)) {
    statements.push_back(fmt::format("if (fails(\"{}\")) throw std::exception();", what));
  }
  return statements;
}

std::vector<std::string> operator+(std::vector<std::string> first,
                                   const std::vector<std::string>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string function_text(const std::string& head, const std::vector<std::string>& statements,
                          const char* indent = "") {
  if (statements.empty()) return fmt::format("{}{} {{}}\n", indent, head);
  if (statements.size() == 1) return fmt::format("{}{} {{ {} }}\n", indent, head, statements[0]);
  std::string text = fmt::format("{}{} {{\n", indent, head);
  for (const std::string& statement : statements)
    text += fmt::format("{}  {}\n", indent, statement);
  return fmt::format("{}{}}}\n", text, indent);
}

Helper function_helper(const char* name, const std::string& head,
                       const std::vector<std::string>& statements) {
  return {name, function_text(fmt::format(fmt::runtime(head), name), statements)};
}

// For a lifetime or a leak, these keep the set of live elements.
std::vector<Helper> lifetime_helpers(bool checked) {
  using Lines = std::vector<std::string>;
  const char* parameters =
      checked ? "(const void* element, std::uint32_t)" : "(const void*, std::uint32_t)";
  return {
      {"assert", "", "<cassert>"},
      {"live", "std::set<const void*> live;\n", "<set>"},
      function_helper(
          "begin_life",
          checked ? "std::uint32_t {}(const void* element)" : "std::uint32_t {}(const void*)",
          {checked ? "return live.insert(element), ++born;" : "return 0;"}),
      function_helper("check_life", std::string("void {}") + parameters,
                      checked ? Lines{"assert(live.count(element) == 1);"} : Lines{}),
      function_helper("end_life", std::string("void {}") + parameters,
                      checked ? Lines{"assert(live.erase(element) == 1);", "--born;"} : Lines{})};
}

// For a fault of the allocator or a leak, these keep the size and the arena of each block.
std::vector<Helper> memory_helpers(const CppNeeds& needs, bool checked, bool refuses_null) {
  std::vector<std::string> allocate;
  if (needs.injected.has(Verb::fail_alloc)) {
    allocate.emplace_back("if (fails(\"alloc\")) throw std::bad_alloc();");
  }
  allocate.emplace_back("void* block = nullptr;");
  allocate.emplace_back(
      "if (posix_memalign(&block, alignment < 8 ? 8 : alignment, count * size)) throw "
      "std::bad_alloc();");
  if (checked) allocate.emplace_back("blocks[block] = {count * size, arena};");
  allocate.emplace_back("return block;");
  std::vector<std::string> deallocate;
  if (checked) {
    if (!refuses_null) deallocate.emplace_back("if (block == nullptr) return;");
    deallocate.emplace_back(
        "assert(blocks.count(block) == 1 && blocks[block] == std::pair(count * size, arena));");
    deallocate.emplace_back("blocks.erase(block);");
  }
  deallocate.emplace_back("std::free(block);");
  return {{"posix_memalign", "", "<cstdlib>"},
          {"blocks", "std::map<void*, std::pair<std::size_t, int>> blocks;\n", "<map>"},
          function_helper(
              "allocate_array",
              "void* {}(std::size_t count, std::size_t size, std::size_t alignment, int arena)",
              allocate),
          function_helper("deallocate_array",
                          "void {}(void* block, std::size_t count, std::size_t size, int arena)",
                          deallocate)};
}

std::vector<Helper> functor_helpers(const MapInstantiation& map, const CppNeeds& needs,
                                    bool foreign) {
  const std::uint32_t modulus = needs.settings.modulus;
  std::vector<std::string> hash = work_statements(needs, Verb::fail_hash, "hash");
  const std::vector<std::string> own = hash + hash_statements(needs.settings.hash, "");
  if (modulus != 0) hash.emplace_back("x = class_of(salt, x);");
  hash = hash + hash_statements(needs.settings.hash, "salt");
  const std::vector<std::string> compare = work_statements(needs, Verb::fail_equal, "equal");
  const std::vector<std::string> equal =
      compare + std::vector<std::string>{modulus != 0
                                             ? "return class_of(salt, x) == class_of(salt, y);"
                                             : "return x == y;"};
  const char* hash_head = "std::size_t {}(int salt, std::size_t x)";
  const char* equal_head = "bool {}(int salt, std::size_t x, std::size_t y)";
  const bool differ = map.constructor.equal && map.shows_equal;
  return {
      {"salt_by_default", "int salt_by_default = 2;\n"},
      {"OwnSalt",
       "struct OwnSalt {\n  OwnSalt() { salt_by_default = 0; }\n"
       "  ~OwnSalt() { salt_by_default = 2; }\n};\n"},
      function_helper("default_salt", "int {}()",
                      {foreign ? "return salt_by_default;" : "return 0;"}),
      function_helper(
          "class_of", "std::size_t {}(int salt, std::size_t x)",
          {fmt::format("return salt == 2 ? x : x % {};",
                       differ ? fmt::format("({} + salt)", modulus) : std::to_string(modulus))}),
      function_helper("hash_plain", hash_head, hash),
      function_helper("hash_owning", hash_head, hash),
      function_helper("equal_plain", equal_head, equal),
      function_helper("equal_owning", equal_head, equal),
      function_helper("own_hash", "std::size_t {}(std::size_t x)", own),
      function_helper("before_copy", "void {}()", work_statements(needs, Verb::fail_copy, "copy")),
      function_helper("before_comparison", "void {}()", compare),
      function_helper("before_move", "void {}()", work_statements(needs, Verb::size, ""))};
}

}  // namespace

std::vector<Helper> short_helpers(const CppNeeds& needs, bool salted) {
  const std::uint32_t modulus = needs.settings.modulus;
  const char* state =
      salted ? "  int salt = 2;  // only a default-constructed one keeps this\n" : "";
  // As those of the real ones are.
  const char* specifier =
      needs.settings.elements == Elements::plain || needs.settings.elements == Elements::large
          ? " noexcept"
          : "";
  std::vector<std::string> hash = work_statements(needs, Verb::fail_hash, "hash");
  if (modulus != 0) hash.push_back(fmt::format("x %= {};", modulus));
  hash = hash + hash_statements(needs.settings.hash, salted ? "salt" : "");
  std::vector<std::string> equal = work_statements(needs, Verb::fail_equal, "equal");
  equal.push_back(modulus != 0 ? fmt::format("return x % {0} == y % {0};", modulus)
                               : "return x == y;");
  const auto functor = [&](const char* name, const char* head,
                           const std::vector<std::string>& body) {
    return Helper{name, fmt::format("struct {} {{\n{}{}}};\n", name, state,
                                    function_text(head + std::string(specifier), body, "  "))};
  };
  return {functor("TestHash", "std::size_t operator()(std::size_t x) const", hash),
          functor("TestEqual", "bool operator()(std::size_t x, std::size_t y) const", equal),
          {"TestAllocator",
           "template <class T>\n"
           "struct TestAllocator : std::allocator<T> {\n"
           "  using std::allocator<T>::allocator;\n"
           "  T* allocate(std::size_t n) {\n"
           "    if (fails(\"alloc\")) throw std::bad_alloc();\n"
           "    return std::allocator<T>::allocate(n);\n"
           "  }\n"
           "};\n",
           "<memory>"}};
}

std::vector<Helper> real_helpers(const MapInstantiation& map, const CppNeeds& needs,
                                 RealParts parts) {
  const bool leak = needs.rule == "leak";
  std::vector<Helper> helpers{{"int64_t", "", "<cstdint>"},
                              {"uint32_t", "", "<cstdint>"},
                              {"strong_ordering", "", "<compare>"},
                              {"born", "std::uint32_t born = 0;\n"}};
  for (const auto& more :
       {lifetime_helpers(leak || needs.rule == "lifetime"),
        memory_helpers(needs, leak || needs.rule == "allocator", parts.refuses_null),
        functor_helpers(map, needs, parts.foreign_salt)}) {
    helpers.insert(helpers.end(), more.begin(), more.end());
  }
  for (const char* name :
       {"Owning", "MoveOnly", "CopyOnly", "ThrowingMove", "Large", "KeyView", "number_in"}) {
    helpers.push_back({name, definition_of(name)});
  }
  const std::string key = type_name(map.arguments[0]);
  const char* number = key == "std::string" ? "number_in(key)"
                       : map.integer_keys   ? "key"
                                            : "key.number()";
  helpers.push_back(function_helper("number_of", "long {}(const " + key + "& key)",
                                    {fmt::format("return {};", number)}));
  for (const char* name :
       {"PlainHash", "PlainEqual", "OwningHash", "OwningEqual", "ArenaAllocator"}) {
    helpers.push_back({name, definition_of(name)});
  }
  if (parts.std_hash && !map.sorted && !map.integer_keys && key != "std::string") {
    helpers.push_back(
        {key,
         fmt::format("template <>\nstruct std::hash<{0}> {{\n  std::size_t operator()(const {0}& "
                     "key) const {{ return own_hash(key.number()); }}\n}};\n",
                     key),
         "<functional>"});
  }
  return helpers;
}

}  // namespace tablefuzz::detail
