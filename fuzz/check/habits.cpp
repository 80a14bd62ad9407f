#include "tablefuzz/check/habits.h"

namespace tablefuzz {

Plan learn_habits(Plan plan, const JudgeUnder& /*judge*/) { return plan; }

}  // namespace tablefuzz
