// What a build depends on besides the files that the compiler and the linker say they read: above
// all, the files that they looked for and did not find.
#pragma once

#include "tablefuzz/build/cache.h"

namespace tablefuzz::cli {

// In a response file a backslash escapes anything. In a POSIX shell it escapes nothing in single
// quotes and little in double ones, and joins lines.
enum class Quoting : std::uint8_t { response_file, shell };
// White space separates the words, except in quotes or after a backslash. Nothing is expanded.
Arguments words_of(const std::string& contents, Quoting quoting);

// The command, with the words of each @file that it names added at its end.
Arguments with_response_files(const Arguments& command);

// The libraries that the command names, by path or with -l. A linker need not list one from which
// it took nothing.
Files libraries_named(const Files& inputs, const Arguments& command);

// A thin archive holds only the paths of its members.
Files members_of_thin_archives(const Files& inputs);

// The file names that the compiler or the linker may have looked for and not found: those that
// __has_include may have been given, and both the static and the shared form of each library.
Files names_sought(const Files& inputs, const Arguments& command);

// The files that a search for an input or for one of those names could meet now, in any folder
// that may be searched. It errs towards too many, which costs only a rebuild. They are sorted.
std::vector<std::string> findable_files(const Files& inputs, const Files& sought,
                                        const Arguments& command);

}  // namespace tablefuzz::cli
