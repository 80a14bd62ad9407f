// Plays a script, and plays it again as often as it takes to tell whether the table leaks memory
// that it did not get from our allocator.
#include "tablefuzz/check/run.h"

#include <fmt/format.h>

#include "tablefuzz/check/null_offsets.h"
#include "tablefuzz/check/player.h"
#include "tablefuzz/check/reachability.h"

namespace tablefuzz {
namespace check {
namespace {

// A script that can be played many times, and the memory that the last time left behind.
class MeteredScript {
 public:
  MeteredScript(const Script& script, Subject& subject, const Plan& plan, const RunOptions& options,
                Progress& progress)
      : script_(script), subject_(subject), plan_(plan), options_(options), progress_(progress) {}

  // `new_blocks` is as HeapMeter::new_blocks.
  Result play_once(std::vector<std::uintptr_t>* new_blocks = nullptr) {
    const NullOffsets null_offsets(plan_.habits.offsetof_through_null);
    HeapMeter heap(options_.on_blow_up, script_.settings.fresh_memory);
    heap.new_blocks = new_blocks;
    Result result;
    {
      RunContext context(script_, subject_, plan_, options_, progress_, heap);
      progress_.running.store(true, std::memory_order_release);
      result = play(script_, context);
    }
    progress_.running.store(false, std::memory_order_release);
    blocks_gained_ = heap.blocks_gained();
    mapped_bytes_gained_ = heap.mapped_bytes_gained();
    return result;
  }

  // A pool or a cache stops growing when the same script runs again and again. A leak does not.
  bool leaks() {
    constexpr std::size_t most_watched_blocks = 1 << 20;
    constexpr std::int64_t most_cached_blocks = 1 << 16;
    constexpr std::size_t most_cached_bytes = std::size_t{64} << 20;
    if (!gained() || !gains_again() || !gains_again()) return false;
    std::vector<std::uintptr_t> blocks;
    blocks.reserve(most_watched_blocks);
    const std::vector<detail::Extent> old_pages = detail::mappings();
    if (!gains_again(&blocks)) return false;
    const std::vector<detail::Extent> pages = new_mappings(old_pages);
    // A variable may still point at the blocks of the latest run, so the watched run is not last.
    if (!gains_again()) return false;
    // A block that nothing points at will never be used again, so there is no need to wait.
    if (any_unreachable(blocks, pages)) return true;

    // Once this process has seen such growth go past the limit, it does not wait for that again.
    static bool grows_without_limit = false;
    const std::size_t most_bytes = HeapMeter::live_bytes() + most_cached_bytes;
    for (std::int64_t cached = 0; !grows_without_limit; cached += blocks_gained_) {
      if (!gains_again()) return false;
      grows_without_limit = cached > most_cached_blocks || HeapMeter::live_bytes() > most_bytes;
    }
    return true;
  }

  Violation leak() const {
    if (mapped_bytes_gained_ > 0) {
      return {Rule::leak, "pages", "every mapped page to be unmapped",
              fmt::format("{} more bytes mapped after each run", mapped_bytes_gained_)};
    }
    return {Rule::leak, "memory", "every block to be freed",
            fmt::format("{} more on the heap after each run", blocks_gained_)};
  }

 private:
  bool gained() const { return blocks_gained_ > 0 || mapped_bytes_gained_ > 0; }

  bool gains_again(std::vector<std::uintptr_t>* new_blocks = nullptr) {
    const Result result = play_once(new_blocks);
    return gained() && !result.failure && !result.stopped_early();
  }

  const Script& script_;
  Subject& subject_;
  const Plan& plan_;
  const RunOptions& options_;
  Progress& progress_;
  std::int64_t blocks_gained_ = 0;
  std::int64_t mapped_bytes_gained_ = 0;
};

}  // namespace
}  // namespace check

Result run(const Script& script, Subject& subject, const Plan& plan, const RunOptions& options) {
  Progress own_progress;
  Progress& progress = options.progress != nullptr ? *options.progress : own_progress;
  check::MeteredScript metered(script, subject, plan, options, progress);
  Result result = metered.play_once();
  // With any of these options the run stops part way, or its caller expects only one.
  const bool may_repeat =
      !options.stop_tick && !options.after_step && !options.run_threads && options.trace == nullptr;
  if (!result.failure && !result.stopped_early() && may_repeat && plan.checks(Rule::leak) &&
      metered.leaks())
    result.failure = Failure{{metered.leak()}, progress.position, ""};
  return result;
}

}  // namespace tablefuzz
