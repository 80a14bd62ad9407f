// A campaign's folder, which --out names:
//
//   findings/RULE-ID.ops   one minimised script for each cause
//   duplicates/            minimised scripts that show one of those causes under another identity
//   originals/             the scripts as they were before minimising
//   pending/               failing scripts that have yet to be minimised
//   corpus/                inputs worth mutating; it only grows
//   incoming/              libFuzzer's working copy of the inputs of this run
//   campaign.json          for each subject, what has been tested
//
// Inputs are named after their contents and written whole, so none ever replaces another.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tablefuzz/findings/saved_script.h"

namespace tablefuzz {

// libFuzzer's counts after `seconds` of search.
struct CoverageSample {
  double seconds = 0;
  std::uint64_t edges = 0;
  std::uint64_t features = 0;
  std::uint64_t inputs = 0;
};

// What has been tested.
struct Tally {
  std::uint64_t scripts = 0;
  std::uint64_t operations = 0;
  std::uint64_t cut_short = 0;  // scripts that stopped early
  double search_seconds = 0;
  StateGrid grid{};
  std::vector<CoverageSample> timeline;
  std::set<std::string> members_called;  // see Backend::members_called

  // The habits that the latest run showed, and that had not been accepted.
  std::vector<std::string> differences;

  // Adds what was tested after this.
  void extend(const Tally& later);
};

// The subfolders that hold failing scripts.
enum class Subfolder : std::uint8_t { findings, duplicates, originals, pending };

// As load_saved. A file in one of a campaign's subfolders also counts as a finding, and if it names
// no subject, campaign.json says which it may belong to.
SavedScript load_finding(const std::filesystem::path& file);

class Folder {
 public:
  // With `corpus_part`, the corpus is only that subfolder of corpus/.
  explicit Folder(std::filesystem::path root, const std::string& corpus_part = "")
      : root_(std::move(root)),
        corpus_(corpus_part.empty() ? root_ / "corpus" : root_ / "corpus" / corpus_part) {}
  ~Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  // Makes the folder and keeps other campaigns out of it. Throws if one is there.
  void lock();

  std::filesystem::path corpus() const { return corpus_; }
  std::filesystem::path incoming() const { return root_ / "incoming"; }
  // Makes a hidden folder, which the destructor deletes.
  std::filesystem::path make_scratch();

  std::vector<std::filesystem::path> files(Subfolder subfolder) const;
  // Each returns the new file.
  std::filesystem::path save(Subfolder subfolder, const Origin& origin, const Script& script);
  std::filesystem::path move(const std::filesystem::path& file, Subfolder subfolder);
  void add_to_corpus(const Script& script);
  // Moves what libFuzzer wrote into the corpus. A file that a kill or a full disk cut short is
  // deleted.
  void gather_incoming();

  // These read and write campaign.json. `subject` is only a label, and is never run.
  Tally tally(const std::string& subject) const;
  void save(const std::string& subject, const Tally& tally);
  // The subject of the latest campaign. Throws if there has been none.
  std::string latest_subject() const;
  // The subjects that version 0.1.0 ran here. Its findings do not name their subject.
  std::vector<std::string> subjects_of_unnamed_findings() const;

 private:
  std::vector<std::filesystem::path> inputs_in(const char* name) const;

  std::filesystem::path root_;
  std::filesystem::path corpus_;
  std::filesystem::path scratch_;
  int lock_ = -1;
};

}  // namespace tablefuzz
