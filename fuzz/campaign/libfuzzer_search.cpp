#include <unistd.h>

#include "tablefuzz/campaign/campaign.h"
#include "tablefuzz/search/work.h"
#include "tablefuzz/targets/entry.h"

extern "C" int LLVMFuzzerRunDriver(int* count, char*** arguments,
                                   int (*test)(const std::uint8_t*, std::size_t));
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace tablefuzz {

void search_with_libfuzzer(Worker& worker, const RunScript& run) {
  using namespace std::chrono_literals;
  const SearchSetup setup = worker.setup();
  // libFuzzer runs its whole corpus at each start, and the large scripts would take many seconds.
  // They get 2 s in a job's first process, and none in later ones.
  const auto large_inputs_end = std::chrono::steady_clock::now() + (setup.restarted ? 0s : 2s);
  take_over_entry(worker.allowed(), [&](Script& script, std::string_view bytes) {
    if (!entry_has_mutated() && std::chrono::steady_clock::now() > large_inputs_end &&
        estimate_work(script) > work_bounds[1]) {
      // An empty one runs in its place, since libFuzzer gives up if no input covers anything.
      script = {};
      bytes = {};
    }
    run(script, bytes);
    if (!worker.going()) _exit(0);
  });

  // The campaign watches time and memory and saves failures, so libFuzzer does none of that. With
  // -reload, each job takes up what the others add to the shared folder.
  std::vector<std::string> arguments{
      "tablefuzz", "-seed=" + std::to_string(worker.seed() % INT32_MAX + 1),
      setup.shares_corpus ? "-reload=1" : "-reload=0", "-max_len=8192",
      // The bookkeeping of the entropic schedule takes longer than the scripts do.
      "-entropic=0", "-timeout=0", "-report_slow_units=1000000", "-rss_limit_mb=0",
      "-detect_leaks=0", "-handle_abrt=0", "-handle_segv=0", "-handle_bus=0", "-handle_ill=0",
      "-handle_fpe=0", "-handle_xfsz=0", "-print_funcs=0", "-exact_artifact_path=/dev/null"};
  for (const std::filesystem::path& folder : setup.corpus_folders)
    arguments.push_back(std::filesystem::absolute(folder));
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  int count = static_cast<int>(pointers.size());
  pointers.push_back(nullptr);
  char** first = pointers.data();
  LLVMFuzzerRunDriver(&count, &first, LLVMFuzzerTestOneInput);
}

}  // namespace tablefuzz
