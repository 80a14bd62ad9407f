#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <memory>

#include "tablefuzz/mutate/syntax.h"
#include "tablefuzz/sandbox/process.h"

namespace tablefuzz::mutate {
namespace {

namespace fs = std::filesystem;

// The values that libclang passes around. Only their layouts matter here.
struct ClangString {
  const void* data;
  unsigned flags;
};
struct ClangLocation {
  const void* data[2];
  unsigned offset;
};
struct ClangRange {
  const void* data[2];
  unsigned begin;
  unsigned end;
};
struct ClangCursor {
  int kind;
  int extra;
  const void* data[3];
};
struct ClangType {
  int kind;
  void* data[2];
};
struct ClangToken {
  unsigned numbers[4];
  void* data;
};
using Handle = void*;
using CursorVisitor = int (*)(ClangCursor, ClangCursor, void*);
using InclusionVisitor = void (*)(Handle, ClangLocation*, unsigned, void*);
constexpr int comment_token = 4;
constexpr int visit_next_sibling = 1;

// It must be the compiler's own, since another version might not parse that one's headers.
Handle load_libclang() {
  const cli::Toolchain& tools = cli::toolchain();
  if (!tools.version.starts_with("Clang")) {
    throw std::runtime_error("`mutate` needs a tablefuzz that was built with Clang, not with " +
                             tools.version);
  }
  const int major = std::atoi(tools.version.c_str() + tools.version.find(' '));
  const fs::path prefix = fs::weakly_canonical(tools.cxx_compiler).parent_path().parent_path();
  for (const char* folder : {"lib", "lib64"}) {
    for (const std::string& name :
         {fmt::format("libclang-{}.so.1", major), std::string("libclang.so.1"),
          std::string("libclang.so"), std::string("libclang.so.13")}) {
      if (Handle library = dlopen((prefix / folder / name).c_str(), RTLD_LAZY)) return library;
    }
  }
  throw std::runtime_error(
      fmt::format("`mutate` needs the libclang of {}, and cannot load it from {}; Debian has it "
                  "in the package libclang1-{}",
                  tools.version, (prefix / "lib").string(), major));
}

template <class Function>
Function* look_up(const char* name) {
  static void* const library = load_libclang();
  void* const address = dlsym(library, name);
  if (address == nullptr) throw std::runtime_error(fmt::format("libclang has no {}", name));
  return reinterpret_cast<Function*>(address);
}

struct Libclang {
// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is being declared.
#define FUNCTION(name, ...) \
  std::add_pointer_t<__VA_ARGS__> name = look_up<__VA_ARGS__>("clang_" #name)
  FUNCTION(createIndex, Handle(int, int));
  FUNCTION(disposeIndex, void(Handle));
  FUNCTION(parseTranslationUnit2FullArgv,
           int(Handle, const char*, const char* const*, int, void*, unsigned, unsigned, Handle*));
  FUNCTION(disposeTranslationUnit, void(Handle));
  FUNCTION(getCString, const char*(ClangString));
  FUNCTION(disposeString, void(ClangString));
  FUNCTION(getInclusions, void(Handle, InclusionVisitor, void*));
  FUNCTION(getFileName, ClangString(Handle));
  FUNCTION(getFileContents, const char*(Handle, Handle, std::size_t*));
  FUNCTION(getLocationForOffset, ClangLocation(Handle, Handle, unsigned));
  FUNCTION(getFileLocation, void(ClangLocation, Handle*, unsigned*, unsigned*, unsigned*));
  FUNCTION(getRange, ClangRange(ClangLocation, ClangLocation));
  FUNCTION(getRangeStart, ClangLocation(ClangRange));
  FUNCTION(getRangeEnd, ClangLocation(ClangRange));
  FUNCTION(tokenize, void(Handle, ClangRange, ClangToken**, unsigned*));
  FUNCTION(disposeTokens, void(Handle, ClangToken*, unsigned));
  FUNCTION(getTokenKind, int(ClangToken));
  FUNCTION(getTokenExtent, ClangRange(Handle, ClangToken));
  FUNCTION(getTranslationUnitCursor, ClangCursor(Handle));
  FUNCTION(visitChildren, unsigned(ClangCursor, CursorVisitor, void*));
  FUNCTION(getCursorExtent, ClangRange(ClangCursor));
  FUNCTION(getCursorLocation, ClangLocation(ClangCursor));
  FUNCTION(getCursorSpelling, ClangString(ClangCursor));
  FUNCTION(getCursorKindSpelling, ClangString(int));
  FUNCTION(isExpression, unsigned(int));
  FUNCTION(isDeclaration, unsigned(int));
  FUNCTION(Cursor_isBitField, unsigned(ClangCursor));
  FUNCTION(getCursorType, ClangType(ClangCursor));
  FUNCTION(getCanonicalType, ClangType(ClangType));
  FUNCTION(isConstQualifiedType, unsigned(ClangType));
  FUNCTION(getTypeKindSpelling, ClangString(int));
#undef FUNCTION
};

// Numbers each directive, from its # to the first line end that has no backslash before it.
void number_directives(SourceText& file) {
  int directives = 0;
  int current = 0;
  std::size_t after_last = 0;
  for (std::size_t index = 0; index < file.tokens.size(); ++index) {
    Token& token = file.tokens[index];
    bool starts_line = index == 0;
    for (std::size_t at = after_last; at < token.begin; ++at) {
      if (file.text[at] != '\n') continue;
      const std::size_t last = at == 0 ? 0 : file.text.find_last_not_of('\r', at - 1);
      starts_line |= last == std::string::npos || file.text[last] != '\\';
    }
    // The lexer takes a backslash and line end that touch a token for part of it.
    while (file.text[token.begin] == '\\' && token.begin + 1 < token.end &&
           std::isspace(static_cast<unsigned char>(file.text[token.begin + 1])) != 0)
      token.begin = file.text.find('\n', token.begin) + 1;
    if (starts_line) current = file.word(index) == "#" ? ++directives : 0;
    token.directive = current;
    after_last = token.end;
  }
}

class TranslationUnit {
 public:
  explicit TranslationUnit(const cli::Arguments& command) {
    // libclang may not find the compiler's own headers by itself.
    Child asking({command.front(), "-print-resource-dir"});
    asking.wait();
    const std::string resources = asking.output.substr(0, asking.output.find('\n'));
    std::vector<const char*> words;
    for (const std::string& word : command) words.push_back(word.c_str());
    words.insert(words.begin() + 1, {"-w", "-resource-dir", resources.c_str()});
    if (clang_.parseTranslationUnit2FullArgv(index_.get(), nullptr, words.data(),
                                             static_cast<int>(words.size()), nullptr, 0, 0,
                                             &unit_) != 0) {
      throw std::runtime_error("libclang cannot parse the table with these compiler arguments");
    }
  }
  ~TranslationUnit() { clang_.disposeTranslationUnit(unit_); }
  TranslationUnit(const TranslationUnit&) = delete;
  TranslationUnit& operator=(const TranslationUnit&) = delete;

  SyntaxTree read(const ChooseFiles& choose) {
    const InclusionVisitor note = [](Handle file, ClangLocation* stack, unsigned depth,
                                     void* self) {
      static_cast<TranslationUnit*>(self)->note_inclusion(file, depth == 0 ? nullptr : stack);
    };
    clang_.getInclusions(unit_, note, this);
    SyntaxTree tree;
    const std::vector<fs::path> chosen = choose(inclusions_);
    // Spots point into this vector, so it must never grow.
    tree.files.reserve(handles_.size());
    for (const auto& [path, handle] : handles_) {
      if (std::count(chosen.begin(), chosen.end(), path) != 0)
        files_[handle] = &tree.files.emplace_back(read_file(path, handle));
    }
    tree.declarations = children_of(clang_.getTranslationUnitCursor(unit_));
    return tree;
  }

 private:
  std::string take(ClangString string) const {
    const char* letters = clang_.getCString(string);
    std::string text = letters == nullptr ? "" : letters;
    clang_.disposeString(string);
    return text;
  }

  std::pair<Handle, std::size_t> file_and_offset(ClangLocation location) const {
    Handle file = nullptr;
    unsigned offset = 0;
    clang_.getFileLocation(location, &file, nullptr, nullptr, &offset);
    return {file, offset};
  }

  fs::path path_of(Handle file) const {
    std::error_code missing;
    return file == nullptr ? fs::path() : fs::canonical(take(clang_.getFileName(file)), missing);
  }

  void note_inclusion(Handle file, const ClangLocation* from) {
    inclusions_.push_back(
        {path_of(file), path_of(from == nullptr ? nullptr : file_and_offset(*from).first)});
    handles_.emplace(inclusions_.back().file, file);
  }

  // Calls `use` with the extent of each token that is no comment. For a range in a macro, those are
  // the tokens where it is spelled.
  void for_tokens(ClangLocation begin, ClangLocation end,
                  const std::function<void(ClangRange)>& use) const {
    ClangToken* tokens = nullptr;
    unsigned count = 0;
    clang_.tokenize(unit_, clang_.getRange(begin, end), &tokens, &count);
    for (unsigned index = 0; index < count; ++index) {
      if (clang_.getTokenKind(tokens[index]) != comment_token)
        use(clang_.getTokenExtent(unit_, tokens[index]));
    }
    clang_.disposeTokens(unit_, tokens, count);
  }

  SourceText read_file(const fs::path& path, Handle handle) const {
    std::size_t size = 0;
    const char* contents = clang_.getFileContents(unit_, handle, &size);
    SourceText file{path, take(clang_.getFileName(handle)), std::string(contents, size)};
    for_tokens(clang_.getLocationForOffset(unit_, handle, 0),
               clang_.getLocationForOffset(unit_, handle, size), [&](ClangRange extent) {
                 file.tokens.push_back({file_and_offset(clang_.getRangeStart(extent)).second,
                                        file_and_offset(clang_.getRangeEnd(extent)).second});
               });
    number_directives(file);
    return file;
  }

  // The first token that begins there or later.
  Spot spot_at(ClangLocation location) const {
    const auto [handle, offset] = file_and_offset(location);
    const auto file = files_.find(handle);
    if (file == files_.end()) return {};
    const std::vector<Token>& tokens = file->second->tokens;
    const auto token =
        std::lower_bound(tokens.begin(), tokens.end(), offset,
                         [](const Token& each, std::size_t wanted) { return each.begin < wanted; });
    return {file->second, static_cast<std::size_t>(token - tokens.begin())};
  }

  Node node_for(ClangCursor cursor) const {
    const ClangType type = clang_.getCanonicalType(clang_.getCursorType(cursor));
    const ClangRange extent = clang_.getCursorExtent(cursor);
    const ClangLocation start = clang_.getRangeStart(extent);
    Node node{.kind = take(clang_.getCursorKindSpelling(cursor.kind)),
              .type = take(clang_.getTypeKindSpelling(type.kind)),
              .is_expression = clang_.isExpression(cursor.kind) != 0,
              .is_declaration = clang_.isDeclaration(cursor.kind) != 0,
              .is_const = clang_.isConstQualifiedType(type) != 0,
              .is_bit_field = clang_.Cursor_isBitField(cursor) != 0,
              .begin = spot_at(start),
              .end = spot_at(clang_.getRangeEnd(extent)),
              .children = children_of(cursor)};
    if (node.is_declaration) node.name = take(clang_.getCursorSpelling(cursor));
    for_tokens(start, start,
               [&](ClangRange token) { node.spelled = spot_at(clang_.getRangeStart(token)); });
    return node;
  }

  std::vector<Node> children_of(ClangCursor parent) const {
    std::vector<ClangCursor> cursors;
    const CursorVisitor collect = [](ClangCursor child, ClangCursor, void* list) {
      static_cast<std::vector<ClangCursor>*>(list)->push_back(child);
      return visit_next_sibling;
    };
    clang_.visitChildren(parent, collect, &cursors);
    std::vector<Node> nodes;
    for (const ClangCursor cursor : cursors) {
      if (clang_.isDeclaration(cursor.kind) == 0 ||
          files_.contains(file_and_offset(clang_.getCursorLocation(cursor)).first))
        nodes.push_back(node_for(cursor));
    }
    return nodes;
  }

  const Libclang clang_;
  const std::unique_ptr<void, void (*)(Handle)> index_{clang_.createIndex(0, 0),
                                                       clang_.disposeIndex};
  Handle unit_ = nullptr;
  std::vector<Inclusion> inclusions_;
  std::map<fs::path, Handle> handles_;
  std::map<Handle, const SourceText*> files_;
};

}  // namespace

SyntaxTree parse(const cli::Arguments& command, const ChooseFiles& choose) {
  return TranslationUnit(command).read(choose);
}

}  // namespace tablefuzz::mutate
