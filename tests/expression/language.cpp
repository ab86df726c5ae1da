#include <cmath>

#include "table.hpp"

namespace scatter::test {
namespace {

using Doubles = std::vector<double>;
using Integers = std::vector<i64>;

struct Sample : Table {
  Sample() {
    add("x", Doubles{-1.5, 2});
    add("n", Integers{-7, 0});
    add("big", Integers{(i64{1} << 62) + 1, std::numeric_limits<i64>::min()});
    add("id", std::vector<u64>{~u64{0}, 3});
    add("f", std::vector{0.1F, 0.7F});
    add("p", Doubles{1, 2, 2, 9, 0, -6}, 3);
  }
};

std::string repeated(const std::string& text, int count) {
  std::string all;
  for (int k = 0; k < count; ++k) all += text;
  return all;
}

}  // namespace

TEST_CASE_METHOD(Sample, "operators bind as in Python") {
  for (const auto& [text, want] : std::map<std::string, double>{{"-2**2", -4},
                                                                {"2**-1", 0.5},
                                                                {"2**3**2", 512},
                                                                {"1 - 2 - 3", -4},
                                                                {"2 + 3 * 4 % 5", 4},
                                                                {"1 << 2 + 1", 8},
                                                                {"6 & 3 == 2", 1},
                                                                {"1 | 2 & 4", 1},
                                                                {"not 1 == 2", 1},
                                                                {"1 or 1 and 0", 1},
                                                                {"3 > 2 > 1", 1},
                                                                {"!0 && 2", 1},
                                                                {"1 if 0 else 2 if 0 else 3", 3},
                                                                {"~5", -6},
                                                                {"~(1 < 2)", 0},
                                                                {"-7 // 2", -4},
                                                                {"-7 % 2", 1},
                                                                {"7.5 % -2", -0.5},
                                                                {"1 // 0.1", 9},
                                                                {"1_000 + 0x10 + 0b11 + .5 + 1.e1 + 2e-1*5", 1030.5},
                                                                {"2 in (1, 2,)", 1},
                                                                {"True + True", 2},
                                                                {"[4, 5, 6][-1]", 6},
                                                                {"attr('/a') * 4", 2},
                                                                {"int(-2.7)", -2}}) {
    CAPTURE(text);
    CHECK(values(text) == Doubles{want, want});
  }
}

TEST_CASE_METHOD(Sample, "vectors combine by component") {
  CHECK(values("norm(p)")[0] == 3);
  CHECK(values("dot(p, [1, 0, 1]) + p[1]") == Doubles{5, 3});
  CHECK(values("cross(p, [0, 0, 1])") == Doubles{2, -1, 0, 0, -9, 0});
  CHECK(values("offset(p, [0, 8, 0])") == Doubles{1, 4, 2, -1, 2, 4});
  CHECK(values("offset(x, 1, inf)") == Doubles{-2.5, 1});
  CHECK_THROWS_WITH(values("p + [1, 2]"), ContainsSubstring("3 and 2 components"));
}

TEST_CASE_METHOD(Sample, "integers keep every bit") {
  CHECK(values<u64>("id - 1") == std::vector<u64>{~u64{0} - 1, 2});
  CHECK(values<u64>("id & ~255") == std::vector<u64>{~u64{255}, 0});
  CHECK(values("id > n") == Doubles{1, 1});
  CHECK(values("big > 4611686018427387904.0") == Doubles{1, 0});
  CHECK(values("big in [0.5, 4611686018427387905, -9223372036854775808]") == Doubles{1, 1});
  CHECK(values("f == 0.1") == Doubles{1, 0});
  CHECK(values("f * 1 == 0.1") == Doubles{0, 0});
}

TEST_CASE_METHOD(Sample, "a failed integer step counts only where it matters") {
  CHECK(compute("100 // n").faults == Integers{0, ex::kDivisionByZero});
  CHECK(compute("sqrt(abs(big))").faults == Integers{0, ex::kOverflow});
  CHECK(compute("id + n").faults == Integers{ex::kOverflow, 0});
  CHECK(compute("big << 1").faults == Integers{ex::kOverflow, ex::kOverflow});
  CHECK(compute("1 >> n").faults == Integers{ex::kNegativeShift, 0});
  CHECK(compute("1 // n > 0 and 2 // n > 0").faults == Integers{0, ex::kDivisionByZero});
  for (const char* text :
       {"where(n != 0, 100 // n, 0)", "n == 0 or 100 // n > 1", "(100 // n > 1) & (n != 0)", "[1 // n, 2][1]"})
    CHECK(compute(text).faults == Integers{0, 0});
}

TEST_CASE_METHOD(Sample, "a mistake is marked, and has a remedy") {
  CHECK_THROWS_WITH(values("é + (x ^ 2)"),
                    "here: in place of '^', write ** for a power, or xor(a, b)\n  é + (x ^ 2)\n         ^");
  for (const auto& [text, remedy] : std::map<std::string, std::string>{{"n > 0 & n < 3", "`and`"},
                                                                       {"n > 0 | n", "`or`"},
                                                                       {"!n == 1", "parentheses"},
                                                                       {"x = 1", "=="},
                                                                       {"2x + 1", "*"},
                                                                       {"x − 1", "write -"},
                                                                       {"np.sqrt(x)", "sqrt(...)"},
                                                                       {"max(x, 1)", "maximum"},
                                                                       {"hypot(x)", "2 arguments"},
                                                                       {"1 + /a/b", "col("},
                                                                       {"x in [n]", "list of numbers"},
                                                                       {"x, n", "[a, b]"},
                                                                       {"'x' + 1", "col()"}}) {
    CAPTURE(text);
    CHECK_THROWS_AS(values(text), UsageError);
    CHECK_THROWS_WITH(values(text), ContainsSubstring(remedy));
  }
  CHECK_THROWS_WITH(values("2 * enrgy"), ContainsSubstring("Did you mean 'energy'"));
  for (const char* text : {"~n and x > 0", "where(~n | (x > 0), 1, 2)"})
    CHECK_THROWS_WITH(values(text), ContainsSubstring("`not`"));
  CHECK_THROWS_WITH(values("x & 1"), ContainsSubstring("float"));
}

TEST_CASE_METHOD(Sample, "limits are refused, and doubling names cost nothing") {
  CHECK_THROWS_WITH(values(repeated("(", 300) + "x" + repeated(")", 300)), ContainsSubstring("200 levels"));
  CHECK_THROWS_WITH(values("x" + repeated("+x", 300)), ContainsSubstring("200 levels"));
  CHECK_THROWS_WITH(values("x" + repeated(" ", 10'000) + "+ 1"), ContainsSubstring("10000 bytes"));
  CHECK_THROWS_WITH(values("[" + repeated("x,", 3000) + "]" + repeated("*x", 9)),
                    ContainsSubstring("20000 operations"));
  const auto doubling = [](int count, const std::string& more = "") {
    ex::Definitions let{{"a0", {"x"}}};
    for (int k = 1; k < count; ++k)
      let["a" + std::to_string(k)] = {"a" + std::to_string(k - 1) + " + a" + std::to_string(k - 1) + more};
    return let;
  };
  CHECK(values("a31", doubling(32))[1] == 0x1p32);
  CHECK_THROWS_WITH(values("x", doubling(900)), ContainsSubstring("32 deep"));
  CHECK_THROWS_WITH(values("a31", doubling(32, repeated("+1", 150))), ContainsSubstring("400 levels"));
  CHECK_THROWS_WITH(values("x", {{"a", {"b + 1"}}, {"b", {"sin(a)"}}}), ContainsSubstring("cycle: a, b, a"));
}

}  // namespace scatter::test
