// One small table, under a lock that is made of each way to wait.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "tablefuzz/subject/subject.h"

namespace waits {

// The names of the locks that are correct, and that the scheduler controls.
std::vector<std::string_view> controlled();

// There are also "long_scan", which is slow; "pipe" and "unseen_spin", which are correct but cannot
// be controlled; and the rest of `other_locks` in waits.cpp, which are wrong.
std::unique_ptr<tablefuzz::Subject> make_subject(std::string_view lock);

}  // namespace waits
