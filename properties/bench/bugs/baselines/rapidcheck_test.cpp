// The second baseline: a RapidCheck state test. Its state is the keys used so far, so that
// commands come back to them.
#include <rapidcheck.h>
#include <rapidcheck/state.h>

#include <vector>

#include "differential.h"
#include "meter.h"

namespace baseline {
namespace {

using UsedKeys = std::vector<Step>;

void require(bool agrees) {
  if (!agrees) meter().fail();
  RC_ASSERT(agrees);
}

std::uint8_t any_byte() {
  return static_cast<std::uint8_t>(*rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, 256)));
}

class TakeStep final : public rc::state::Command<UsedKeys, Differential> {
 public:
  explicit TakeStep(const UsedKeys& used) {
    const int source = any_byte() % 4;
    if (source < 2 && !used.empty()) {
      step_ = used[any_byte() % used.size()];
    } else {
      step_.key = static_cast<std::int16_t>(source == 3 ? *rc::gen::inRange(INT16_MIN, INT16_MAX)
                                                        : any_byte() % 32);
      step_.key_type = any_byte();
    }
    step_.action = any_byte();
    step_.on_second = any_byte() % 4 == 3;
    step_.amount = any_byte();
  }

  void apply(UsedKeys& used) const override { used.push_back(step_); }
  void run(const UsedKeys& /*used*/, Differential& test) const override {
    meter().count_operation();
    require(test.apply(step_));
  }

 private:
  Step step_;
};

void table_agrees_with_model() {
  meter().begin_run();
  const auto hashing = static_cast<Hashing>(any_byte() % 3);
  const auto test = make_differential(hashing, any_byte() % 2 == 1);
  rc::state::check(UsedKeys(), *test, rc::state::gen::execOneOfWithArgs<TakeStep>());
  require(test->contents_agree());
}

}  // namespace
}  // namespace baseline

int main() { return rc::check(baseline::table_agrees_with_model) ? 0 : 1; }
