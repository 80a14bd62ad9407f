#include "tablefuzz/cli/size_command.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cstdint>
#include <iterator>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "engine_subject.h"
#include "luatable/lua51_table.h"
#include "luatable/memory_model.h"
#include "tablefuzz/check/run.h"
#include "tablefuzz/script/load.h"
#include "tablefuzz/script/text.h"

namespace tablefuzz::cli {
namespace {

// A table's shape at one moment, and the operation that brought it there.
struct SizeStep {
  std::string after;
  luatable::TableShape shape;
};

// Plays a script on Lua51Table, and gives one step for each operation that it serves.
// The checker runs it, so that every verb means here what it means to `replay`.
std::vector<SizeStep> script_sizes(const std::filesystem::path& file) {
  Script script = load_script(file);
  // Only Lua's own hash gives Lua's sizes.
  script.settings = {.compare_rarely = true};

  std::vector<SizeStep> steps;
  RunOptions options;
  options.after_step = [&](std::size_t index, Table& table) {
    const Shape shape = table.shape().value_or(Shape{});
    steps.push_back({to_text(script.operations[index]), {shape.array_slots, shape.hash_slots}});
  };
  EngineSubject<luatable::BasicLua51Table, luatable::Lua51Hash> engine("engine", "");
  const Plan plan = make_plan(engine.contract(), {.exceptions = Exceptions::none});
  const Result result = run(script, engine, plan, options);
  if (result.failure) throw std::runtime_error(describe(*result.failure, script));
  if (result.stopped_early())
    throw std::runtime_error(file.string() + ": the table grew too large");
  return steps;
}

using luatable::MemoryLayout;
using luatable::MemoryTally;
using luatable::TableShape;

struct SizeOptions {
  std::string layout{luatable::lua51_x64_layout.name};
  std::optional<std::uint64_t> list;
  std::optional<std::uint64_t> map;
  bool literal = false;
  bool map_first = false;
  bool steps = false;
  std::optional<std::string> script;
  std::vector<std::string> captures;
  std::optional<std::uint64_t> closures;
  std::optional<std::uint64_t> references;
  std::optional<std::uint64_t> upvalues;
  std::optional<std::uint64_t> frames;
  std::vector<std::string> strings;
  bool json = false;

  // With nothing else to price, the command prices an empty table.
  bool has_table() const {
    const bool has_others = !captures.empty() || closures || frames || !strings.empty();
    return list || map || literal || map_first || steps || !has_others;
  }
};

struct Estimate {
  MemoryTally tally;
  std::vector<SizeStep> steps;
};

// CLI11's own conversion would read 010 as eight, and -1 as 2^64 - 1.
CLI::Option* add_count(CLI::App& command, const std::string& name,
                       std::optional<std::uint64_t>& count, const std::string& help) {
  const auto parse = [name, &count](const std::string& text) {
    std::uint64_t value = 0;
    const char* last = text.data() + text.size();
    const auto [end, error] = std::from_chars(text.data(), last, value);
    if (error != std::errc() || end != last || value > luatable::max_modelled_count) {
      throw std::runtime_error(fmt::format("{} takes a whole number from 0 to {} (2^40), not '{}'",
                                           name, luatable::max_modelled_count, text));
    }
    count = value;
  };
  return command.add_option_function<std::string>(name, parse, help)->type_name("N");
}

std::vector<std::string> split_names(std::string list) {
  std::replace(list.begin(), list.end(), ',', ' ');
  std::istringstream words(list);
  return {std::istream_iterator<std::string>(words), {}};
}

luatable::TableGrowth build_table(const SizeOptions& options) {
  const std::uint64_t list = options.list.value_or(0);
  const std::uint64_t map = options.map.value_or(0);
  if (options.literal) return luatable::TableGrowth::literal(list, map);
  if (options.map_first) return luatable::TableGrowth().add_map_entries(map).add_list_entries(list);
  return luatable::TableGrowth().add_list_entries(list).add_map_entries(map);
}

Estimate estimate(const SizeOptions& options) {
  Estimate result;
  if (options.script) {
    result.steps = script_sizes(*options.script);
    result.tally.add_table(result.steps.empty() ? TableShape{} : result.steps.back().shape);
  } else if (options.has_table()) {
    const luatable::TableGrowth table = build_table(options);
    result.tally.add_table(table.shape());
    if (options.steps) {
      for (const auto& [list, map, shape] : table.steps()) {
        result.steps.push_back({fmt::format("{} list, {} map", list, map), shape});
      }
    }
  }

  std::vector<std::vector<std::string>> captures;
  captures.reserve(options.captures.size());
  for (const std::string& names : options.captures) captures.push_back(split_names(names));
  result.tally.add_closures(luatable::ClosureGroup::capturing(captures));
  // Given one of the two counts, no upvalue is shared.
  result.tally.add_closures(
      {.closures = options.closures.value_or(0),
       .references = options.references.value_or(options.upvalues.value_or(0)),
       .upvalues = options.upvalues.value_or(options.references.value_or(0))});
  result.tally.add_frames(options.frames.value_or(0));
  for (const std::string& text : options.strings) result.tally.add_string(text);
  return result;
}

void print_size_json(const Estimate& estimate, const MemoryLayout& layout, bool with_steps) {
  using Json = nlohmann::ordered_json;
  Json report = {{"layout", layout.name},
                 {"bytes", estimate.tally.bytes(layout)},
                 {"breakdown", Json::array()}};
  for (const luatable::CostLine& line : estimate.tally.breakdown(layout)) {
    report["breakdown"].push_back({{"item", line.item},
                                   {"count", line.count},
                                   {"bytes_each", line.bytes_each},
                                   {"bytes", line.bytes()}});
  }
  if (with_steps) report["steps"] = Json::array();
  for (const auto& [after, shape] : estimate.steps) {
    report["steps"].push_back({{"after", after},
                               {"array_slots", shape.array_slots},
                               {"nodes", shape.nodes},
                               {"bytes", luatable::table_bytes(layout, shape)}});
  }
  fmt::print("{}\n", report.dump(2, ' ', false, Json::error_handler_t::replace));
}

void print_size_text(const Estimate& estimate, const MemoryLayout& layout) {
  if (!estimate.steps.empty()) {
    constexpr auto row = "{:>12} {:>12} {:>12}  {}\n";
    fmt::print(row, "array slots", "hash nodes", "bytes", "after");
    for (const auto& [after, shape] : estimate.steps) {
      fmt::print(row, shape.array_slots, shape.nodes, luatable::table_bytes(layout, shape), after);
    }
    fmt::print("\n");
  }
  fmt::print("{} bytes in the {} layout\n", estimate.tally.bytes(layout), layout.name);
  for (const luatable::CostLine& line : estimate.tally.breakdown(layout)) {
    fmt::print("  {:<18} {:>8} x {:>3} = {:>10}\n", line.item, line.count, line.bytes_each,
               line.bytes());
  }
}

const MemoryLayout& find_layout(const std::string& name) {
  for (const MemoryLayout& layout : luatable::memory_layouts) {
    if (layout.name == name) return layout;
  }
  throw std::runtime_error("no layout is called " + name);
}

void run_size(const SizeOptions& options) try {
  const MemoryLayout& layout = find_layout(options.layout);
  const Estimate result = estimate(options);
  if (options.json) {
    print_size_json(result, layout, options.steps || options.script);
  } else {
    print_size_text(result, layout);
  }
} catch (const std::logic_error& refusal) {
  throw std::runtime_error(refusal.what());
}

void add_table_options(CLI::App& command, SizeOptions& options) {
  auto* list = add_count(command, "--list", options.list, "Table entries with the keys 1 to N");
  auto* map = add_count(command, "--map", options.map, "Table entries with any other keys");
  auto* literal = command.add_flag("--literal", options.literal,
                                   "The table is one constructor, not grown from empty");
  auto* map_first =
      command.add_flag("--map-first", options.map_first, "Add the map entries before the list")
          ->excludes(literal);
  command.add_flag("--steps", options.steps, "Also print the table's cost after each resize");
  command
      .add_option("script,--script", options.script,
                  "Play a script, and print the table's cost after each operation")
      ->type_name("FILE")
      ->excludes(list, map, literal, map_first);
}

void add_other_options(CLI::App& command, SizeOptions& options) {
  command
      .add_option("--closure", options.captures,
                  "A closure and the variables it captures, such as a,b,c; repeatable")
      ->type_name("NAMES")
      ->allow_extra_args(false);
  auto* closures = add_count(command, "--closures", options.closures, "Closures, by count");
  add_count(command, "--references", options.references, "Their upvalue references, in all")
      ->needs(closures);
  add_count(command, "--upvalues", options.upvalues, "Their distinct upvalues")->needs(closures);
  add_count(command, "--frames", options.frames, "World of Warcraft frames");
  command.add_option("--string", options.strings, "A string, counted once; repeatable")
      ->allow_extra_args(false);
}

}  // namespace

void add_size_command(CLI::App& app) {
  const auto options = std::make_shared<SizeOptions>();
  CLI::App& command = *app.add_subcommand(
      "size", "Print the bytes that Lua 5.1 spends on a table, closure, frame or string");
  std::vector<std::string> layouts;
  for (const MemoryLayout& layout : luatable::memory_layouts) layouts.emplace_back(layout.name);
  command.add_option("--layout", options->layout, "Which build of Lua")
      ->transform(CLI::IsMember(layouts, CLI::ignore_case))
      ->capture_default_str();
  add_table_options(command, *options);
  add_other_options(command, *options);
  command.add_flag("--json", options->json, "Print one JSON object");
  command.callback([options] { run_size(*options); });
}

}  // namespace tablefuzz::cli
