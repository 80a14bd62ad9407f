// Makes the objects and programs of one request, through the cache.
#pragma once

#include <functional>
#include <mutex>

#include "tablefuzz/build/builder.h"
#include "tablefuzz/build/members.h"
#include "tablefuzz/build/request.h"
#include "tablefuzz/build/tools.h"

namespace tablefuzz::cli {

struct ObjectFile {
  std::filesystem::path path;
  std::string note;  // on what was left out of it, if it has just been compiled
};

// Thrown when objects do not link because several of them define the same symbol.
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
  // With `with_headers`, the user's headers are included before the text. Otherwise their folders
  // are only added to the include path.
  ObjectFile compile_text(const std::string& text, Effort effort, bool with_headers);
  // Leaves out the members that do not compile. If that is not enough, it leaves out the whole kind
  // of elements, or throws if the kind is plain.
  ObjectFile compile_map(const std::vector<Elements>& kinds, Effort effort,
                         const std::vector<Elements>& left_out = {});

  // The names of a map's public member functions, as Clang offers them to an editor.
  Arguments public_members();
  // The same for a struct Adapter. None under GCC.
  PublicMembers adapter_members();
  // See builder.h.
  std::vector<Arguments> parse_commands();

  std::filesystem::path link(const Arguments& objects, bool with_harness);

  void cancel() { tools_.cancel(); }

  Overlay overlay;  // set it before the first compile

 private:
  // Builds the file that it is given the name of, and returns what that was built from.
  using Make = std::function<Files(const std::filesystem::path& output)>;
  std::filesystem::path cached(Arguments command, const Arguments& parts, const Make& make);

  Arguments compile_command(bool is_c, Effort effort, const Arguments& lighter = {}) const;
  std::filesystem::path precompiled_header();
  Arguments header_arguments(bool precompiled);
  ToolRun compile(const Arguments& command, const std::filesystem::path& object) const;
  ToolRun compile_generated(const Arguments& command, const std::string& text,
                            const std::filesystem::path& object) const;
  ToolRun compile_in_two_steps(const Arguments& command, const std::string& text,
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

// These read markers in a map's object: whether its kind of elements did not compile, and whether
// the table is a class with its own key and value types, and not a template.
bool is_left_out(const ObjectFile& object);
bool has_fixed_types(const ObjectFile& object);

}  // namespace tablefuzz::cli
