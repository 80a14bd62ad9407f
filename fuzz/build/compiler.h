// Makes the objects and programs of one request, through the cache.
#pragma once

#include <functional>
#include <mutex>

#include "tablefuzz/build/builder.h"
#include "tablefuzz/build/request.h"
#include "tablefuzz/build/tools.h"

namespace tablefuzz::cli {

enum class Effort : std::uint8_t { quick, optimised };

struct ObjectFile {
  std::filesystem::path path;
  std::string note;  // on what was left out of it, if it has just been compiled
};

// Thrown where only the definition of one thing in several objects keeps them from linking.
struct DuplicateDefinition : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Several threads may compile at once. Each function throws if its tool fails.
class Compiler {
 public:
  // `starting` is called once, when the cache first lacks something.
  Compiler(const SubjectChoice& choice, Instrumentation instrumentation,
           std::function<void(const BuildRequest&)> starting);

  const BuildRequest& request() const { return request_; }

  ObjectFile compile_file(const std::filesystem::path& source);
  // With the user's headers before it, or else only on its path.
  ObjectFile compile_text(const std::string& text, Effort effort, bool with_headers);
  // Leaves out the members that do not compile, or failing that the kind, unless it is plain.
  ObjectFile compile_map(const std::vector<Elements>& kinds, Effort effort,
                         const std::vector<Elements>& left_out = {});

  // The names of a map's public member functions, as Clang offers them to an editor.
  Arguments public_members();

  std::filesystem::path link(const Arguments& objects, bool with_harness);

  void cancel() { tools_.cancel(); }
  void sleep(std::chrono::milliseconds time) const { tools_.sleep(time); }

 private:
  // Builds the file that it is given the name of, and returns what that was built from.
  using Make = std::function<Files(const std::filesystem::path& output)>;
  std::filesystem::path cached(Arguments command, const Arguments& parts, const Make& make);

  Arguments compile_command(bool is_c, Effort effort, const Arguments& lighter = {}) const;
  std::filesystem::path precompiled_header();
  Arguments header_arguments(bool precompiled);
  ToolRun compile_generated(const Arguments& command, const std::string& text,
                            const std::filesystem::path& object) const;
  Arguments name_code_without_tsan(const Arguments& objects, const Files& linked);

  const Installation installation_ = Installation::of_this_command();
  const BuildRequest request_;
  const bool threads_;
  Arguments flags_;
  Tools tools_;
  std::function<void(const BuildRequest&)> starting_;
  std::once_flag started_;
  std::mutex precompiling_;
  std::filesystem::path precompiled_header_;
  Arguments found_libraries_;
};

// What an object tells of the table that it was compiled for.
bool is_left_out(const ObjectFile& object);
bool has_fixed_types(const ObjectFile& object);

}  // namespace tablefuzz::cli
