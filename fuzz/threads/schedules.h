// The schedules of one scenario, which is a script without switches or choices.
//
// Each schedule is an earlier one with one more switch, later in its run than the others. The
// earlier run says exactly which steps there are to switch at, retries and slow paths included,
// and which of them touch what another thread touched. Those are tried the most.
//
// Or it is an earlier one with one more choice: a load is stale, or a weak exchange fails. The
// earlier run says where that can be.
#pragma once

#include <vector>

#include "tablefuzz/search/random.h"
#include "tablefuzz/threads/timeline.h"

namespace tablefuzz::threads {

// Whether the line is a switch or a choice, and so no call.
bool is_switch(const Operation& operation);
// The switch that lets a thread go on until its call returns or it must wait.
Operation go_on(int thread);
Script without_switches(Script script);

// Which threads touched each address in a run.
class Sharing {
 public:
  struct Use {
    std::uintptr_t address = 0;
    std::uint64_t run = 0;
    std::uint32_t readers = 0;  // a bit for each thread
    std::uint32_t writers = 0;
    std::uint32_t last_site = 0;
    int last_thread = 0;
    bool is_written_weakly = false;
  };

  void begin_run() { ++run_; }
  Use& operator[](std::uintptr_t address);

 private:
  std::vector<Use> uses_ = std::vector<Use>(4096);
  std::uint64_t run_ = 0;
};

// The features that a run showed and no earlier one had. A feature is a step after another in one
// thread, or after another thread's on one address.
struct Novelty {
  std::size_t count = 0;
  std::uint64_t first = 0;
};

class Schedules {
 public:
  explicit Schedules(std::uint64_t seed) : random_(seed) {}

  // Forgets the last scenario. The script may have switches.
  void start_from(const Script& script);
  // Gives that script, and then others. Run each, and call `observe`, before asking for the next.
  Script& next();
  // Learns from the timeline of the last script's run.
  Novelty observe();
  // How many steps of the scenario's first run another thread contended for.
  std::size_t contended_steps() const { return contended_steps_; }

 private:
  // A place in a run at which a switch could be added.
  struct Point {
    std::uint32_t turn;
    std::uint32_t steps;  // of that turn, before the switch
    double weight;        // cumulative: it includes the weights of all the points before it
  };
  struct Run {
    Script script;
    std::vector<Turn> turns;
    std::vector<Point> points;
    std::vector<Choice> choices;  // of those turns
    int switches = 0;
    int own_threads = 0;
  };

  Novelty note_steps(const Timeline& timeline);
  void find_points(const Timeline& timeline, Run& run);
  bool add_choice(const Run& parent);
  void add_switch(const Run& parent);
  void append_shuffled(std::vector<Operation>& calls, int not_first);

  search::Random random_;
  Script script_;
  bool fresh_ = false;
  std::vector<Run> roots_;  // runs with no switch or with a new feature, to add switches to
  Run latest_;
  std::size_t contended_steps_ = 0;
  Sharing sharing_;
  std::vector<std::uint8_t> choice_tries_ = std::vector<std::uint8_t>(1 << 14);
  std::vector<bool> seen_ = std::vector<bool>(1 << 18);
};

}  // namespace tablefuzz::threads
