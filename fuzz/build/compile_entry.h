// Reads a compile_commands.json, which CMake, Meson and Bear write. Nothing in it is ever run.
#pragma once

#include <filesystem>
#include <vector>

#include "tablefuzz/build/installation.h"

namespace tablefuzz::cli {

// How a project compiles one source.
struct CompileEntry {
  std::filesystem::path directory;  // absolute; paths among the arguments start from here
  std::filesystem::path file;       // absolute
  // Those that follow the compiler's name, with each @file replaced by its words.
  Arguments arguments;
  std::vector<std::filesystem::path> missing_response_files = {};

  bool is_c() const { return file.extension() == ".c"; }
};

// Throws std::runtime_error, as "FILE: cause".
std::vector<CompileEntry> read_compile_commands(const std::filesystem::path& file);

}  // namespace tablefuzz::cli
