// Saved inputs, in either form.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "tablefuzz/script/script.h"

namespace tablefuzz {

// Bytes if the input starts with the magic number, text otherwise. Each of these functions throws
// ScriptError for an input that is unreadable, wrong or past the limits.
Script read_script(std::string_view input, std::string_view source = "script");
Script load_script(const std::filesystem::path& file);

// A file itself, or the inputs under a folder in name order. In a folder, hidden files and the
// notes, reports and reproducers that people keep beside scripts are passed over.
std::vector<std::filesystem::path> list_inputs(const std::filesystem::path& path);
// The same for known bugs that a project's own files name. Git keeps no empty folder, so one that
// is missing counts as empty.
std::vector<std::filesystem::path> list_known(const std::filesystem::path& path);

// "PATH: no such file or folder", with a hint if the path is written as on Windows.
std::string no_such_path(const std::string& path);

}  // namespace tablefuzz
