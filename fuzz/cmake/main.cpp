// The program that tablefuzz_add_fuzzer and tablefuzz_add_gtest run while CMake configures. It
// reads their arguments and tablefuzz.toml with the command's own code, writes the source of the
// target, and prints CMake commands that say how to compile and link it:
//
//   tablefuzz_cmake_helper fuzzer|gtest TARGET OUTPUT.cpp TOP_SOURCE_FOLDER ARGUMENT...
//
// It runs in the folder of the calling CMakeLists.txt. Unlike the command it needs no CLI11 and no
// fmt, and it never chooses a compiler: the project's own compiler and flags build the target.
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <sstream>
#include <utility>

#include "tablefuzz/build/request.h"
#include "tablefuzz/build/text_files.h"
#include "tablefuzz/check/spelling.h"
#include "tablefuzz/options/project_file.h"

namespace tablefuzz::cli {
namespace {

namespace fs = std::filesystem;
using Kind = OptionInfo::Kind;

std::string keyword_of(const OptionInfo& option) {
  std::string keyword = option.key();
  for (char& letter : keyword)
    letter = letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
  return keyword;
}

// The options that a target can have, and the keywords that only CMake has.
std::vector<OptionInfo> keywords_for(bool is_gtest) {
  std::vector<OptionInfo> keywords{{.name = "config", .paths = Paths::always},
                                   {.kind = Kind::list, .name = "sources"},
                                   {.kind = Kind::list, .name = "libraries"}};
  if (is_gtest) keywords.push_back({.name = "regressions", .paths = Paths::always});
  for (const OptionInfo& option : all_options()) {
    const bool is_of_targets = option.row != OptionInfo::Row::run || option.name == "known";
    if (is_of_targets && option.paths != Paths::in_command && option.name != "compile-commands")
      keywords.push_back(option);
  }
  return keywords;
}

// As cmake_parse_arguments would, but with paths made absolute.
OptionWords parse_arguments(const Words& arguments, const std::vector<OptionInfo>& keywords) {
  OptionWords words;
  const OptionInfo* open = nullptr;  // the keyword that takes the next value
  for (const std::string& argument : arguments) {
    const auto found = std::find_if(keywords.begin(), keywords.end(), [&](const OptionInfo& each) {
      return keyword_of(each) == argument;
    });
    if (found != keywords.end()) {
      open = found->kind == Kind::flag ? nullptr : &*found;
      if (open == nullptr) words[std::string(found->name)] = {"true"};
      continue;
    }
    if (open == nullptr) throw std::runtime_error("unknown arguments: " + argument);
    Words value{argument};
    resolve_paths(*open, fs::current_path(), value);
    Words& values = words[std::string(open->name)];
    if (open->kind != Kind::list) {
      values.clear();
      open = nullptr;
    }
    values.push_back(value.front());
  }
  return words;
}

// The value of an option that takes one, or an empty string.
std::string value_of(OptionWords& words, const std::string& name) {
  return words.contains(name) && !words[name].empty() ? words[name].back() : "";
}

std::size_t count_tables(const OptionWords& words) {
  return words.count("map") + words.count("set") + words.count("adapter");
}

// The nearest tablefuzz.toml, or else where the project's would be. Others may be able to write in
// a folder above the project, so a file there counts only if it is the user's.
fs::path find_file(const fs::path& top) {
  bool is_above = false;
  for (fs::path folder = fs::current_path();; folder = folder.parent_path()) {
    fs::path file = folder / project_file_name;
    struct stat status {};
    if (stat(file.c_str(), &status) == 0 && (!is_above || status.st_uid == geteuid())) return file;
    if (!folder.has_relative_path()) return top / project_file_name;
    is_above |= equivalent(folder, top);
  }
}

#ifdef TABLEFUZZ_HAS_TOML
OptionWords with_file(OptionWords words, const fs::path& path) {
  const ProjectFile file(path);
  const Words names = file.names();
  const bool takes_only_one = !words.contains("subject") && names.size() == 1;
  const auto name = file.find_name(takes_only_one ? names.front() : value_of(words, "subject"));
  if (!name) {
    throw std::runtime_error(path.string() +
                             ": SUBJECT must name one of its subjects: " + comma_separated(names));
  }
  words = file.merged_with(words, *name);
  if (count_tables(words) == 0)
    throw std::runtime_error("that subject of " + path.string() + " has no map, set or adapter");
  return words;
}
#else
OptionWords with_file(const OptionWords& /*words*/, const fs::path& path) {
  throw std::runtime_error("reading " + path.string() +
                           " needs toml++. Install libtomlplusplus-dev, or give the table's "
                           "options as arguments.");
}
#endif

void check_values(OptionWords& words, const std::vector<OptionInfo>& keywords) {
  if (count_tables(words) > 1) throw std::runtime_error("give only one of MAP, SET and ADAPTER");
  for (const OptionInfo& option : keywords) {
    const auto found = words.find(option.name);
    if (found == words.end()) continue;
    Words values;
    for (const std::string& value : found->second) {
      std::istringstream parts(value);
      for (std::string part; std::getline(parts, part, option.splits_at_commas ? ',' : '\0');) {
        values.push_back(option.splits_at_commas ? trimmed(part) : part);
        if (const std::string wrong = check_value(option, values.back()); !wrong.empty())
          throw std::runtime_error(keyword_of(option) + ": " + wrong);
      }
    }
    found->second = values;
  }
}

SubjectChoice subject_of(OptionWords& words) {
  SubjectChoice subject;
  const auto assign = [&]<class Member>(const OptionInfo& option, Member& member) {
    const std::string name(option.name);
    if constexpr (std::is_same_v<Member, bool>) {
      member = value_of(words, name) == "true";
    } else if constexpr (std::is_same_v<Member, Words>) {
      member = words[name];
    } else {
      member = value_of(words, name);
    }
  };
#define TABLEFUZZ_ASSIGN(type, member, initial, ...) \
  assign(TABLEFUZZ_OPTION_INFO(subject, type, member, __VA_ARGS__), subject.member);
  TABLEFUZZ_OPTIONS(TABLEFUZZ_ASSIGN, TABLEFUZZ_OPTION_NONE, TABLEFUZZ_OPTION_NONE,
                    TABLEFUZZ_OPTION_NONE)
#undef TABLEFUZZ_ASSIGN
  return subject;
}

// C++ statements that give the choices to `options`, which is a Choices or a TestOptions.
std::string assignments(OptionWords& words) {
  std::string code;
  const Choices types;
  for_each_choice(types, [&]<class Member>(const OptionInfo& option, const Member& /*unused*/) {
    const std::string member = "options." + std::string(option.member);
    for (const std::string& value : words[std::string(option.name)]) {
      code += "  " + member;
      if (option.kind == Kind::list) {
        code += ".emplace_back(" + in_double_quotes(value) + ')';
      } else if (OptionalEnum<Member>) {
        code += " = decltype(" + member + ")::value_type::";
        code += value;
      } else {
        code += " = " + (std::is_arithmetic_v<Member> ? value : in_double_quotes(value));
      }
      code += ";\n";
    }
  });
  return code;
}

std::string known_list(OptionWords& words) {
  Words paths;
  for (const std::string& path : words["known"]) paths.push_back(in_double_quotes(path));
  return '{' + comma_separated(paths) + '}';
}

// A function is left out if it has nothing to say, so that the user's own sources may define it.
std::string fuzzer_source(OptionWords& words) {
  std::string code;
  if (const std::string chosen = assignments(words); !chosen.empty()) {
    code += "\ntablefuzz::Choices tablefuzz::default_choices() {\n  Choices options;\n" + chosen +
            "  return options;\n}\n";
  }
  if (!words["known"].empty()) {
    code += "\nnamespace tablefuzz {\nstd::vector<std::string> default_known() { return " +
            known_list(words) + "; }\n}\n";
  }
  return code;
}

std::string gtest_source(OptionWords& words, const std::string& suite) {
  return "\nstatic tablefuzz::TestOptions tablefuzz_options() {\n"
         "  tablefuzz::TestOptions options;\n" +
         assignments(words) + "  options.known = " + known_list(words) +
         ";\n  options.regressions = " + in_double_quotes(value_of(words, "regressions")) +
         ";\n  return options;\n}\nTABLEFUZZ_TEST(" + suite +
         ", tablefuzz::make_subject(), tablefuzz_options());\n";
}

// The includes and the definition of make_subject(). All kinds of elements share this one file, and
// tablefuzz-omit.sh defines TABLEFUZZ_WITHOUT_KIND for a kind that does not compile.
std::string subject_source(const BuildRequest& request, std::vector<Elements> kinds) {
  std::string code;
  if (!request.our_header.empty()) code += "#include \"" + request.our_header + "\"\n";
  for (const std::string& header : request.headers) code += "#include \"" + header + "\"\n";
  if (!request.is_map) return code + request.wrapper;
  code += request.map_source({Elements::plain});
  std::erase(kinds, Elements::plain);
  for (const Elements kind : kinds) {
    code += "#ifndef TABLEFUZZ_WITHOUT_" + enumerator_of(kind) + '\n' + request.map_source({kind}) +
            "#else\n" + request.map_source({}, {kind}) + "#endif\n";
  }
  return code;
}

// Prints `set(NAME VALUES...)`.
void set_variable(const char* name, const Words& values) {
  std::cout << "set(" << name;
  for (const std::string& value : values) {
    if (holds(value, ";") || holds(value, "]====]"))
      throw std::runtime_error("CMake cannot take the value " + value);
    std::cout << " [====[" << value << "]====]";
  }
  std::cout << ")\n";
}

// CMake drops an option that it has seen before, such as a second -Xclang, unless it is part of
// such a group.
Words as_one_group(const Arguments& arguments) {
  std::string group = "SHELL:";
  for (const std::string& argument : arguments) group += ' ' + in_double_quotes(argument);
  return arguments.empty() ? Words() : Words{group};
}

// target_link_libraries takes a word without a dash for a library, and copies any other to the
// command line as it is. So a flag and its value become one item, in quotes where they are needed.
Words link_items(const Arguments& arguments) {
  const auto for_shell = [](const std::string& word) {
    return holds(word, " ") ? in_double_quotes(word) : word;
  };
  Words items;
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    if (*word == "-L" || *word == "-l" || *word == "-Xlinker") {
      items.push_back(*word + ' ');
      items.back() += for_shell(*++word);
    } else {
      items.push_back(word->starts_with('-') ? word->substr(0, 2) + for_shell(word->substr(2))
                                             : *word);
    }
  }
  return items;
}

void print_variables(const BuildRequest& request, OptionWords& words) {
  Words sources = words["sources"];
  sources.insert(sources.end(), request.subject_sources.begin(), request.subject_sources.end());
  sources.insert(sources.end(), request.sources.begin(), request.sources.end());
  set_variable("sources", sources);
  set_variable("libraries", words["libraries"]);
  set_variable("link_items", link_items(request.link_arguments));
  set_variable("common_flags", as_one_group(request.common_arguments));
  set_variable("header_flags", request.header_folders);
  set_variable("c_flags", request.c_arguments);
  set_variable("cxx_flags", request.cxx_arguments);
  set_variable("threads", words["threads"]);
  set_variable("notes", request.notes);
}

// Writing the same text again would make the target compile again.
void write_if_changed(const fs::path& file, const std::string& text) {
  if (read_whole(file) != text) write_whole(file, text);
}

void describe_target(bool is_gtest, const std::string& suite, const fs::path& output,
                     const fs::path& top, const Words& arguments) {
  const std::vector<OptionInfo> keywords = keywords_for(is_gtest);
  OptionWords words = parse_arguments(arguments, keywords);
  const bool has_table =
      count_tables(words) + words.count("sources") + words.count("libraries") > 0;
  fs::path file = value_of(words, "config");
  if (file.empty() && (words.contains("subject") || !has_table)) file = find_file(top);
  if (!file.empty() && !exists(file))
    throw std::runtime_error("give MAP, SET, ADAPTER or SOURCES, or write " + file.string());
  if (!file.empty()) words = with_file(words, file);
  set_variable("project_file", {file});
  check_values(words, keywords);

  const SubjectChoice subject = subject_of(words);
  BuildRequest request = make_request(subject);
  if (!subject.compile_commands.empty()) {
    request.notes.emplace_back(
        "compile-commands is not read here; name the table's own target under LIBRARIES");
  }
  std::string table = subject_source(request, default_elements(subject, words["skip"]));
  // An adapter has a source of its own, so that the user's standard and flags apply to it alone.
  const bool is_apart = !request.wrapper.empty();
  set_variable("adapter_is_apart", {is_apart ? "ON" : "OFF"});
  if (is_apart) {
    const fs::path apart = fs::path(output).replace_extension("adapter.cpp");
    write_if_changed(apart, std::exchange(table, "#include \"tablefuzz/subject/subject.h\"\n"));
    words["sources"].push_back(apart);
  }
  write_if_changed(output, (is_gtest ? "#include \"tablefuzz/gtest.h\"\n"
                                     : "#include \"tablefuzz/subject/choices.h\"\n") +
                               table +
                               (is_gtest ? gtest_source(words, suite) : fuzzer_source(words)));
  print_variables(request, words);
}

}  // namespace
}  // namespace tablefuzz::cli

int main(int count, char** arguments) {
  const tablefuzz::Words words(arguments + 1, arguments + count);
  int status = EXIT_SUCCESS;
  try {
    if (words.size() < 4) throw std::runtime_error("only CMake runs this program");
    tablefuzz::cli::describe_target(words[0] == "gtest", words[1], words[2], words[3],
                                    {words.begin() + 4, words.end()});
  } catch (const std::exception& error) {
    std::cerr << error.what();
    status = EXIT_FAILURE;
  }
  // A fuzzing service's flags add LeakSanitizer, whose check at exit fails in a container that
  // forbids ptrace.
  std::cout.flush();
  std::_Exit(status);
}
