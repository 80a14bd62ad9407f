#include "tablefuzz/build/entry_flags.h"

#include <algorithm>
#include <cctype>
#include <optional>
#include <set>
#include <sstream>

#include "tablefuzz/build/tools.h"
#include "tablefuzz/sandbox/process.h"

namespace tablefuzz::cli {

namespace fs = std::filesystem;

namespace {

using Spellings = std::initializer_list<std::string_view>;

bool is_one_of(std::string_view word, Spellings words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

bool begins_with_one_of(std::string_view word, Spellings starts) {
  return std::any_of(starts.begin(), starts.end(),
                     [word](std::string_view start) { return word.starts_with(start); });
}

// An argument in one spelling: "-I src" and "--include-directory=src" are both {"-I", "src"}.
struct Flag {
  std::string name;
  std::string value = {};
};

// The flags whose value may be joined to them, or be the next word. Longer ones come first.
constexpr std::array<std::pair<std::string_view, std::string_view>, 15> valued_flags{
    {{"--include-directory", "-I"},
     {"--define-macro", "-D"},
     {"--undefine-macro", "-U"},
     {"--include", "-include"},
     {"--std", "-std="},
     {"-std=", "-std="},
     {"-include-pch", "-include-pch"},
     {"-include", "-include"},
     {"-imacros", "-imacros"},
     {"-isystem", "-isystem"},
     {"-iquote", "-iquote"},
     {"-idirafter", "-idirafter"},
     {"-I", "-I"},
     {"-D", "-D"},
     {"-U", "-U"}}};

// -Wp,A,B and -Xclang A hand arguments to a later stage. CMake's precompiled headers come that way.
Arguments unwrapped(const Arguments& arguments) {
  Arguments words;
  for (const std::string& word : arguments) {
    if (word.starts_with("-Wp,")) {
      std::istringstream parts(word.substr(4));
      for (std::string part; std::getline(parts, part, ',');) words.push_back(part);
    } else if (word != "-Xclang" && word != "-Xpreprocessor") {
      words.push_back(word);
    }
  }
  return words;
}

std::vector<Flag> flags_among(const Arguments& arguments) {
  const Arguments words = unwrapped(arguments);
  std::vector<Flag> flags;
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string& word = words[index];
    const auto next_word = [&] { return ++index < words.size() ? words[index] : ""; };
    const auto* const valued =
        std::find_if(valued_flags.begin(), valued_flags.end(),
                     [&](auto each) { return word.starts_with(each.first); });
    if (valued != valued_flags.end()) {
      std::string value = word.substr(valued->first.size());
      if (word.starts_with("--") && value.starts_with('=')) value.erase(0, 1);
      flags.push_back({std::string(valued->second), word == valued->first ? next_word() : value});
    } else if (word.starts_with("-X") ||
               is_one_of(word, {"-o", "-x", "-MF", "-MT", "-MQ", "-MJ", "-mllvm", "-target", "-B",
                                "-isysroot", "--sysroot", "--param", "-wrapper", "-load"})) {
      flags.push_back({word, next_word()});
    } else if (word.starts_with('-')) {
      flags.push_back({word == "-ansi" ? "-std=" : word});
    }
  }
  return flags;
}

// Whether a macro would turn assertions off, hide errors from ASan, or break the harness.
bool defeats_checks(const Flag& flag) {
  const std::string name = flag.value.substr(0, flag.value.find_first_of("=("));
  if (flag.name == "-U") return name == "_GLIBCXX_ASSERTIONS";
  const std::string words = '_' + name + '_';
  return holds(words, "_NDEBUG_") || holds(words, "_NO_ASSERT") ||
         holds(words, "_DISABLE_ASSERT") || name.starts_with("TABLEFUZZ_") ||
         is_one_of(name, {"_FORTIFY_SOURCE", "assert", "main"}) ||
         flag.value == "_GLIBCXX_USE_CXX11_ABI=0";
}

bool is_language_flag(std::string_view flag, bool is_c) {
  if (flag == "-pthread") return true;
  const std::string_view kind = flag.substr(0, 2);
  flag.remove_prefix(kind.size());
  const bool is_negated = flag.starts_with("no-");
  if (is_negated) flag.remove_prefix(3);
  if (kind == "-m") {
    // The harness passes floating-point values in SSE registers.
    if (is_one_of(flag, {"sse", "sse2"})) return !is_negated;
    return begins_with_one_of(
        flag, {"arch=", "cpu=", "sse3", "ssse3",  "sse4",    "avx",    "bmi",   "popcnt",
               "lzcnt", "aes",  "vaes", "pclmul", "vpclmul", "crc32",  "cx16",  "fma",
               "f16c",  "sha",  "gfni", "adx",    "movbe",   "prfchw", "rdrnd", "rtm"});
  }
  if (kind != "-f") return false;
  // What a C source has says nothing of the C++ adapter around it.
  if (is_one_of(flag, {"exceptions", "rtti"})) return !is_c;
  return begins_with_one_of(flag, {"template-depth", "constexpr-", "bracket-depth="}) ||
         is_one_of(flag, {"signed-char",
                          "unsigned-char",
                          "char8_t",
                          "permissive",
                          "ms-extensions",
                          "declspec",
                          "gnu-keywords",
                          "asm",
                          "operator-names",
                          "access-control",
                          "aligned-new",
                          "sized-deallocation",
                          "elide-constructors",
                          "wrapv",
                          "strict-overflow",
                          "strict-aliasing",
                          "strict-enums",
                          "delete-null-pointer-checks",
                          "threadsafe-statics",
                          "coroutines",
                          "concepts",
                          "blocks",
                          "openmp",
                          "common",
                          "lax-vector-conversions"});
}

// Whether the flag cannot change what the table's source means, so that nobody would miss it.
bool goes_unsaid(std::string_view flag) {
  return is_one_of(flag, {"-c", "-o", "-x", "-w", "-pipe", "-include-pch"}) ||
         begins_with_one_of(flag, {"-W", "-M", "-O", "-g", "-pedantic", "-fPI", "-fpi",
                                   "-fvisibility", "-fdiagnostics", "-fcolor", "-fmessage"});
}

// What comes before a `..` may be a link, which the system would follow.
fs::path tidied(const fs::path& path) {
  if (!holds(path.native(), "..")) return path.lexically_normal();
  std::error_code unfit;
  const fs::path real = fs::weakly_canonical(path, unfit);
  return unfit ? path : real;
}

void force_header(const Flag& flag, const CompileEntry& entry, EntryFlags& sorted) {
  // If it is not in the entry's folder, the compiler looks on the include path.
  const fs::path beside = tidied(entry.directory / flag.value);
  const std::string header = fs::exists(beside) ? beside.string() : flag.value;
  if (header.starts_with('@')) return sorted.left_out.push_back(flag.name + ' ' + header);
  // For the first -include only, Clang would load the project's precompiled copy of the header.
  if (sorted.forced_headers.empty() && (fs::exists(header + ".gch") || fs::exists(header + ".pch")))
    sorted.preprocessor.insert(sorted.preprocessor.end(), {"-include", "stddef.h"});
  sorted.preprocessor.insert(sorted.preprocessor.end(), {flag.name, header});
  sorted.forced_headers.push_back(header);
}

// The names of the macros that our compiler defines under these flags, unless it refuses them.
std::optional<std::set<std::string>> predefined_macros(const Arguments& flags, bool as_c = false) {
  Arguments command = joined({{toolchain().cxx_compiler, as_c ? "-xc" : "-xc++"}, flags});
  // Clang takes -fopenmp even where its OpenMP library is not installed.
  if (std::count(flags.begin(), flags.end(), "-fopenmp") != 0)
    command.insert(command.end(), {"-include", "omp.h"});
  Child child(joined({command, {"-w", "-E", "-dM", "/dev/null"}}));
  if (!child.wait().success()) return std::nullopt;
  std::set<std::string> names;
  std::istringstream lines(child.output);
  for (std::string word, name, rest; lines >> word >> name && std::getline(lines, rest);)
    names.insert(name);
  return names;
}

// An instruction set has a macro in capitals, such as __AVX2__, and a model of processor has not.
bool processor_has(const std::string& flag, const std::set<std::string>& macros) {
  static const auto native = predefined_macros({"-march=native"});
  if (!native || flag.starts_with("-mno-")) return true;
  return std::all_of(macros.begin(), macros.end(), [](const std::string& name) {
    return native->contains(name) || std::any_of(name.begin(), name.end(), [](unsigned char each) {
             return std::islower(each) != 0;
           });
  });
}

bool is_supported(const std::string& flag) {
  if (is_one_of(flag, {"-std=c++11", "-std=gnu++11", "-std=c++14", "-std=gnu++14", "-std=c++17",
                       "-std=gnu++17", "-std=c++20", "-std=gnu++20", "-pthread", "-fno-exceptions",
                       "-fno-rtti"}))
    return true;
  const auto macros = predefined_macros({flag}, flag.starts_with("-std=") && !holds(flag, "++"));
  return macros && (!flag.starts_with("-m") || processor_has(flag, *macros));
}

// The flag, and then what an older compiler calls the nearest standard that it has.
Arguments spellings_of(const std::string& flag) {
  Arguments spellings{flag};
  if (!flag.starts_with("-std=")) return spellings;
  const std::string family = flag.substr(0, flag.size() - 2);
  if (flag.ends_with("++26")) spellings.push_back(family + "2c");
  if (flag.ends_with("26") || flag.ends_with("2c") || flag.ends_with("23"))
    spellings.push_back(family + (holds(flag, "++") ? "2b" : "2x"));
  return spellings;
}

}  // namespace

EntryFlags sort_flags(const CompileEntry& entry) {
  EntryFlags sorted;
  std::vector<fs::path> system_folders;
  std::vector<fs::path> last_folders;
  for (const Flag& flag : flags_among(entry.arguments)) {
    const auto& [name, value] = flag;
    const bool is_macro = name == "-D" || name == "-U";
    if (is_one_of(name, {"-I", "-iquote", "-isystem", "-idirafter"})) {
      const fs::path folder = tidied(entry.directory / value);
      sorted.preprocessor.push_back(name + folder.string());
      (name == "-I"         ? sorted.search_path.folders
       : name == "-iquote"  ? sorted.search_path.quoted
       : name == "-isystem" ? system_folders
                            : last_folders)
          .push_back(folder);
    } else if ((name == "-include" || name == "-imacros") && !value.empty()) {
      force_header(flag, entry, sorted);
    } else if (is_macro && value[0] != '\0' && !defeats_checks(flag)) {
      sorted.preprocessor.push_back(name + value);
    } else if (name == "-std=" && value.empty()) {  // -ansi
      sorted.language.emplace_back(entry.is_c() ? "-std=c90" : "-std=c++98");
    } else if (name == "-std=" || is_language_flag(name, entry.is_c())) {
      sorted.language.push_back(name + value);
    } else if (!goes_unsaid(name)) {
      sorted.left_out.push_back(is_macro || value.empty() ? name : name + ' ');
      sorted.left_out.back() += value;
    }
  }
  std::vector<fs::path>& folders = sorted.search_path.folders;
  folders.insert(folders.end(), system_folders.begin(), system_folders.end());
  folders.insert(folders.end(), last_folders.begin(), last_folders.end());
  return sorted;
}

void keep_supported(EntryFlags& flags) {
  Arguments kept;
  for (const std::string& flag : flags.language) {
    const Arguments spellings = spellings_of(flag);
    const auto found = std::find_if(spellings.begin(), spellings.end(), is_supported);
    found == spellings.end() ? flags.left_out.push_back(flag) : kept.push_back(*found);
  }
  flags.language = kept;
}

}  // namespace tablefuzz::cli
