// Turns addresses in a program into functions and source lines.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace tablefuzz {

// Children leave their stack traces as addresses, since starting a symbolizer takes far longer than
// a run. Each address is looked up once, here.
class Symbolizer {
 public:
  // `command` takes the arguments of addr2line. Without one, addresses stay as they are.
  explicit Symbolizer(std::vector<std::string> command = {}) : command_(std::move(command)) {}

  // The lines of a sanitizer's report, with each frame such as "    #0 (module+0x12ab)" named.
  std::vector<std::string> name_frames(const std::vector<std::string>& lines);
  // The step_place_of each stack of such frames.
  std::vector<std::string> places_of(const std::vector<std::vector<std::string>>& stacks);
  // For each address in the module, the "path:line:column" of the user's code that it is part of.
  // Empty for one in other code.
  std::vector<std::string> lines_at(const std::string& module,
                                    std::span<const std::uintptr_t> offsets) const;

 private:
  using Address = std::pair<std::string, std::string>;  // a module, and an offset into it

  void look_up(const std::string& module, const std::vector<std::string>& offsets);

  std::vector<std::string> command_;
  std::map<Address, std::vector<std::string>> frames_;  // several where calls were inlined
};

bool is_frame(std::string_view line);

// The function's name without its return type, template arguments and parameters, which may be a
// screen long.
std::string function_name(std::string_view signature);

// The name of each source file that the command writes around a user's table.
inline constexpr std::string_view generated_source = "tablefuzz-generated.cpp";

enum class Author : std::uint8_t { runtime, tablefuzz, standard_library, user };
// Whose code a named frame, or a source path, is in.
Author author_of(std::string_view frame);

// "file:line" without folders, or "module+offset".
std::string short_place(std::string_view frame);

// The short place of the innermost frame of the user's own code, in the first stack among the
// lines. If there is none, that of the standard library's innermost frame. It is empty if all
// frames are ours or the runtime's.
std::string place_of(const std::vector<std::string>& lines);

}  // namespace tablefuzz
