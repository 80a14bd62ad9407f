#include "tablefuzz/targets/entry.h"

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "tablefuzz/script/bytes.h"
#include "tablefuzz/script/load.h"
#include "tablefuzz/search/generate/mutator.h"
#include "tablefuzz/targets/bare_target.h"

namespace tablefuzz {
namespace {

// A fuzzer calls plain functions, so there is one of these for the process.
struct Target {
  Mutator mutator;
  RunScript run;
  bool has_mutated = false;
};
Target* current_target = nullptr;

Target& target() {
  if (current_target == nullptr) {
    const auto bare = std::make_shared<BareTarget>();
    take_over_entry(generator_options_for(bare->plan()),
                    [bare](Script& script, std::string_view /*bytes*/) {
                      bare->run(script, entry_has_mutated());
                    });
  }
  return *current_target;
}

std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

// A fuzzer may hand over any bytes. Those that are not a script count as an empty one.
Script script_in(std::string_view input) {
  try {
    return read_script(input);
  } catch (const ScriptError&) {
    return {};
  }
}

bool is_text(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  return std::all_of(std::istreambuf_iterator<char>(stream), {}, [](unsigned char byte) {
    return std::isprint(byte) != 0 || std::isspace(byte) != 0;
  });
}

// A hand-written script with a mistake would otherwise pass as an empty one. So each .ops file must
// parse, and so must any text file that is named as an argument. A fuzzer passes its own inputs in
// folders or hidden files, which need not.
void refuse_mistyped_scripts(std::span<char*> arguments) {
  constexpr int unable_status = 2;
  try {
    for (const std::filesystem::path path : arguments) {
      std::error_code unreadable;
      const bool is_file = std::filesystem::is_regular_file(path, unreadable);
      if (!is_file && !std::filesystem::is_directory(path, unreadable)) continue;
      for (const std::filesystem::path& file : list_inputs(path)) {
        const bool is_named = is_file && !file.filename().string().starts_with('.');
        if (file.extension() == ".ops" || (is_named && is_text(file))) load_script(file);
      }
    }
  } catch (const ScriptError& error) {
    std::fprintf(stderr, "tablefuzz: %s\n", error.what());
    std::_Exit(unable_status);
  }
}

std::size_t hand_back(const Script& script, std::uint8_t* data, std::size_t most_bytes) {
  target().has_mutated = true;
  return encode(script, most_bytes).copy(reinterpret_cast<char*>(data), most_bytes);
}

}  // namespace

[[gnu::weak]] Choices default_choices() { return {}; }
[[gnu::weak]] std::vector<std::string> default_known() { return {}; }

void take_over_entry(const GeneratorOptions& allowed, RunScript run) {
  // Never destroyed: a fuzzer may exit from any thread or signal.
  current_target = new Target{Mutator(allowed), std::move(run)};
}

bool entry_has_mutated() { return target().has_mutated; }

// Sets up the target before the fuzzer starts threads or timers. A program may define its own.
extern "C" [[gnu::weak]] int LLVMFuzzerInitialize(int* count, char*** arguments) {
  // A campaign has taken over the entry already, and has read its own inputs.
  if (current_target == nullptr && count != nullptr && *count > 1)
    refuse_mistyped_scripts(std::span(*arguments, *count).subspan(1));
  target();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view input = as_text(data, size);
  Script script = script_in(input);
  target().run(script,
               is_byte_form(input) && !script.operations.empty() ? input : std::string_view());
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most_bytes, unsigned seed) {
  Script script = script_in(as_text(data, size));
  target().mutator.mutate(script, seed);
  return hand_back(script, data, most_bytes);
}

extern "C" std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* first, std::size_t first_size,
                                                 const std::uint8_t* second,
                                                 std::size_t second_size, std::uint8_t* out,
                                                 std::size_t most_bytes, unsigned seed) {
  // libFuzzer would spend half of its tries here, which is more than crossing is worth.
  constexpr unsigned tries_per_crossing = 4;
  Script script = script_in(as_text(first, first_size));
  if (mix(seed) % tries_per_crossing == 0) {
    script = target().mutator.cross_over(script, script_in(as_text(second, second_size)), seed);
  } else {
    target().mutator.mutate(script, seed);
  }
  return hand_back(script, out, most_bytes);
}

}  // namespace tablefuzz
