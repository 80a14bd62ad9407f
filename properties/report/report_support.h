// A campaign's folder, with an awkward name, for the tests of the report.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "tablefuzz/campaign/files.h"

namespace tablefuzz::report {

inline const std::string hostile_text = "</script><img src=x onerror='alert(1)'>";
inline const std::string hostile_text_escaped =
    "&lt;/script&gt;&lt;img src=x onerror=&#39;alert(1)&#39;&gt;";

inline std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1))
    ++count;
  return count;
}

class WithCampaignFolder : public testing::Test {
 protected:
  WithCampaignFolder() {
    std::string name = std::filesystem::temp_directory_path() / "100%p of a <b>'s place XXXXXX";
    root = mkdtemp(name.data());
    out = root / "out";
  }
  ~WithCampaignFolder() override { std::filesystem::remove_all(root); }

  void save_finding(const std::string& name, const std::string& text) const {
    write_file(out / "findings" / name, text, false);
  }

  std::filesystem::path root;
  std::filesystem::path out;
};

}  // namespace tablefuzz::report
