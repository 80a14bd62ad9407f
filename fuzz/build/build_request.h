// What is to be compiled for a choice of subject, with the user's words checked and sorted.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tablefuzz/build/installation.h"
#include "tablefuzz/build/subject_choice.h"
#include "tablefuzz/script/settings.h"

namespace tablefuzz::cli {

struct BuildRequest {
  std::string title;  // for messages: the template's name, or the adapter's path

  // A template is compiled once for each kind of elements; nothing else has any.
  std::vector<Elements> flavours;
  bool is_set = false;
  // A source of ours that defines make_subject() around a struct Adapter.
  std::string wrapper;
  // What generated sources are compiled with. Users' files come in through -include, so that no
  // path is ever written into a source.
  Arguments includes;

  std::vector<std::filesystem::path> sources;
  Arguments common_arguments;
  Arguments cxx_arguments;
  Arguments c_arguments;
  Arguments link_arguments;

  // The source for these of the flavours. That of the first also defines make_subject().
  std::string source_for(const std::vector<Elements>& some) const;
  // All of the above, for the cache.
  Arguments key() const;
};

// Throws std::runtime_error for a name that is no template's, or a file that is missing.
BuildRequest make_request(const SubjectChoice& choice, const Installation& installation);

}  // namespace tablefuzz::cli
