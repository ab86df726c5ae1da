// Random expressions against a plain evaluator, and random text against the parser.
#include <cmath>
#include <random>
#include <variant>

#include "table.hpp"

namespace scatter::test {
namespace {

using Random = std::mt19937_64;
__extension__ using Wide = __int128;

constexpr std::size_t kRows = 600;

/// One row's number, or nothing after a failed integer step.
using Cell = std::optional<std::variant<i64, double>>;

struct Case {
  std::string text;
  bool is_real;
  std::vector<Cell> cells;
};

double real_of(const Cell& cell) {
  return std::visit([](auto number) { return static_cast<double>(number); }, cell.value_or(0.0));
}

long double exact_of(const Cell& cell) {
  return std::visit([](auto number) { return static_cast<long double>(number); }, cell.value_or(0.0));
}

Cell apply(const std::string& symbol, bool is_real, const Cell& a, const Cell& b) {
  if (!a || !b) return std::nullopt;
  if (symbol == "<") return i64{exact_of(a) < exact_of(b)};
  if (symbol == "==") return i64{exact_of(a) == exact_of(b)};
  if (is_real) {
    const double x = real_of(a), y = real_of(b);
    return symbol == "+" ? x + y : symbol == "-" ? x - y : symbol == "*" ? x * y : x / y;
  }
  const Wide x = std::get<i64>(*a), y = std::get<i64>(*b);
  if (y == 0 && (symbol == "//" || symbol == "%")) return std::nullopt;
  const Wide rest = y != 0 ? (x % y + y) % y : 0;
  const Wide result = symbol == "+"   ? x + y
                      : symbol == "-" ? x - y
                      : symbol == "*" ? x * y
                      : symbol == "%" ? rest
                                      : (x - rest) / y;
  return result == static_cast<i64>(result) ? Cell(static_cast<i64>(result)) : std::nullopt;
}

Case random_case(Random& random, const std::vector<Case>& leaves, int depth) {
  if (depth == 0 || random() % 6 == 0) return leaves[random() % leaves.size()];
  const Case a = random_case(random, leaves, depth - 1), b = random_case(random, leaves, depth - 1);
  const bool any_real = a.is_real || b.is_real;
  Case joined{"", any_real, {}};
  if (random() % 8 == 0) {
    const Case condition = random_case(random, leaves, depth - 1);
    joined.text = "where(" + condition.text + ", " + a.text + ", " + b.text + ")";
    for (std::size_t row = 0; row < kRows; ++row) {
      const Cell& chosen = real_of(condition.cells[row]) != 0 ? a.cells[row] : b.cells[row];
      joined.cells.push_back(!condition.cells[row] || !chosen ? std::nullopt
                                                              : (any_real ? Cell(real_of(chosen)) : chosen));
    }
    return joined;
  }
  const std::string symbol = std::array{"+", "-", "*", "/", "<", "==", "//", "%"}.at(random() % (any_real ? 6 : 8));
  joined.text = "(" + a.text + " " + symbol + " " + b.text + ")";
  joined.is_real = symbol == "/" || (any_real && symbol != "<" && symbol != "==");
  for (std::size_t row = 0; row < kRows; ++row)
    joined.cells.push_back(apply(symbol, joined.is_real, a.cells[row], b.cells[row]));
  return joined;
}

}  // namespace

TEST_CASE("random expressions agree with a plain evaluator") {
  Random random(1);
  std::vector<double> x;
  std::vector<i64> small, large;
  for (std::size_t row = 0; row < kRows; ++row) {
    x.push_back(std::normal_distribution(0.0, 9.0)(random));
    small.push_back(static_cast<i64>(random() % 9) - 4);
    large.push_back(static_cast<i64>(random()) >> random() % 40);
  }
  Table table;
  table.add("x", x);
  table.add("small", small);
  table.add("large", large);
  const std::vector<Case> leaves{{"x", true, {x.begin(), x.end()}},
                                 {"small", false, {small.begin(), small.end()}},
                                 {"large", false, {large.begin(), large.end()}},
                                 {"-3", false, std::vector<Cell>(kRows, i64{-3})},
                                 {"0.1", true, std::vector<Cell>(kRows, 0.1)}};
  for (int trial = 0; trial < 400; ++trial) {
    const Case want = random_case(random, leaves, 4);
    const Table::Computed got = table.compute(want.text);
    i64 wrong = 0;
    for (std::size_t row = 0; row < kRows; ++row) {
      const auto number = got.numbers[row].as<long double>();
      const bool same =
          number == exact_of(want.cells[row]) || (std::isnan(number) && std::isnan(real_of(want.cells[row])));
      wrong += want.cells[row] ? got.faults[row] != 0 || !same : got.faults[row] == 0;
    }
    CAPTURE(want.text);
    CHECK((wrong == 0 && is_float(got.type) == want.is_real));
  }
}

TEST_CASE("any text is computed or refused with an Error") {
  Random random(2);
  Table table;
  table.add("x", std::vector{1.5, -2.0});
  table.add("n", std::vector<i64>{3, 0});
  table.add("p", std::vector<u64>{1, 2, 3, 4, 5, ~u64{0}}, 3);
  const std::vector<std::string> words{
      "x",     "n",      "p",       "p",    "1",     "0",   "2.5", "1e",     "0x",    "(",    "(",        ")",
      ")",     "[",      "]",       "[0]",  ",",     ".",   "+",   "-",      "*",     "**",   "/",        "//",
      "%",     "<<",     "<",       "==",   "&",     "~",   "!",   " and ",  " not ", " in ", " if ",     " else ",
      "norm(", "where(", "offset(", "col(", "attr(", "'x'", "\"",  "const.", " ",     "\xff", "\xe2\x88", "\n"};
  int computed = 0, refused = 0;
  for (int trial = 0; trial < 30'000; ++trial) {
    std::string text;
    for (u64 left = 1 + random() % 7; left > 0; --left) text += words[random() % words.size()];
    CAPTURE(text);
    try {
      computed += table.compute(text).faults.size() == 2 ? 1 : 0;
    } catch (const Error&) {
      ++refused;
    }
  }
  CHECK(computed > 500);
  CHECK(computed + refused == 30'000);
}

}  // namespace scatter::test
