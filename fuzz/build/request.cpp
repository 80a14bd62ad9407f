#include "tablefuzz/build/request.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "tablefuzz/build/text_files.h"
#include "tablefuzz/check/spelling.h"

namespace tablefuzz::cli {

namespace fs = std::filesystem;

namespace {

#ifdef _LIBCPP_VERSION
constexpr bool uses_libcxx = true;
#else
constexpr bool uses_libcxx = false;
#endif

bool among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

std::string stripped(const std::string& text, const char* edges) {
  const std::size_t first = text.find_first_not_of(edges);
  if (first == std::string::npos) return "";
  return text.substr(first, text.find_last_not_of(edges) + 1 - first);
}

bool is_name_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

// The length of the comment or the literal in quotes that begins at this place, or 0.
std::size_t comment_or_literal_at(std::string_view text, std::size_t at) {
  const std::string_view rest = text.substr(at);
  const auto through = [rest](std::string_view end, std::size_t from) {
    return std::min(rest.find(end, from), rest.size()) + end.size();
  };
  if (rest.starts_with("//")) return through("\n", 2);
  if (rest.starts_with("/*")) return through("*/", 2);
  const char before = at == 0 ? ' ' : text[at - 1];
  if (rest[0] == '"' && before == 'R')
    return through(')' + std::string(rest.substr(1, rest.find('(') - 1)) + '"', 1);
  // An apostrophe within a number only separates its digits.
  if (rest[0] != '"' && (rest[0] != '\'' || is_name_letter(before))) return 0;
  std::size_t end = 1;
  while (end < rest.size() && rest[end] != rest[0] && rest[end] != '\n')
    end += rest[end] == '\\' ? 2 : 1;
  return end + 1;
}

// Splits C++ roughly into tokens, and puts one space around each: "f(x1)" gives " f ( x1 ) ".
// Comments and literals in quotes are left out.
std::string tokens_of(std::string_view text) {
  std::string tokens = " ";
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (const std::size_t length = comment_or_literal_at(text, at)) {
      at += length - 1;
      continue;
    }
    if (std::isspace(static_cast<unsigned char>(text[at])) != 0) continue;
    tokens += text[at];
    if (!is_name_letter(text[at]) || at + 1 == text.size() || !is_name_letter(text[at + 1]))
      tokens += ' ';
  }
  return tokens;
}

fs::path existing_file(const fs::path& file) {
  if (!fs::is_regular_file(file)) throw std::runtime_error("no such file: " + file.string());
  return fs::absolute(file);
}

void sort_arguments(const Arguments& arguments, BuildRequest& request) {
  for (auto at = arguments.begin(); at != arguments.end(); ++at) {
    const std::string& word = *at;
    const bool is_file = !word.starts_with('-');
    const std::string extension = fs::path(word).extension().string();
    if (is_file && among(extension, {".c", ".cc", ".cpp", ".cxx", ".c++", ".C"})) {
      request.sources.push_back(existing_file(word));
      continue;
    }
    Arguments* sort = &request.common_arguments;
    if (word.starts_with("-std=")) {
      sort = word.find("++") == std::string::npos ? &request.c_arguments : &request.cxx_arguments;
    } else if ((is_file && !word.starts_with('@')) || word.starts_with("-l") ||
               word.starts_with("-L") || word.starts_with("-Wl,") || word == "-Xlinker") {
      sort = &request.link_arguments;
    }
    sort->push_back(word);
    if (among(word, {"-I", "-D", "-U", "-L", "-l", "-x", "-include", "-imacros", "-isystem",
                     "-iquote", "-idirafter", "-isysroot", "--sysroot", "-Xlinker", "-Xclang",
                     "-mllvm", "-target"})) {
      if (++at == arguments.end()) throw std::runtime_error(word + " after -- needs a value");
      sort->push_back(*at);
    }
  }
}

// Whether the argument is -std= with one of these years.
bool is_standard_of(const std::string& word, std::initializer_list<std::string_view> years) {
  return word.starts_with("-std=") && among(word.substr(word.size() - 2), years);
}

// An adapter is compiled under the user's standard. Our other headers need C++20, which serves most
// code that was written for an earlier one.
void choose_standard(BuildRequest& request) {
  if (request.cxx_arguments.empty()) return;
  // As for a compiler, the last one counts.
  const std::string given = request.cxx_arguments.back();
  const bool is_adapter = !request.wrapper.empty();
  const std::string year = is_adapter ? "14" : "20";
  request.cxx_arguments = {given};
  if (!is_standard_of(given, {"98", "03", "0x", "11"}) &&
      (is_adapter || !is_standard_of(given, {"1y", "14", "1z", "17"})))
    return;
  request.replaced_standard = given;
  request.cxx_arguments = {given.substr(0, given.size() - 2) + year};
  const std::string who = is_adapter       ? "an adapter"
                          : request.is_set ? "--set"
                          : request.is_map ? "--map"
                                           : "a Subject";
  request.notes.push_back(who + " needs C++" + year + ", so " + request.cxx_arguments.back() +
                          " takes the place of " + given);
}

// The harness is built beforehand, and shares standard containers with the code under test.
void keep_library_layout(BuildRequest& request) {
  for (std::string& word : request.common_arguments) {
    const std::string macro = word.substr(0, word.find('='));
    if (among(macro, {"-D_GLIBCXX_DEBUG", "_GLIBCXX_DEBUG"})) {
      word = macro.starts_with('-') ? "-D_GLIBCXX_ASSERTIONS" : "_GLIBCXX_ASSERTIONS";
      request.notes.emplace_back(
          "-D_GLIBCXX_DEBUG changes the containers that tablefuzz shares with the table, so "
          "-D_GLIBCXX_ASSERTIONS takes its place");
    } else if (among(word, {"-m32", "-D_GLIBCXX_USE_CXX11_ABI=0", "_GLIBCXX_USE_CXX11_ABI=0"}) ||
               (word == "-stdlib=libc++" && !uses_libcxx)) {
      throw std::runtime_error("tablefuzz was built without " + word +
                               ", and cannot be linked with code that has it");
    }
  }
}

void add_header(const std::string& given, BuildRequest& request) {
  std::string header = fs::is_regular_file(given) ? given : stripped(given, " \t\r\n<>\"");
  // The compiler itself turns -include into a line of source.
  if (header.empty() || header.find_first_of("\"\n\r") != std::string::npos) {
    throw std::runtime_error("--include needs a header's name or path, not " +
                             in_double_quotes(given));
  }
  if (fs::is_regular_file(header)) {
    // A library's headers name each other from their own folder, or from the one above.
    const fs::path file = fs::absolute(header);
    const fs::path folder = file.parent_path();
    request.header_folders.push_back("-idirafter" + folder.string());
    request.header_folders.push_back("-idirafter" + (folder / "..").string());
    header = file.string();
  }
  request.headers.push_back(header);
}

// Whether the text is a type's name, with or without template arguments. It may have no character
// that could end a declaration, or begin a comment, a string or a directive.
bool is_type_name(const std::string& text) {
  constexpr std::string_view openers = "<([";
  constexpr std::string_view closers = ">)]";
  std::string open;
  std::string outline;  // with each name as N, and nothing between its outermost brackets
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    const std::string_view rest = std::string_view(text).substr(at);
    const bool is_digraph =
        rest.starts_with(":>") || (rest.starts_with("<:") && !rest.starts_with("<::"));
    if (is_digraph || !(is_name_letter(letter) || holds(":<>, *&()[]+-", {&letter, 1})))
      return false;
    if (const std::size_t index = closers.find(letter); index != std::string_view::npos) {
      if (!open.ends_with(openers[index])) return false;
      open.pop_back();
    }
    if (open.empty() && !is_name_letter(letter)) outline += letter;
    if (open.empty() && is_name_letter(letter) && !outline.ends_with('N'))
      outline += std::isdigit(letter) != 0 ? letter : 'N';
    if (holds(openers, {&letter, 1})) open += letter;
  }
  std::string_view rest = outline;
  const auto take = [&rest](std::string_view part) {
    const bool is_there = rest.starts_with(part);
    if (is_there) rest.remove_prefix(part.size());
    return is_there;
  };
  take("::");
  do {
    if (!take("N<>") && !take("N <>") && !take("N")) return false;
  } while (take("::"));
  return rest.empty();
}

std::string make_subject_source(const std::string& function, const std::string& name,
                                const std::string& more_arguments = "") {
  return "std::unique_ptr<tablefuzz::Subject> tablefuzz::make_subject() {\n  return " + function +
         "(\"" + name + '"' + more_arguments + ");\n}\n";
}

void add_map(const SubjectChoice& choice, BuildRequest& request) {
  request.is_map = true;
  request.is_set = choice.map.empty();
  request.title = stripped(request.is_set ? choice.set : choice.map, " \t\r\n");
  if (!is_type_name(request.title)) {
    const std::string option = request.is_set ? "set" : "map";
    const std::string example = "std::unordered_" + option;
    throw std::runtime_error("--" + option + " needs a template's name or a class, such as " +
                             example + " or '" + example +
                             (request.is_set ? "<int>" : "<int, int>") + "', not " +
                             in_double_quotes(request.title));
  }
  request.our_header = "tablefuzz/map.h";
  for (const std::string& header : choice.includes) add_header(header, request);
}

// Whether the file implements a Subject itself. One that only includes other files is taken for an
// Adapter's.
bool is_own_subject(const std::string& text, const std::string& tokens) {
  if (holds(tokens, " make_subject ( ) { ")) return true;
  if (holds(tokens, " struct Adapter ") || holds(tokens, " class Adapter ") ||
      holds(tokens, " using Adapter "))
    return false;
  return holds(tokens, " make_subject ( ") || holds(text, "tablefuzz/subject/subject.h");
}

// The names like concurrent_erase_below or read_only_contains that the file gives a value, each of
// which may declare the role of an operation of its own.
std::set<std::string> role_names(const std::string& tokens) {
  std::set<std::string> names;
  for (const char* prefix : {" concurrent_", " read_only_"}) {
    for (std::size_t at = 0; (at = tokens.find(prefix, at)) != tokens.npos;) {
      const std::size_t end = tokens.find(' ', ++at);
      if (among(tokens.substr(end, 3), {" = ", " { "})) names.insert(tokens.substr(at, end - at));
    }
  }
  return names;
}

void add_adapter(const SubjectChoice& choice, BuildRequest& request) {
  request.title = choice.adapter;
  const fs::path file = existing_file(choice.adapter);
  const std::string text = read_whole(file);
  const std::string tokens = tokens_of(text);
  if (is_own_subject(text, tokens)) return request.subject_sources.push_back(file);
  request.our_header = "tablefuzz/adapter.h";
  for (const std::string& header : choice.includes) add_header(header, request);
  add_header(file.string(), request);
  std::string roles;
  for (const std::string& name : role_names(tokens)) {
    request.wrapper += "namespace tablefuzz_roles { TABLEFUZZ_DETAIL_CONSTANT(" + name + ") }\n";
    roles += ", tablefuzz_roles::constant_" + name;
  }
  request.wrapper += "TABLEFUZZ_DETAIL_FINDER(TablefuzzFinder);\n" +
                     make_subject_source("adapter_subject<::Adapter" + roles + ">",
                                         safe_in_quotes(file.stem()), ", TablefuzzFinder()");
}

// The names like tablefuzz_audit that the file declares or calls.
std::set<std::string> hook_names(const fs::path& file) {
  const std::string text = read_whole(file);
  const std::string tokens = holds(text, "tablefuzz_") ? tokens_of(text) : "";
  std::set<std::string> names;
  for (std::size_t at = 0; (at = tokens.find(" tablefuzz_", at)) != tokens.npos;) {
    const std::size_t end = tokens.find(' ', ++at);
    if (tokens.compare(end, 3, " ( ") == 0) names.insert(tokens.substr(at, end - at));
  }
  return names;
}

// Defines a function for each hook that the headers name. By that, add_own_hooks can warn of one
// which is in a namespace where it is not found.
std::string marks_of_hooks(const Arguments& headers) {
  std::set<std::string> names;
  for (const std::string& header : headers) names.merge(hook_names(header));
  std::string source;
  for (const std::string hook : {"audit", "operations"}) {
    if (names.contains("tablefuzz_" + hook))
      source += "extern \"C\" void tablefuzz_detail_names_" + hook + "() {}\n";
  }
  return source;
}

void warn_of_misspelt_hooks(BuildRequest& request) {
  const std::vector<std::string> known{
      "tablefuzz_audit",  "tablefuzz_operations", "tablefuzz_make",    "tablefuzz_hash",
      "tablefuzz_malloc", "tablefuzz_calloc",     "tablefuzz_realloc", "tablefuzz_free",
      "tablefuzz_save",   "tablefuzz_load",       "tablefuzz_maintain"};
  std::set<std::string> names;
  for (const std::string& header : request.headers) names.merge(hook_names(header));
  for (const fs::path& source : request.sources) names.merge(hook_names(source));
  for (const std::string& name : names) {
    if (std::find(known.begin(), known.end(), name) != known.end()) continue;
    request.notes.push_back("warning: tablefuzz does not call " + name + ": was " +
                            nearest_names(name, known, 1).front() + " meant?");
  }
}

// A hook in a source that is compiled apart would never be called, unless a header declares it.
void refuse_unseen_hooks(const BuildRequest& request) {
  for (const std::string hook : {"tablefuzz_audit", "tablefuzz_operations"}) {
    const auto names_hook = [&hook](const fs::path& file) {
      return hook_names(file).contains(hook);
    };
    const auto source = std::find_if(request.sources.begin(), request.sources.end(), names_hook);
    if (source == request.sources.end() ||
        std::any_of(request.headers.begin(), request.headers.end(), names_hook))
      continue;
    throw std::runtime_error(
        source->string() + " has " + hook +
        ", which would never be called: give --include the path of a header that declares it");
  }
}

}  // namespace

std::vector<Elements> default_elements(const SubjectChoice& choice,
                                       const std::vector<std::string>& skip) {
  std::vector<Elements> kinds;
  for (std::size_t index = 0; index < elements_names.size(); ++index) {
    const auto kind = static_cast<Elements>(index);
    const bool is_skipped = std::any_of(skip.begin(), skip.end(), [kind](const std::string& word) {
      return canonical_name(word) == name_of(kind);
    });
    if (!is_skipped && (kind != Elements::move_only || choice.move_only)) kinds.push_back(kind);
  }
  return kinds;
}

std::string_view name_of(Elements kind) { return elements_names[static_cast<std::size_t>(kind)]; }

std::string enumerator_of(Elements kind) {
  std::string name(name_of(kind));
  std::replace(name.begin(), name.end(), '-', '_');
  return name;
}

std::string in_double_quotes(std::string_view text) {
  constexpr std::string_view special = "\"\\\n\r\t";
  constexpr std::string_view escaped = "\"\\nrt";
  std::string literal = "\"";
  for (const char letter : text) {
    const std::size_t index = special.find(letter);
    literal += index == special.npos ? std::string{letter} : std::string{'\\', escaped[index]};
  }
  return literal + '"';
}

std::string safe_in_quotes(std::string name) {
  for (char& letter : name) {
    if (!is_name_letter(letter) && letter != '.' && letter != '-' && letter != '+') letter = '_';
  }
  return name;
}

std::string BuildRequest::map_source(const std::vector<Elements>& kinds,
                                     const std::vector<Elements>& failed) const {
  std::string text;
  for (const Elements kind : kinds) {
    text += is_set ? "TABLEFUZZ_DETAIL_ADD(true, " : "TABLEFUZZ_DETAIL_ADD(false, ";
    text += enumerator_of(kind) + ", " + title + ");\n";
  }
  for (const Elements kind : failed)
    text += "TABLEFUZZ_DETAIL_ADD_FAILED(" + enumerator_of(kind) + ");\n";
  if (kinds.empty() || kinds.front() != Elements::plain) return text;
  return text + marks_of_hooks(headers) + make_subject_source("detail::added_map_subject", title);
}

BuildRequest make_request(const SubjectChoice& choice, Recipe built_in) {
  BuildRequest request;
  if (!choice.adapter.empty()) {
    add_adapter(choice, request);
  } else if (choice.needs_compiling()) {
    add_map(choice, request);
  } else {
    request.title = choice.name;
    request.subject_sources = std::move(built_in.sources);
    request.common_arguments = std::move(built_in.compile_arguments);
    request.link_arguments = std::move(built_in.link_arguments);
  }
  sort_arguments(choice.compiler_arguments, request);
  choose_standard(request);
  keep_library_layout(request);
  if (request.our_header.empty()) return request;
  refuse_unseen_hooks(request);
  warn_of_misspelt_hooks(request);
  if (!request.wrapper.empty()) request.wrapper += marks_of_hooks(request.headers);
  return request;
}

}  // namespace tablefuzz::cli
