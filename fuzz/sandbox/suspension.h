// Ctrl-Z stops only the terminal's process group, and each Child has a group of its own. So this
// process stops its children, and all of theirs, before it stops itself, and later continues them.
#pragma once

#include <sys/types.h>

namespace tablefuzz {

// It leaves SIGTSTP alone if the program ignores or handles that itself.
void suspend_with_us(pid_t child);
// Call it before the child is reaped, after which its id may be another process's.
void forget_child(pid_t child);
// For a new fork, whose parent's children are not its own.
void forget_children();

}  // namespace tablefuzz
