// What is to be compiled for a subject: the source that we generate, and the user's compiler
// arguments, checked and sorted. The program in fuzz/cmake/ shares request.cpp, so it uses no fmt.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tablefuzz/build/installation.h"
#include "tablefuzz/build/subject_choice.h"
#include "tablefuzz/script/settings.h"

namespace tablefuzz::cli {

struct BuildRequest {
  std::string title;  // for messages: the table's name, or the adapter's path

  bool is_map = false;  // by --map or --set: a template, or a class
  bool is_set = false;
  // A source of ours that defines make_subject() around a struct Adapter.
  std::string wrapper;
  // What a generated source includes: one header of ours, then the user's. Those come in through
  // -include, so that no path is ever written into a source.
  std::string our_header;
  Arguments headers;
  Arguments header_folders;  // as arguments

  std::vector<std::filesystem::path> subject_sources;  // those that define make_subject()
  std::vector<std::filesystem::path> sources;
  Arguments common_arguments;
  Arguments cxx_arguments;
  Arguments c_arguments;
  Arguments link_arguments;

  std::string replaced_standard;   // the user's -std=, if it is too old
  std::vector<std::string> notes;  // on what was changed in the user's arguments

  // The source that instantiates a map for `kinds` of elements, and records that `failed` do not
  // compile. The one with plain elements also defines make_subject().
  std::string map_source(const std::vector<Elements>& kinds,
                         const std::vector<Elements>& failed = {}) const;
};

// Throws std::runtime_error for a name that is no type's, a file that is missing, or an argument
// that the harness cannot be linked with. `built_in` is for a subject that is no map, set or
// adapter.
BuildRequest make_request(const SubjectChoice& choice, Recipe built_in = {});

// The kinds of elements that a search covers, given the names after --skip.
std::vector<Elements> default_elements(const SubjectChoice& choice,
                                       const std::vector<std::string>& skip);

std::string_view name_of(Elements kind);
// The kind's name in C++, such as "copy_only".
std::string enumerator_of(Elements kind);

// The text as a C++ string literal.
std::string in_double_quotes(std::string_view text);
// A file's name, changed so that it can stand in a string literal.
std::string safe_in_quotes(std::string name);

}  // namespace tablefuzz::cli
