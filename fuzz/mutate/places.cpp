#include "tablefuzz/mutate/places.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "tablefuzz/build/text_files.h"
#include "tablefuzz/options/option_info.h"

namespace tablefuzz::mutate {
namespace {

// An operator that prelude.h can replace, by the function tablefuzz_slip_NAME.
struct Replacement {
  std::string_view right;
  std::string_view wrong;
  std::string_view name;
};
constexpr std::array<Replacement, 14> replacements{{{"<", "<=", "less"},
                                                    {"<=", "<", "at_most"},
                                                    {">", ">=", "greater"},
                                                    {">=", ">", "at_least"},
                                                    {"+", "-", "plus"},
                                                    {"-", "+", "minus"},
                                                    {"*", "/", "times"},
                                                    {"/", "*", "over"},
                                                    {"%", "/", "modulo"},
                                                    {"<<", ">>", "left"},
                                                    {">>", "<<", "right"},
                                                    {"&", "|", "and"},
                                                    {"|", "&", "or"},
                                                    {"^", "|", "xor"}}};

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

int depth_change(std::string_view word) {
  return is_one_of(word, {"(", "[", "{"}) ? 1 : is_one_of(word, {")", "]", "}"}) ? -1 : 0;
}

const Token& token_at(Spot spot) { return spot.file->tokens.at(spot.token); }

Spot moved(Spot spot, int tokens) { return {spot.file, spot.token + tokens}; }

// The token before, in the same directive or outside all. It has no file if there is none.
Spot previous(Spot spot) {
  if (spot.word().empty()) return {};
  const int directive = token_at(spot).directive;
  while (spot.token-- > 0) {
    if (token_at(spot).directive == directive) return spot;
    if (directive != 0) break;
  }
  return {};
}

// The bracket that goes with this one. It has no file if a directive begins or ends between them.
Spot partner(Spot bracket) {
  const int step = depth_change(bracket.word());
  int depth = 0;
  for (Spot at = bracket; !at.word().empty(); at = moved(at, step)) {
    if (token_at(at).directive != token_at(bracket).directive) break;
    depth += depth_change(at.word());
    if (depth == 0) return at;
  }
  return {};
}

bool any_word(Spot begin, Spot end, const std::function<bool(std::string_view)>& test) {
  for (Spot at = begin; at.file == end.file && at.token < end.token; ++at.token) {
    if (test(at.word())) return true;
  }
  return false;
}

// Whether the node's tokens can be put in brackets: theirs are balanced, and none is a directive's.
bool is_whole(const Node& node) {
  if (node.begin.file == nullptr || node.begin.file != node.end.file) return false;
  int depth = 0;
  for (Spot at = node.begin; at.token < node.end.token; ++at.token) {
    depth += depth_change(at.word());
    if (depth < 0 || token_at(at).directive != 0) return false;
  }
  return depth == 0 && node.begin.token < node.end.token;
}

// The tokens as one short line, cut at its start or at its end.
std::string excerpt(Spot begin, Spot end, std::size_t most_bytes, bool keeps_start = true) {
  std::string text;
  for (Spot at = begin; at.token < end.token; ++at.token) {
    if (at != begin && token_at(moved(at, -1)).end != token_at(at).begin) text += ' ';
    text += at.word();
  }
  std::replace_if(
      text.begin(), text.end(), [](unsigned char letter) { return letter < ' '; }, ' ');
  if (text.size() <= most_bytes + 3) return text;
  return keeps_start ? text.substr(0, most_bytes) + "..."
                     : "..." + text.substr(text.size() - most_bytes);
}

std::string replacing(const std::string& right, const std::string& wrong) {
  return fmt::format("replace `{}` with `{}`", right, wrong);
}

const Node& without_wrappers(const Node& node) {
  const bool wraps =
      is_one_of(node.kind, {"UnexposedExpr", "ParenExpr"}) && node.children.size() == 1;
  return wraps ? without_wrappers(node.children.front()) : node;
}

// The operator between the node's operands, if it has two. An operator that may be overloaded is a
// call, whose middle child is the function.
Spot binary_operator(const Node& node) {
  const bool is_binary = is_one_of(node.kind, {"BinaryOperator", "CompoundAssignOperator"}) ||
                         (node.kind == "CallExpr" && node.children.size() == 3);
  if (!is_binary || node.children.empty()) return {};
  const Node& left = node.children.front();
  const Node& right = node.children.back();
  const bool fits =
      left.begin == node.begin && right.end == node.end && moved(left.end, 1) == right.begin;
  return fits ? left.end : Spot();
}

// Whether the statement is a call that a correct table can do without, by its name.
bool is_assertion_or_hint(const Node& statement) {
  if (statement.begin.word(1) != "(") return false;
  const std::string name = lower_case(std::string(statement.begin.word()));
  for (const char* part : {"assert", "assume", "unreachable", "prefetch", "unused"}) {
    if (cli::holds(name, part)) return true;
  }
  return cli::holds(statement.begin.word(), "CHECK");
}

// Whether the child stands between < and >, as in std::get<0>(pair).
bool is_template_argument(const Node& parent, const Node& child) {
  if (parent.begin.file != child.begin.file || binary_operator(parent).file != nullptr)
    return false;
  int depth = 0;
  Spot at = parent.begin;
  const auto count = [&depth](std::string_view word) {
    depth += word == "<" ? 1 : word == ">" ? -1 : word == ">>" ? -2 : 0;
    return false;
  };
  for (const Node& each : parent.children) {
    if (!each.is_expression && !each.is_declaration) continue;
    any_word(at, each.begin, count);
    if (&each == &child) break;
    at.token = std::max(at.token, each.end.token);
  }
  return depth > 0;
}

// Whether the child of a function, a variable or an expression is never run, but only evaluated by
// the compiler.
bool is_part_of_a_type(const Node& parent, const Node& child) {
  const Spot before = previous(child.begin);
  if (parent.is_declaration && is_one_of(before.word(), {"[", ":"})) return true;
  return (before.word() == "(" && is_one_of(before.word(-1), {"decltype", "typeof", "__typeof",
                                                              "__typeof__", "alignas"})) ||
         is_template_argument(parent, child);
}

// Whether the child is a whole statement of its parent, and not its condition or the like.
bool is_statement_of(const Node& parent, const Node& child) {
  if (parent.kind == "CompoundStmt") return true;
  if (parent.kind == "DoStmt") return &child == &parent.children.front();
  if (parent.kind == "IfStmt") {
    return &child == &parent.children.back() || previous(child.begin).word() == ")" ||
           previous(child.spelled).word() == ")";
  }
  return &child == &parent.children.back() &&
         is_one_of(parent.kind, {"ForStmt", "WhileStmt", "CXXForRangeStmt", "SwitchStmt",
                                 "CaseStmt", "DefaultStmt", "LabelStmt", "UnexposedStmt"});
}

bool can_start_a_statement(Spot spot) {
  const Spot before = previous(spot);
  if (before.word() == ")")
    return is_one_of(partner(before).word(-1), {"if", "constexpr", "for", "while"});
  return is_one_of(before.word(), {";", "{", "}", "else", "do", ":"});
}

// Whether the token is in a macro that holds statements. Other macros may be used in #if.
bool is_in_statement_macro(Spot spot) {
  for (const int step : {-1, 1}) {
    for (Spot at = spot; !at.word().empty() && token_at(at).directive == token_at(spot).directive;
         at = moved(at, step)) {
      if (at.word() == ";") return true;
    }
  }
  return false;
}

// Whether the token is an argument of an intrinsic, which may be a macro and may need a constant.
bool is_given_to_an_intrinsic(Spot spot) {
  int depth = 0;
  while (depth <= 0 && (spot = previous(spot)).file != nullptr) depth += depth_change(spot.word());
  return spot.word() == "(" &&
         (spot.word(-1).starts_with("_mm") || spot.word(-1).starts_with("__builtin"));
}

// What a node inherits from those around it.
struct Context {
  bool is_statement = false;
  bool is_last = false;  // the function ends after this statement
  // If a macro gives only part of what it expands to to this node, the macro's ends. No text can be
  // put there.
  Spot shared_begin;
  Spot shared_end;
  bool keeps_literals = false;  // it is a null pointer, or the block of a statement expression
};

class PlaceFinder {
 public:
  explicit PlaceFinder(Places& places) : places_(places) {}

  void note_bit_fields(const Node& node) {
    if (node.is_bit_field) bit_fields_.insert(node.name);
    for (const Node& child : node.children) note_bit_fields(child);
  }

  void visit_declaration(const Node& node) {
    if (is_one_of(node.kind, {"FunctionDecl", "CXXMethod", "CXXConstructor", "CXXDestructor",
                              "CXXConversion", "FunctionTemplate"})) {
      visit_function(node);
    } else if (node.kind == "FieldDecl") {
      visit_initialiser(node);
    } else {
      for (const Node& child : node.children) {
        if (child.is_declaration) visit_declaration(child);
      }
    }
  }

 private:
  void add(Spot spot, Place place) {
    FilePlaces& file = places_[spot.file->path];
    if (file.text.empty()) file = {spot.file->spelling, spot.file->text};
    place.at = token_at(spot).begin;
    const auto key = [](const Place& each) { return std::tie(each.at, each.change); };
    const auto next =
        std::partition_point(file.places.begin(), file.places.end(),
                             [&](const Place& each) { return key(each) < key(place); });
    if (next == file.places.end() || key(*next) != key(place))
      file.places.insert(next, std::move(place));
  }

  // Adds a slip that puts text around the tokens from `begin` up to `end`.
  void surround(Spot spot, Spot begin, Spot end, Place place) {
    place.begin = token_at(begin).begin;
    place.end = token_at(moved(end, -1)).end;
    if (!place.between.empty()) place.replaced = spot.word().size();
    add(spot, std::move(place));
  }

  void visit_function(const Node& node) {
    if (node.name.starts_with("tablefuzz_") || node.name == "make_subject" || node.children.empty())
      return;
    const Node& body = node.children.back();
    if (any_word(node.begin, body.begin, [](std::string_view word) { return word == "consteval"; }))
      return;
    bool initialises = false;
    for (const Node& child : node.children) {
      if (child.kind == "ParmDecl") variables_.insert(child.name);
      initialises |= child.kind == "MemberRef" || previous(child.begin).word() == ":";
      if (is_one_of(child.kind, {"CompoundStmt", "CXXTryStmt"})) {
        visit(child, {.is_last = true});
      } else if (initialises && child.is_expression && !is_part_of_a_type(node, child)) {
        visit(child, {});
      }
    }
  }

  void visit_initialiser(const Node& variable) {
    if (variable.children.empty()) return;
    const Node& last = variable.children.back();
    if (last.is_expression && !is_part_of_a_type(variable, last)) visit(last, {});
  }

  // Whether the expression's value may be unknown until it runs.
  bool varies(const Node& node) const {
    if (node.kind == "UnaryExpr") return false;
    return is_one_of(node.kind, {"CallExpr", "MemberRefExpr", "CXXThisExpr", "LambdaExpr"}) ||
           (node.kind == "DeclRefExpr" && variables_.contains(node.spelled.word())) ||
           std::any_of(node.children.begin(), node.children.end(),
                       [this](const Node& child) { return varies(child); });
  }

  void visit_local(const Node& node) {
    if (node.kind == "ParmDecl") variables_.insert(node.name);
    // A structured binding is unexposed.
    if (!is_one_of(node.kind, {"VarDecl", "UnexposedDecl"})) return visit_declaration(node);
    if (node.children.empty()) {
      variables_.insert(node.name);
      return;
    }
    const bool is_fixed =
        any_word(node.begin, node.children.back().begin, [](std::string_view word) {
          return is_one_of(word, {"constexpr", "static", "thread_local"});
        });
    if (is_fixed || (node.is_const && !varies(node))) {
      variables_.erase(node.name);
      return;
    }
    variables_.insert(node.name);
    visit_initialiser(node);
  }

  void visit(const Node& node, const Context& context) {
    if (node.is_declaration) return visit_local(node);
    if (node.kind == "UnaryExpr" || node.spelled.word() == "requires" ||
        (context.is_statement && is_assertion_or_hint(node)) || cli::holds(node.kind, "Asm") ||
        (node.type == "Void" && cli::holds(node.kind, "Cast") && !varies_by_a_call(node)))
      return;
    if (context.is_statement) drop_statement(node, context);
    if (without_wrappers(node).kind == "CXXThrowExpr") return;
    if (node.kind == "IfStmt") negate_condition(node);
    if (!context.keeps_literals) change_literal(node);
    if (node.begin != context.shared_begin && node.end != context.shared_end) change_operator(node);
    for (const Node& child : node.children) {
      if (is_run(node, child) && !may_narrow(node, child))
        visit(child, context_of(child, node, context));
    }
  }

  // In braces, only a constant may be converted to a narrower type, as the 0 of size_t{0} is.
  bool may_narrow(const Node& parent, const Node& child) const {
    return parent.is_expression && parent.end.word(-1) == "}" && child.is_expression &&
           is_one_of(previous(child.begin).word(), {"{", ",", "="}) && child.end != parent.end &&
           is_one_of(child.end.word(), {"}", ","}) && !varies(child) &&
           without_wrappers(child).type != "Bool";
  }

  static bool varies_by_a_call(const Node& node) {
    return node.kind == "CallExpr" ||
           std::any_of(node.children.begin(), node.children.end(), varies_by_a_call);
  }

  static bool is_run(const Node& parent, const Node& child) {
    if (!child.is_expression || is_statement_of(parent, child)) return true;
    if (parent.is_expression) return !is_part_of_a_type(parent, child);
    const bool is_idiom =  // do { ... } while (0)
        parent.kind == "DoStmt" && without_wrappers(child).children.empty() &&
        without_wrappers(child).kind.find("Literal") != std::string::npos;
    return !is_idiom && parent.kind != "CaseStmt" && parent.spelled.word(1) != "constexpr";
  }

  static Context context_of(const Node& child, const Node& parent, Context context) {
    const bool is_first = &child == &parent.children.front();
    const bool is_final = &child == &parent.children.back();
    const bool gives_value = parent.kind == "CompoundStmt" && is_final && context.keeps_literals;
    context.is_statement = is_statement_of(parent, child) && !gives_value;
    if (parent.kind == "LambdaExpr") {
      context.is_last = true;
    } else if (parent.kind == "CompoundStmt") {
      context.is_last = context.is_last && is_final;
    } else if (is_one_of(parent.kind, {"ForStmt", "WhileStmt", "DoStmt", "CXXForRangeStmt"})) {
      context.is_last = false;
    }
    if ((!is_first && (&child)[-1].begin == child.begin) ||
        (context.is_statement && parent.begin == child.begin))
      context.shared_begin = child.begin;
    if (!is_final && (&child)[1].end == child.end) context.shared_end = child.end;
    if (!is_one_of(parent.kind, {"UnexposedExpr", "ParenExpr"}))
      context.keeps_literals = parent.kind == "StmtExpr";
    if (parent.is_expression && parent.children.size() == 1 && parent.kind != "CallExpr")
      context.keeps_literals |= is_one_of(parent.type, {"Pointer", "NullPtr", "MemberPointer"});
    return context;
  }

  void drop_statement(const Node& node, const Context& context) {
    const bool is_macro = node.spelled != node.begin;
    const bool is_inside_macro = is_macro && node.begin == context.shared_begin;
    // A function that lacked its last `return` would not be a slip that anyone could ship.
    const bool can_go = node.is_expression || is_one_of(node.kind, {"BreakStmt", "ContinueStmt"}) ||
                        (is_one_of(node.kind, {"ReturnStmt", "GotoStmt"}) && !context.is_last) ||
                        (node.kind == "DoStmt" && is_macro && !is_inside_macro);
    const Spot begin = is_inside_macro ? node.spelled : node.begin;
    if (!can_go || without_wrappers(node).kind.find("Literal") != std::string::npos ||
        !can_start_a_statement(begin))
      return;
    Spot end = begin;
    for (int depth = 0; !end.word().empty() && (depth > 0 || end.word() != ";"); ++end.token) {
      depth += depth_change(end.word());
      if (depth < 0 || token_at(end).directive != token_at(begin).directive) break;
    }
    add(begin, {.change = fmt::format("drop `{};`", excerpt(begin, end, 70)),
                .begin = token_at(begin).begin,
                .before = " if (TABLEFUZZ_SLIP(@)) {} else "});
  }

  // For a condition that has no slip of its own at its top, as `if (is_empty(slot))`.
  void negate_condition(const Node& node) {
    if (node.spelled.word() != "if" || node.spelled.word(1) != "(") return;
    const Spot begin = moved(node.spelled, 2);
    const Spot end = partner(moved(node.spelled, 1));
    const Node& condition = without_wrappers(node.children.front());
    const bool has_own_slip =
        is_one_of(binary_operator(condition).word(), {"==", "!=", "<", "<=", ">", ">="}) ||
        (condition.spelled == condition.begin && condition.begin.word() == "!" &&
         binary_operator(condition).file == nullptr);
    if (end.file == nullptr || !condition.is_expression || has_own_slip ||
        any_word(begin, end, [](std::string_view word) { return word == ";"; }))
      return;
    const std::string text = excerpt(begin, end, 50);
    surround(node.spelled, begin, end,
             {.change = replacing("if (" + text + ')', "if (!(" + text + "))"),
              .before = "TABLEFUZZ_SLIP(@) != !!(",
              .after = ")"});
  }

  // A literal that is not a short decimal one gets brackets, so that it binds as it is planted.
  static std::string one_more(const std::string& digits, const std::string& suffix) {
    const bool is_plain = digits.size() < 10 && (digits == "0" || digits[0] != '0') &&
                          digits.find_first_not_of("0123456789") == std::string::npos;
    return is_plain ? std::to_string(std::stoi(digits) + 1) + suffix
                    : fmt::format("({}{} + 1)", digits, suffix);
  }

  void change_literal(const Node& node) {
    const Spot spot = node.spelled;
    const std::string word(spot.word());
    const bool is_number =
        node.kind == "IntegerLiteral" && !word.empty() && std::isdigit(word[0]) != 0;
    const bool is_truth = node.kind == "CXXBoolLiteralExpr" && is_one_of(word, {"true", "false"});
    if ((!is_number && !is_truth) ||
        (token_at(spot).directive != 0 && !is_in_statement_macro(spot)))
      return;
    if (is_given_to_an_intrinsic(spot)) return;
    const std::string digits = word.substr(0, word.find_first_of("uUlL"));
    Place place{.before = " (", .after = " + TABLEFUZZ_SLIP(@))"};
    std::string wrong = one_more(digits, word.substr(digits.size()));
    if (is_truth) {
      place.after = " != TABLEFUZZ_SLIP(@))";
      wrong = word == "true" ? "false" : "true";
    } else if (digits == "1") {
      place.after = " - TABLEFUZZ_SLIP(@))";
      wrong = '0' + word.substr(digits.size());
    }
    // A few tokens before it say which number of the line is meant.
    Spot begin = spot;
    while (spot.token - begin.token < 3 && previous(begin) == moved(begin, -1) &&
           !is_one_of(begin.word(-1), {";", "{", "}"}))
      --begin.token;
    const std::string text = excerpt(begin, moved(spot, 1), 40 + word.size(), false);
    place.change = replacing(text, text.substr(0, text.size() - word.size()) + wrong);
    surround(spot, spot, moved(spot, 1), std::move(place));
  }

  // The node with a wrong operator, in the brackets that keep its operands and its neighbours apart
  // where that operator binds more or less tightly than the right one.
  static std::string as_planted(const Node& node, const std::string& first, std::string_view wrong,
                                const std::string& second) {
    const auto binds_tighter = [](std::string_view one, std::string_view other) {
      constexpr std::array<std::string_view, 5> loosest_first{"||", "&&", "|", "^", "&"};
      const auto* const at = std::find(loosest_first.begin(), loosest_first.end(), one);
      return at != loosest_first.end() && std::find(loosest_first.begin(), at, other) != at;
    };
    const auto operand = [&](const Node& child, const std::string& text) {
      const Node& inner = without_wrappers(child);
      const bool is_bare = inner.begin == child.begin;
      return is_bare && binds_tighter(wrong, binary_operator(inner).word()) ? '(' + text + ')'
                                                                            : text;
    };
    const std::string text = fmt::format("{} {} {}", operand(node.children.front(), first), wrong,
                                         operand(node.children.back(), second));
    return binds_tighter(node.begin.word(-1), wrong) || binds_tighter(node.end.word(), wrong)
               ? '(' + text + ')'
               : text;
  }

  void change_operator(const Node& node) {
    const Spot sign = binary_operator(node);
    const bool negates = sign.file == nullptr && node.begin.word() == "!" &&
                         node.spelled == node.begin &&
                         is_one_of(node.kind, {"UnaryOperator", "CallExpr"}) &&
                         !node.children.empty() && node.children.back().begin != node.begin;
    if ((sign.file == nullptr && !negates) || cli::holds(node.type, "Vector") || !is_whole(node))
      return;
    const Place inverted{.before = " (TABLEFUZZ_SLIP(@) != (", .after = "))"};
    if (negates) {
      const std::string operand = excerpt(moved(node.begin, 1), node.end, 50);
      Place place = inverted;
      place.change = replacing('!' + operand, operand);
      return surround(node.begin, node.begin, node.end, std::move(place));
    }
    const Node& left = node.children.front();
    const Node& right = node.children.back();
    if (!is_whole(left) || !is_whole(right)) return;
    const auto plant = [&](std::string_view wrong, Place place) {
      const std::string first = excerpt(left.begin, left.end, 30, false);
      const std::string second = excerpt(right.begin, right.end, 30);
      place.change = replacing(fmt::format("{} {} {}", first, sign.word(), second),
                               as_planted(node, first, wrong, second));
      surround(sign, node.begin, node.end, std::move(place));
    };
    const std::string_view word = sign.word();
    if (word == "==" || word == "!=") return plant(word == "==" ? "!=" : "==", inverted);
    // By De Morgan's law, negating both operands and the result turns either into the other.
    if (word == "&&" || word == "||") {
      return plant(word == "&&" ? "||" : "&&",
                   {.before = " (TABLEFUZZ_SLIP(@) != (TABLEFUZZ_SLIP(@) != !!(",
                    .after = ")))",
                    .between = fmt::format(") {} TABLEFUZZ_SLIP(@) != !!(", word)});
    }
    const auto* row = std::find_if(replacements.begin(), replacements.end(),
                                   [word](const Replacement& each) { return each.right == word; });
    const bool has_text =
        any_word(node.begin, node.end, [](std::string_view each) { return each.ends_with('"'); });
    if (row == replacements.end() || has_text || left.type == "Record" || right.type == "Record" ||
        (is_one_of(word, {"+", "-"}) && right.type == "Pointer"))
      return;
    plant(row->wrong,
          {.before = fmt::format(" TABLEFUZZ_SLIP_BINARY(tablefuzz_slip_{}, {}, {}, @, {}(",
                                 row->name, row->right, row->wrong, promotion(left)),
           .after = "))",
           .between = fmt::format("), {}(", promotion(right))});
  }

  // A narrow unsigned bit-field is promoted to int by an operator, but not when it is an argument.
  const char* promotion(const Node& operand) const {
    const Node& inner = without_wrappers(operand);
    return inner.kind == "MemberRefExpr" && bit_fields_.contains(inner.end.word(-1)) ? "+" : "";
  }

  Places& places_;
  std::set<std::string, std::less<>> bit_fields_;
  std::set<std::string, std::less<>> variables_;  // the names of those that are no constants
};

}  // namespace

void add_places(const SyntaxTree& tree, Places& places) {
  PlaceFinder finder(places);
  for (const Node& declaration : tree.declarations) finder.note_bit_fields(declaration);
  for (const Node& declaration : tree.declarations) finder.visit_declaration(declaration);
}

}  // namespace tablefuzz::mutate
