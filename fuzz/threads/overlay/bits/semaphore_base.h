// The semaphore that libstdc++ builds on atomics can sleep through the last `release`. That is no
// fault of a table's, so here it builds on POSIX's.
#pragma once

#include <bits/c++config.h>

#if defined(_GLIBCXX_HAVE_POSIX_SEMAPHORE) && !defined(_GLIBCXX_USE_POSIX_SEMAPHORE)
#define _GLIBCXX_USE_POSIX_SEMAPHORE 1
#endif
#include_next <bits/semaphore_base.h>
