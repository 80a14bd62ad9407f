// How options are read. Each option is one row of subject/option_table.h, and this header turns
// those rows into data that a loop can read.
//
// The command line, tablefuzz.toml and the arguments of CMake's functions are each first read into
// OptionWords, which is text. project_file.h merges the file's words with the others. The command
// then parses the result into its structs, and the program in fuzz/cmake/ prints it as C++.
//
// A project that fetches tablefuzz compiles this folder while CMake runs, before any library is
// built. So it uses neither fmt nor CLI11, and only project_file.cpp uses toml++.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <span>
#include <type_traits>

#include "tablefuzz/check/plan.h"
#include "tablefuzz/script/script.h"
#include "tablefuzz/subject/choices.h"

namespace tablefuzz {

using Words = std::vector<std::string>;
// The values of each option that was given, by its name. A flag's value is "true" or "false".
using OptionWords = std::map<std::string, Words, std::less<>>;

inline constexpr const char* default_out = "tablefuzz-out";
inline constexpr std::array<std::string_view, 4> printed_forms{"text", "lua", "cpp", "test"};

// Which of an option's values are paths, and so are relative to the file that gives them.
enum class Paths : std::uint8_t {
  none,
  always,
  if_found,    // those that name a file there; the compiler searches for the others
  in_flags,    // likewise, also after -I and similar flags
  in_command,  // likewise, each word of a shell command
};

struct OptionInfo {
  enum class Row : std::uint8_t { subject, choice, run };
  enum class Kind : std::uint8_t { flag, whole_number, text, list };

  // These follow from the row's kind, type and member.
  Row row = Row::run;
  Kind kind = Kind::text;
  std::string_view member = {};

  // A row gives these, in this order.
  std::string_view name = {};   // on the command line, without its dashes
  std::string_view value = {};  // what --help calls the value
  std::string_view help = {};
  std::string_view commands = {};                // those that take it, if not all do
  std::string_view plural = {};                  // its key, if that is not its name
  std::span<const std::string_view> words = {};  // all its values; an enum's in their order
  std::uint64_t most = 0;                        // if not 0, the value is from 1 to this
  Paths paths = Paths::none;
  bool ignores_case = false;
  bool splits_at_commas = false;
  bool adds_checks = false;  // it is a RUN row that a replay needs too
  bool is_internal = false;  // the command passes it to a subject's program; --help omits it

  // Its key in tablefuzz.toml. CMake's keyword is the same in capitals, with `_` for `-`.
  std::string key() const { return std::string(plural.empty() ? name : plural); }
  bool is_taken_by(std::string_view command) const;
  // Whether the command that replays a finding must repeat it.
  bool describes_subject() const { return row != Row::run || adds_checks; }
};

// A member may be a bool, a number, a string or a path, an optional number or enum, or a vector of
// strings or paths.
template <class Member>
constexpr OptionInfo::Kind option_kind() {
  if constexpr (std::is_same_v<Member, bool>) {
    return OptionInfo::Kind::flag;
  } else if constexpr (requires(Member optional) { optional.has_value(); }) {
    return option_kind<typename Member::value_type>();
  } else if constexpr (requires(Member vector) { vector.emplace_back(); }) {
    return OptionInfo::Kind::list;
  } else {
    return std::is_integral_v<Member> ? OptionInfo::Kind::whole_number : OptionInfo::Kind::text;
  }
}

template <class Member>
concept OptionalEnum = std::is_enum_v<typename Member::value_type>;

#define TABLEFUZZ_OPTION_INFO(its_row, type, its_member, ...)                            \
  OptionInfo {                                                                           \
    .row = OptionInfo::Row::its_row, .kind = option_kind<type>(), .member = #its_member, \
    __VA_ARGS__                                                                          \
  }

// Calls visit(info, member) for each member of a Choices, which may be const.
void for_each_choice(auto& choices, const auto& visit) {
#define TABLEFUZZ_VISIT(type, member, initial, ...) \
  visit(TABLEFUZZ_OPTION_INFO(choice, type, member, __VA_ARGS__), choices.member);
  TABLEFUZZ_OPTIONS(TABLEFUZZ_OPTION_NONE, TABLEFUZZ_VISIT, TABLEFUZZ_OPTION_NONE,
                    TABLEFUZZ_OPTION_NONE)
#undef TABLEFUZZ_VISIT
}

// The SUBJECT, CHOICE and RUN rows, in the table's order.
std::span<const OptionInfo> all_options();

// Whether the values on a command line add to those in tablefuzz.toml, and do not replace them.
inline bool adds_up(std::string_view option) { return option == "habit" || option == "flags"; }

// Says what is wrong with one value of the option, or nothing. It also respells the value, as
// "Basic" to "basic" and "010" to "10".
std::string check_value(const OptionInfo& option, std::string& value);

// Changes values whose paths are relative to `folder`, so that they hold in the working folder.
void resolve_paths(const OptionInfo& option, const std::filesystem::path& folder, Words& values);

std::string lower_case(std::string text);
// "a, b, c"
std::string comma_separated(const Words& words);

}  // namespace tablefuzz
