// Expressions where they meet the job file and the input.
#include "catch.hpp"
#include "support/support.hpp"

namespace scatter::test {
namespace {

using Doubles = std::vector<double>;

struct Events : Folder {
  Events() {
    write("in.h5", "/g/n", std::vector<i64>{4, 0, 2});
    write("in.h5", "/g/x", Doubles{1, 2, 3});
    write("in.h5", "/g/p", Doubles{1, 2, 3, 4, 5, 6}, 2);
  }

  /// `keys` are lines of a scatter into one slot.
  [[nodiscard]] Outcome sum(const Words& keys) const {
    std::string job = "input: in.h5\noutput: out.h5\nfrom: /g\nresults:\n  r:\n    kind: scatter\n    index: n * 0\n";
    for (const std::string& key : keys) job += "    " + key + "\n";
    write_text("job.yaml", job);
    return run({"run", "job.yaml", "--set", "chunk_rows=1"});
  }

  [[nodiscard]] Doubles total(const Words& keys) const {
    const Outcome outcome = sum(keys);
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    return read("out.h5", "/results/r/values");
  }
};

}  // namespace

TEST_CASE_METHOD(Events, "a text is a column before it is an expression, and the stored job runs again") {
  CHECK(total({"values: p/1"}) == Doubles{12});
  CHECK(total({"values: x/2"}) == Doubles{3});
  CHECK(total({"values: [x, /g/n]"}) == Doubles{6, 6});
  CHECK(total({"values: c * x", "let: {c: [1, 10], top: .inf}", "where: [n, x < top]"}) == Doubles{4, 40});
  CHECK(total({"values: x", "initial: 2 * a", "let: {a: 0.25}"}) == Doubles{6.5});
  write_text("again.yaml", run({"job", "out.h5"}).out);
  REQUIRE(run({"run", "again.yaml", "--set", "output=again.h5"}).status == 0);
  CHECK(run({"diff", "out.h5", "again.h5"}).status == 0);
}

TEST_CASE_METHOD(Events, "only another cut excuses a failed integer step") {
  CHECK(total({"values: 8 // n", "where: {column: n, above: 0}"}) == Doubles{6});
  CHECK(total({"where: [8 // n > 2, x != 2]"}) == Doubles{1});
  CHECK_THAT(sum({"where: 8 // n > 2"}).err, ContainsSubstring("8 // n > 2, row 1: an integer is divided by zero"));
}

TEST_CASE_METHOD(Events, "what YAML or a slip would change silently is refused") {
  const auto [line, status, cause] =
      GENERATE(table<std::string, int, std::string>({{"where: ! (x > 1)", 2, "tag"},
                                                     {"where: !n and x > 1", 2, "tag"},
                                                     {"where: [hypot(x, n) > 1]", 2, "quotes"},
                                                     {"where: [p[0] > 1]", 2, "quotes"},
                                                     {"where: x - 1", 1, "condition"},
                                                     {"values: p//1", 1, "division"},
                                                     {"values: /g/x * 2", 1, "col("}}));
  const Outcome outcome = sum({line});
  CHECK(outcome.status == status);
  CHECK_THAT(outcome.err, ContainsSubstring(cause));
}

}  // namespace scatter::test
