#include "tablefuzz/campaign/merge.h"

#include <fmt/format.h>

#include <algorithm>
#include <queue>
#include <unordered_map>

#include "tablefuzz/campaign/files.h"
#include "tablefuzz/sandbox/linked_backend.h"
#include "tablefuzz/sandbox/process.h"
#include "tablefuzz/script/bytes.h"
#include "tablefuzz/script/load.h"
#include "tablefuzz/script/text.h"

namespace tablefuzz {
namespace {

namespace fs = std::filesystem;

struct PassingInput {
  std::uint64_t operations;
  std::string bytes;
  std::vector<std::uint32_t> features;
};

// The result of an earlier merge may be among the inputs, so it is never overwritten.
fs::path unused_folder(const fs::path& wanted) {
  fs::path folder = wanted;
  for (int number = 2; fs::exists(folder); ++number)
    folder = fmt::format("{}-{}", wanted.string(), number);
  return folder;
}

}  // namespace

std::vector<std::size_t> choose_cover(const std::vector<std::vector<std::uint32_t>>& features) {
  std::unordered_map<std::uint32_t, std::size_t> holders;
  // What an input adds only falls as others are chosen, so a stale count is an upper bound.
  using Offer = std::pair<std::size_t, std::ptrdiff_t>;  // what it adds, and its index negated
  std::priority_queue<Offer> offers;
  for (std::size_t index = 0; index < features.size(); ++index) {
    offers.emplace(features[index].size(), -static_cast<std::ptrdiff_t>(index));
  }
  std::vector<std::size_t> chosen;
  while (!offers.empty()) {
    const auto [bound, negated] = offers.top();
    offers.pop();
    const std::vector<std::uint32_t>& own = features[-negated];
    const std::size_t added = std::count_if(
        own.begin(), own.end(), [&](std::uint32_t feature) { return !holders.contains(feature); });
    if (added == 0) continue;
    if (added < bound) {
      offers.emplace(added, negated);
      continue;
    }
    for (const std::uint32_t feature : own) ++holders[feature];
    chosen.push_back(-negated);
  }
  // Later choices can make an earlier one needless.
  std::erase_if(chosen, [&](std::size_t index) {
    const std::vector<std::uint32_t>& own = features[index];
    if (std::any_of(own.begin(), own.end(),
                    [&](std::uint32_t feature) { return holders[feature] == 1; }))
      return false;
    for (const std::uint32_t feature : own) --holders[feature];
    return true;
  });
  return chosen;
}

Merged merge(Backend& backend, const std::vector<fs::path>& files, const fs::path& out,
             bool edges_only) {
  Merged merged{unused_folder(out / "merged"), out / "failing", files.size()};
  std::vector<PassingInput> passing;
  for (const fs::path& file : files) {
    if (interrupted()) throw std::runtime_error("interrupted; no corpus was written");
    Script script;
    try {
      script = load_script(file);
    } catch (const ScriptError& error) {
      merged.unreadable.emplace_back(error.what());
      continue;
    }
    auto [result, features] = backend.cover(script, TimeLimit::full);
    if (edges_only) features = edges_among(features);
    if (!result.failure) {
      passing.push_back({result.operations, encode(script), std::move(features)});
      continue;
    }
    const std::string text = to_text(script);
    const fs::path copy = merged.failing / fmt::format("{}-{}.ops", name_of(result.failure->rule()),
                                                       digest(text, 16));
    write_file(copy, text);
    merged.failures.emplace_back(copy, *std::move(result.failure));
  }

  // The cheapest first, in an order that does not depend on the files' names.
  std::sort(
      passing.begin(), passing.end(), [](const PassingInput& left, const PassingInput& right) {
        return std::tie(left.operations, left.bytes) < std::tie(right.operations, right.bytes);
      });
  std::vector<std::vector<std::uint32_t>> features;
  features.reserve(passing.size());
  for (PassingInput& input : passing) features.push_back(std::move(input.features));

  // Under another name until it is whole, so that a kill leaves no half of a corpus.
  const fs::path draft = unused_folder(out / ".merging");
  make_folder(draft);
  std::vector<std::uint32_t> covered;
  for (const std::size_t index : choose_cover(features)) {
    const std::string& bytes = passing[index].bytes;
    write_file(draft / digest(bytes, 16), bytes, false);
    ++merged.kept;
    merged.kept_bytes += bytes.size();
    covered.insert(covered.end(), features[index].begin(), features[index].end());
  }
  fs::rename(draft, merged.corpus);
  std::sort(covered.begin(), covered.end());
  merged.features = std::unique(covered.begin(), covered.end()) - covered.begin();
  return merged;
}

}  // namespace tablefuzz
