// Which of the files that a subject is compiled from are the table's own.
#pragma once

#include "tablefuzz/build/subject_choice.h"
#include "tablefuzz/mutate/places.h"

namespace tablefuzz::mutate {

// The places in the table's own source. If `only` has any files or folders, that is whatever is
// compiled of them. Otherwise it is the user's files, or failing those the installed library that
// the subject names. An adapter's file counts if it has as many places as the rest, since it is
// then the table itself. The standard library and tablefuzz's own files never count.
Places own_places(const cli::SubjectChoice& subject,
                  const std::vector<std::filesystem::path>& only);

std::size_t count_of(const Places& places);

}  // namespace tablefuzz::mutate
