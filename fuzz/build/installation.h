// Where the command finds the rest of tablefuzz. The build tree has the layout of an installed
// prefix, and every path of ours is relative to the root of either, so both can be moved:
//
//   bin/tablefuzz              the command
//   libexec/tablefuzz/         a program for each built-in subject
//   include/                   the public headers
//   lib/tablefuzz/             the harness, prebuilt
//   share/tablefuzz/           the built-in adapters' sources, and a recipe for each
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace tablefuzz::cli {

using Arguments = std::vector<std::string>;

// The compiler that built the harness, and so must build what is linked with it.
struct Toolchain {
  std::filesystem::path c_compiler;
  std::filesystem::path cxx_compiler;
  std::string version;  // such as "Clang 14.0.6"

  Arguments cxx_flags;        // the language, for C++ sources alone
  Arguments subject_flags;    // optimisation, debug information and assertions
  Arguments sanitizer_flags;  // ASan and UBSan; to compile and to link
  Arguments thread_flags;     // ThreadSanitizer, in their place

  // The rest are empty under GCC, and the tools also where they are not installed.
  Arguments coverage_flags;         // feedback for libFuzzer
  Arguments source_coverage_flags;  // for llvm-cov; to compile and to link
  std::filesystem::path libfuzzer;  // the runtime without a main
  std::filesystem::path lld;
  std::filesystem::path symbolizer;
  std::filesystem::path llvm_cov;
  std::filesystem::path llvm_profdata;
};

const Toolchain& toolchain();

// How to compile a built-in subject again, just as a user's adapter is compiled. Adding
// Toolchain::source_coverage_flags gives a program whose runs llvm-cov can report on.
struct Recipe {
  std::vector<std::filesystem::path> sources;
  Arguments compile_arguments;  // besides the public headers' folder
  Arguments link_arguments;     // besides Installation::link_arguments
};

class Installation {
 public:
  explicit Installation(std::filesystem::path root) : root_(std::move(root)) {}

  // The one that holds the running program, by whatever link it was called, or that built it.
  static Installation of_this_command();

  // The names of the built-in subjects, as --subject takes them.
  std::vector<std::string> subject_names() const;
  // The path of fuzz_lua5_1 for "lua5.1". It may not exist.
  std::filesystem::path subject_program(std::string_view name) const;
  // Throws std::runtime_error if `name` is no built-in subject.
  Recipe recipe(std::string_view name) const;

  std::filesystem::path include_folder() const;

  // What follows a subject's objects in the link command: the harness, with or without the
  // scheduler of threads.
  Arguments link_arguments(bool threads) const;

  // Lets the programs in a folder find this installation.
  void link_from(const std::filesystem::path& folder) const;

 private:
  std::filesystem::path root_;
};

}  // namespace tablefuzz::cli
