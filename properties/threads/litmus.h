// Litmus tests: tiny programs whose outcomes tell one memory model from another.
//
// "Wx.rlx Wy.rel | Ry.acq Rx.rlx" has two threads. W is a store, R a load, U an exchange and F a
// fence, and the orders are rlx, acq, rel, ar and sc. The atomics x, y and z start at 0, and the
// writes to each store 1, 2, ... in the order of the text. An outcome has a digit for what each R
// and U read, also in that order.
#pragma once

#include <cstdint>
#include <set>
#include <string>

namespace litmus {

using Outcomes = std::set<std::string>;

// From the axioms of C++20, by trying every execution. This shares no code with WeakMemory.
struct Verdict {
  Outcomes allowed;
  // Those of executions that have one order of all steps in which each thread's steps, each
  // atomic's stores and the seq_cst operations keep their orders, and a load follows its store.
  Outcomes in_one_order;
};
Verdict by_the_standard(const std::string& program);

// Both try every interleaving, with every choice of stale loads.
Outcomes shown_by_the_model(const std::string& program);
// On real threads, through the hooks. Call it in a child process.
Outcomes shown_by_the_scheduler(const std::string& program);

std::string random_program(std::uint64_t seed);

}  // namespace litmus
