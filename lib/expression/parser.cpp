#include "expression/parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace scatter::expression {
namespace {

using Form = Tree::Form;
using Kind = Token::Kind;

/// From the loosest binding to the tightest.
enum Level : std::uint8_t {
  kChoice,
  kOr,
  kAnd,
  kNot,
  kComparison,
  kBitOr,
  kBitAnd,
  kShift,
  kSum,
  kProduct,
  kSign,
  kPower,
  kNone
};

/// The level of a token that stands after an operand.
Level level_of(const Token& token) {
  static const std::map<std::string, Level> levels{
      {"if", kChoice},     {"or", kOr},         {"||", kOr},          {"and", kAnd},       {"&&", kAnd},
      {"<", kComparison},  {"<=", kComparison}, {">", kComparison},   {">=", kComparison}, {"==", kComparison},
      {"!=", kComparison}, {"in", kComparison}, {"not", kComparison}, {"|", kBitOr},       {"&", kBitAnd},
      {"<<", kShift},      {">>", kShift},      {"+", kSum},          {"-", kSum},         {"*", kProduct},
      {"/", kProduct},     {"//", kProduct},    {"%", kProduct},      {"**", kPower}};
  const auto found = levels.find(token.text);
  return token.kind == Kind::symbol && found != levels.end() ? found->second : kNone;
}

class Parser {
 public:
  explicit Parser(const std::string& text) : tokens_(tokens_of(text)) {}

  Tree whole() {
    Tree tree = expression(kChoice);
    if (peek().kind == Kind::end) return tree;
    if (is(")") || is("]")) fail("this bracket closes nothing");
    fail(is(",") ? "a vector needs brackets, as in [a, b]"
                 : "expected an operator; a name with spaces or signs needs col(\"...\")");
  }

 private:
  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  [[nodiscard]] bool is(std::string_view symbol) const { return peek().kind == Kind::symbol && peek().text == symbol; }
  Token take() { return tokens_.at(next_++); }
  bool take(std::string_view symbol) { return is(symbol) && ++next_ > 0; }
  [[noreturn]] void fail(const std::string& reason) const { throw Mistake{peek().begin, reason}; }

  void expect(std::string_view symbol) {
    if (!take(symbol)) fail(fmt::format("expected '{}'", symbol));
  }

  void limit_depth(int depth) const {
    if (depth > kDeepestNesting)
      fail(fmt::format("the expression has more than {} levels, the limit; name parts of it with `let`",
                       kDeepestNesting));
  }

  void append(Tree& tree, Tree part) const {
    limit_depth(tree.depth = std::max(tree.depth, part.depth + 1));
    tree.parts.push_back(std::move(part));
  }

  template <class... Parts>
  [[nodiscard]] Tree node(Form form, Token token, Parts... parts) const {
    Tree tree{form, std::move(token)};
    (append(tree, std::move(parts)), ...);
    return tree;
  }

  /// Takes operators of this level and tighter ones.
  Tree expression(int least) {
    limit_depth(++open_);
    Tree left = prefixed(least);
    for (Level level = level_of(peek()); level != kNone && level >= least; level = level_of(peek())) {
      if (level == kComparison) {
        left = comparisons(std::move(left));
      } else if (Token token = take(); level == kChoice) {
        Tree condition = expression(kOr);
        expect("else");
        token.text = "where";
        left = node(Form::call, token, std::move(condition), std::move(left), expression(kChoice));
      } else {
        left = node(Form::binary, token, std::move(left), expression(level == kPower ? kSign : level + 1));
      }
    }
    --open_;
    return left;
  }

  Tree comparisons(Tree first) {
    Tree chain = node(Form::chain, peek(), std::move(first));
    while (level_of(peek()) == kComparison) {
      Token token = take();
      if (token.text == "not") expect("in"), token.text = "not in";
      append(chain, node(Form::symbol, token));
      append(chain, expression(kBitOr));
    }
    return chain;
  }

  Tree prefixed(int least) {
    if (is("not") && least > kNot) fail("`not` needs parentheses around it here");
    if (!is("not") && !is("-") && !is("+") && !is("~") && !is("!")) return suffixed(atom());
    const Token token = take();
    Tree tree = node(Form::unary, token, expression(token.text == "not" ? kNot : kSign));
    // C and Python would read this in two ways.
    if (const Level next = level_of(peek());
        token.text == "!" && next != kNone && (next == kComparison || next > kBitAnd))
      throw Mistake{token.begin, "say with parentheses what '!' applies to"};
    return tree;
  }

  /// Items up to a closing bracket, which a comma may come before.
  Tree items(Form form, const Token& token, std::string_view closing) {
    Tree tree = node(form, token);
    for (bool more = true; more && !is(closing); more = take(",")) append(tree, expression(kChoice));
    expect(closing);
    return tree;
  }

  Tree atom() {
    if (is("/")) fail("a path needs col(\"/...\") inside an expression");
    if (peek().kind == Kind::end || (peek().kind == Kind::symbol && !is("(") && !is("[")))
      fail("expected a name, a number or a bracket");
    const Token token = take();
    if (token.kind == Kind::number) return node(Form::number, token);
    if (token.kind == Kind::text) return node(Form::text, token);
    if (token.kind == Kind::name)
      return take("(") ? items(Form::call, token, ")") : noting_step(node(Form::name, token));
    Tree list = items(Form::list, token, token.text == "[" ? "]" : ")");
    if (list.parts.empty()) throw Mistake{token.begin, "these brackets are empty"};
    if (token.text == "[" || tokens_[next_ - 2].text == "," || list.parts.size() > 1) return list;
    list.parts[0].in_parentheses = true;
    return std::move(list.parts[0]);
  }

  Tree suffixed(Tree tree) {
    while (is(".") || is("[")) {
      if (take(".")) {
        if (peek().kind != Kind::name) fail("expected a name after the dot");
        tree = noting_step(node(Form::field, take(), std::move(tree)));
        if (is("("))
          throw Mistake{tree.token.begin, fmt::format("functions have no prefix; write {}(...)", tree.token.text)};
        continue;
      }
      const Token bracket = take();
      for (Tree& index : items(Form::list, bracket, "]").parts)
        tree = node(Form::index, bracket, std::move(tree), std::move(index));
      if (tokens_[next_ - 2].begin == bracket.begin) throw Mistake{bracket.begin, "these brackets are empty"};
    }
    return tree;
  }

  [[nodiscard]] Tree noting_step(Tree tree) const {
    const bool is_step = peek(1).kind == Kind::name || peek(1).kind == Kind::number;
    if (is("/") && is_step && peek(1).begin == tree.token.end + 1) tree.step_after = peek(1).text;
    return tree;
  }

  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  int open_ = 0;
};

}  // namespace

Tree parse(const std::string& text) {
  if (text.size() > kLongestText)
    throw Mistake{kLongestText, fmt::format("the expression has more than {} bytes, the limit", kLongestText)};
  return Parser(text).whole();
}

std::vector<std::string> names_in(const Tree& tree) {
  std::vector<std::string> names;
  if (tree.form == Form::name) names.push_back(tree.token.text);
  for (const Tree& part : tree.parts) std::ranges::move(names_in(part), std::back_inserter(names));
  return names;
}

}  // namespace scatter::expression
