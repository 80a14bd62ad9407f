// Draws a run with a column for each thread, and time going down.
#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <map>

#include "tablefuzz/script/text.h"
#include "tablefuzz/threads/history.h"
#include "tablefuzz/threads/threads.h"

namespace tablefuzz::threads {
namespace {

struct Cell {
  int thread;
  std::string text;
};

// A forked child has its code where this process does.
std::vector<std::string> raw_frames(const Timeline::Stack& stack) {
  std::vector<std::string> frames;
  for (void* const address : stack) {
    Dl_info symbol;
    link_map* module = nullptr;
    if (address == nullptr ||
        dladdr1(address, &symbol, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) == 0) {
      break;
    }
    const std::string file = *module->l_name != '\0'
                                 ? module->l_name
                                 : std::filesystem::read_symlink("/proc/self/exe").string();
    // One byte before the return address is within the call.
    const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - module->l_addr - 1;
    frames.push_back(fmt::format("    #{} {}  ({}+{:#x})", frames.size(), address, file, offset));
  }
  return frames;
}

std::string call_text(const Script& script, const Turn& turn) {
  if (turn.call >= script.operations.size()) return "";
  Operation call = script.operations[turn.call];
  call.thread = 0;
  return to_text(call);
}

std::string at_place(const std::string& place) { return place.empty() ? "" : " at " + place; }

// Small numbers, negative ones too, are likely counts, keys or values. Others are likely addresses.
std::string contents_text(__uint128_t bits, std::size_t size) {
  constexpr std::int64_t small = 1 << 24;
  const std::size_t unused = 128 - 8 * size;
  const __int128_t number =
      size == 1 ? static_cast<__int128_t>(bits) : static_cast<__int128_t>(bits << unused) >> unused;
  return number > -small && number < small ? std::to_string(static_cast<std::int64_t>(number))
                                           : fmt::format("{:#x}", bits);
}

std::string store_text(const Timeline::Store& store, std::size_t size, const std::string& place) {
  const std::string contents = contents_text(store.value, size);
  if (store.thread == Timeline::Store::no_thread) return contents + ", the atomic's initial value";
  return fmt::format("{}, which {} stored{}", contents,
                     store.thread == 0 ? "the set-up" : fmt::format("t{}", store.thread),
                     at_place(place));
}

// `places` are those of the load, the store that it saw, and the latest store.
std::string stale_load_text(const Timeline::Explanation& load, int thread,
                            std::span<const std::string> places) {
  const int others = load.choice.taken - 1;
  return fmt::format("t{}'s load{} is stale, as C++ allows:\n  it sees   {}\n  it misses {}{}\n",
                     thread, at_place(places[0]), store_text(load.seen, load.size, places[1]),
                     store_text(load.latest, load.size, places[2]),
                     others == 0 ? "" : fmt::format(", and {} before that", others));
}

std::string ending_text(const Script& script, const Turn& turn, const std::string& place) {
  const std::string at = at_place(place);
  switch (turn.end) {
    case Turn::End::unfinished: return "  fails here";
    case Turn::End::switched: return "  stops" + at;
    case Turn::End::waits: return fmt::format("  waits for {}{}", name_of(turn.wait), at);
    case Turn::End::spins: return "  spins" + at;
    case Turn::End::returned: break;
  }
  if (turn.call >= script.operations.size()) return "  ends";
  const std::string reply = to_text(turn.reply, script.operations[turn.call].verb);
  return reply.empty() ? "  returns" : "  -> " + reply;
}

std::string side_by_side(const std::vector<Cell>& cells) {
  constexpr std::size_t gap = 3;
  std::map<int, std::size_t> columns;  // first the widths, then where each starts
  const auto heading = [](int thread) {
    return fmt::format("t{}{}", thread, thread > limits::calling_threads ? " (the table's)" : "");
  };
  for (const Cell& cell : cells) {
    std::size_t& width = columns[cell.thread];
    width = std::max({width, cell.text.size() + gap, heading(cell.thread).size() + gap});
  }
  std::string text;
  for (auto& [thread, column] : columns)
    text += fmt::format("{:{}}", heading(thread), std::exchange(column, text.size()));
  text.erase(text.find_last_not_of(' ') + 1);
  for (const Cell& cell : cells) text += "\n" + std::string(columns[cell.thread], ' ') + cell.text;
  return text + "\n";
}

}  // namespace

Recording::Recording() {
  timeline().clear();
  timeline().wants_stacks = true;
}

Recording::~Recording() { timeline().wants_stacks = false; }

std::string Recording::picture(const Script& script, const PlacesOf& places_of) const {
  // Threads that are stuck take the same turns again and again.
  constexpr std::ptrdiff_t most_repeats = 2;
  if (timeline().turns().empty()) return "";
  const Timeline& observed = timeline();
  const std::span<const Turn> turns =
      observed.turns().first(std::min(observed.turn_count, observed.stacks.size()));
  std::vector<std::vector<std::string>> stacks(turns.size());
  for (std::size_t index = 0; index < turns.size(); ++index) {
    if (turns[index].end != Turn::End::unfinished)
      stacks[index] = raw_frames(observed.stacks[index]);
  }
  const std::span explanations(observed.explanations.data(), observed.explanation_count);
  for (const Timeline::Explanation& each : explanations) {
    for (const Timeline::Stack* stack : {&each.stack, &each.seen.stack, &each.latest.stack})
      stacks.push_back(raw_frames(*stack));
  }
  const std::vector<std::string> places = places_of(stacks);

  std::vector<std::vector<std::string>> choices_of_turn(turns.size());
  std::string stale_loads;
  std::span<const std::string> rest = std::span(places).subspan(turns.size());
  for (const Timeline::Explanation& each : explanations) {
    const bool is_load = each.choice.verb == Verb::stale;
    if (is_load)
      stale_loads += "\n" + stale_load_text(each, observed.turns()[each.choice.turn].thread, rest);
    if (each.choice.turn < turns.size()) {
      choices_of_turn[each.choice.turn].push_back(
          (is_load ? "  loads a stale value" : "  a weak exchange fails spuriously") +
          at_place(rest[0]));
    }
    rest = rest.subspan(3);
  }

  std::vector<Cell> cells;
  std::map<std::pair<int, std::size_t>, std::ptrdiff_t> idle_turns;
  bool whole = turns.size() == observed.turn_count;
  for (std::size_t index = 0; index < turns.size(); ++index) {
    const Turn& turn = turns[index];
    const bool idles = turn.end == Turn::End::spins || turn.end == Turn::End::waits;
    if (idles && ++idle_turns[{turn.thread, turn.call}] > most_repeats) {
      whole = false;
      continue;
    }
    const std::string ending = ending_text(script, turn, places[index]);
    if (!choices_of_turn[index].empty()) {
      cells.push_back({turn.thread, turn.begins_call ? call_text(script, turn) : "  goes on"});
      for (const std::string& choice : choices_of_turn[index])
        cells.push_back({turn.thread, choice});
      cells.push_back({turn.thread, ending});
    } else if (!turn.begins_call) {
      cells.push_back({turn.thread, "  goes on," + ending.substr(1)});
    } else if (turn.end == Turn::End::returned) {
      cells.push_back({turn.thread, call_text(script, turn) +
                                        (ending.starts_with("  ->") ? ending.substr(1) : "")});
    } else {
      cells.push_back({turn.thread, call_text(script, turn)});
      cells.push_back({turn.thread, ending});
    }
  }
  return side_by_side(cells) + (whole ? "" : "(further turns are left out)\n") + stale_loads;
}

}  // namespace tablefuzz::threads
