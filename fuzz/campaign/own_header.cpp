#include "tablefuzz/campaign/own_header.h"

#include <algorithm>

namespace tablefuzz {

std::size_t own_header(const std::vector<FileCoverage>& files,
                       const std::vector<std::string>& named) {
  const auto weight = [&](const FileCoverage& file) {
    constexpr std::size_t weight_if_named = 3;
    const bool is_named = std::any_of(named.begin(), named.end(), [&](const std::string& header) {
      return file.path.filename() == std::filesystem::path(header).filename();
    });
    return file.covered * (is_named ? weight_if_named : 1);
  };
  return std::max_element(files.begin(), files.end(),
                          [&](const FileCoverage& left, const FileCoverage& right) {
                            return weight(left) < weight(right);
                          }) -
         files.begin();
}

}  // namespace tablefuzz
