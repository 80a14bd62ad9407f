// A map reproducer's methods for traversals.
#include "map_writer.h"

namespace tablefuzz::reproducer {
namespace {

constexpr std::string_view meeting = R"(
// A traversal meets only entries of the model, and each once.
void $name(auto& it, std::set<Int>& met) {
  const auto entry = model.find($it_key);
  MUST(entry != model.end() && $shows);
  MUST(met.insert($it_key).second);
}
)";

constexpr std::string_view walking = R"(
void $name() {
  std::set<Int> met;
  for (auto it = $view.begin(); it != $view.end(); ++it) meet(it, met);
  MUST(met.size() == model.size());
}
)";

constexpr std::string_view editing = R"(
// Changes the entry that it meets `first`, and each `every`-th after that.
void $name(Int first, Int every) {              @erases
void $name(Int first, Int every, Int value) {   @!erases
  const std::size_t size = model.size();
  std::set<Int> met;
  for (auto it = $map.begin(); it != $map.end();) {
    meet(it, met);
    if (std::ssize(met) != first) {
      ++it;
      continue;
    }
    first += every;
    model[$it_key] = value;                                    @!erases
    [&](auto& at) {                                            @!erases either_way
      if constexpr (requires { at.value(); }) at.value() = $new_value;  @!erases either_way
      else at->second = $new_value;                            @!erases either_way
    }(it);                                                     @!erases either_way
    $it_assignable = $new_value;                               @!erases !either_way
    ++it;                                                      @!erases
    model.erase($it_key);                                      @erases
    decltype(std::as_const($map).begin()) position = it;       @erases const
    it = $map.erase($position);                                @erases erase_goes_on reassigns
    std::construct_at(&it, $map.erase($position));             @erases erase_goes_on !reassigns
    auto position = it;                                        @erases !erase_goes_on
    ++it;                                                      @erases !erase_goes_on
    $map.erase(position);                                      @erases !erase_goes_on
  }
  MUST(met.size() == size);
}
)";

constexpr std::string_view stepping = R"(
void $name(Int cursor, Int count) {
  auto& [at, met] = cursors[cursor - 1];
  for (; count > 0; --count) {
    if (at) ++*at;
    if (!at) at.emplace($map.begin()), met.clear();
    if (!(*at != $map.end())) return MUST(met.size() == model.size()), at.reset();
    meet(*at, met);
  }
}

void end_traversals() { cursors[0].at.reset(), cursors[1].at.reset(); }
)";

}  // namespace

std::string MapWriter::traversal(Verb verb, Style style) {
  style = served(verb, style);
  Vocabulary local = reading(dialect_.iterator, style, false);
  define("meet", meeting, local);
  const std::string name = method_name(verb, style, false);
  if (verb == Verb::walk) return define(name, walking, local);
  if (verb == Verb::step) return define(name, stepping, local);
  local.flags["erases"] = verb == Verb::walk_erase;
  local.flags["either_way"] =
      local.words["it_assignable"] == "it.value()" && local.words["it_part"] == "it->second";
  local.words["position"] = local.has("const") ? "position" : "it";
  return define(name, editing, local);
}

}  // namespace tablefuzz::reproducer
