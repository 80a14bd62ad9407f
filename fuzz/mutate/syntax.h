// A translation unit as Clang's parser sees it, copied into plain values.
//
// It is read through libclang's C interface, which stays the same from version to version. Debian's
// clang package depends on that library, and it is loaded only when it is needed. So tablefuzz is
// built without LLVM's headers, and starts without its libraries.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tablefuzz/build/installation.h"

namespace tablefuzz::mutate {

struct Token {
  std::size_t begin = 0;  // offsets into the file
  std::size_t end = 0;
  int directive = 0;  // numbers the preprocessor's directive that it is part of, or is 0
};

struct SourceText {
  std::filesystem::path path;  // without links
  std::string spelling;        // the path by which the compiler opened it
  std::string text;
  std::vector<Token> tokens;  // without comments

  // Empty for an index past either end.
  std::string_view word(std::size_t token) const {
    if (token >= tokens.size()) return {};
    return std::string_view(text).substr(tokens[token].begin,
                                         tokens[token].end - tokens[token].begin);
  }
};

// A token of one of the files that were asked for. `file` is null for a token of any other.
struct Spot {
  const SourceText* file = nullptr;
  std::size_t token = 0;

  std::string_view word(int ahead = 0) const {
    return file == nullptr ? std::string_view() : file->word(token + ahead);
  }
  bool operator==(const Spot&) const = default;
};

struct Node {
  std::string kind;  // libclang's name for it, such as "BinaryOperator"
  std::string type;  // the kind of its type, such as "Pointer" or "Record"
  std::string name;  // of a declaration
  bool is_expression = false;
  bool is_declaration = false;
  bool is_const = false;
  bool is_bit_field = false;
  // Its first token and the one past its last. For code from a macro's body, these are the ends of
  // the macro's use.
  Spot begin;
  Spot end;
  Spot spelled;  // where its first token is written, which may be in a macro's body
  std::vector<Node> children;
};

// A file that was read, and the one that included it. That is empty for the source itself, and for
// a header that the command line includes.
struct Inclusion {
  std::filesystem::path file;
  std::filesystem::path includer;
};

using ChooseFiles =
    std::function<std::vector<std::filesystem::path>(const std::vector<Inclusion>&)>;

struct SyntaxTree {
  std::vector<SourceText> files;   // the chosen ones
  std::vector<Node> declarations;  // those of the top level that are in them
};

// `command` is the compiler and its arguments. Errors in the source are left for the build to
// report. Throws std::runtime_error if libclang is missing, or refuses the arguments.
SyntaxTree parse(const cli::Arguments& command, const ChooseFiles& choose);

}  // namespace tablefuzz::mutate
