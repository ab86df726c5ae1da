#include "job/job.hpp"

#include <cmath>

#include "catch.hpp"
#include "job/number_text.hpp"

using namespace scatter;

namespace {

using Words = std::vector<std::string>;

const std::string kHead = "input: in.h5\noutput: out.h5\nresults:\n";
const std::string kScatter = kHead + "  r:\n    kind: scatter\n    index: /i\n";
const std::string kDeposit = kHead + "  r:\n    kind: deposit\n    cells: 4\n";
const std::string kAxis = kHead + "  r:\n    kind: histogram\n    axes:\n      - column: /x\n";

Job parse(const std::string& text, const Words& overrides = {}) {
  return parse_job(text, "job.yaml", "/jobs", overrides);
}

std::string refusal(const std::string& text, const Words& overrides = {}) {
  try {
    parse(text, overrides);
  } catch (const UsageError& error) {
    return error.what();
  }
  return "accepted";
}

ScatterSpec scatter_of(const Job& job) { return std::get<ScatterSpec>(job.results.at(0).kind); }

}  // namespace

TEST_CASE("defaults are filled in, and the rest is left to the input") {
  const Job job = parse(kScatter);
  CHECK(job.output == "/jobs/out.h5");
  CHECK(job.input.at(0).glob() == "/jobs/in.h5");
  CHECK(job.results[0].settings.strategy == Strategy::exact);
  CHECK(job.results[0].values.constant->as<int>() == 1);
  CHECK(!scatter_of(job).size);
  CHECK(!scatter_of(job).dtype);
  CHECK(InputSpec{"/run[1]", "p.*.h5"}.glob() == "/run\\[1]/p.*.h5");
}

TEST_CASE("counts are read as people type them") {
  for (const char* text : {"10", "010", "1e1", "'10'", "\"1.0e+1\"", "+10", "0xa", "10.0"}) {
    CHECK(scatter_of(parse(kScatter + "    size: " + text)).size == 10);
  }
}

TEST_CASE("numbers keep their type and bits through text") {
  for (const Number number : {Number(1), Number(1.0), Number(-0.0), Number(0.1), Number(1e22), Number(5e-324),
                              Number(-HUGE_VAL), Number(~u64{0}), Number((i64{1} << 53) + 1)}) {
    const Number back = parse_number(number_text(number)).value();
    CHECK((back.type == number.type && back.bits == number.bits));
  }
  CHECK(number_text(1e22) == "1.0e+22");
  CHECK(parse_number("inf")->as<double>() == HUGE_VAL);
  for (const char* text : {"", "1,5", "1e999", "+-1", "1 000", "/2"}) CHECK(!parse_number(text));
}

TEST_CASE("encodings and line ends do not matter") {
  std::string windows, utf16 = "\xff\xfe";
  for (const char letter : kScatter) windows += letter == '\n' ? "\r\n" : std::string{letter};
  for (const char letter : windows) utf16 += std::string{letter, '\0'};
  for (const std::string& text : {"\xef\xbb\xbf" + windows, utf16, "---\n" + kScatter + "---\n"}) {
    CHECK(to_yaml(parse(text)) == to_yaml(parse(kScatter)));
  }
}

TEST_CASE("a map's own keys beat merged ones, and earlier merges beat later ones") {
  const Job job = parse(kHead +
                        "  a: &a {kind: Scatter, index: /i, size: 3, op: MAX}\n"
                        "  b: {op: min, <<: [{size: 5}, *a]}\n");
  const auto& merged = std::get<ScatterSpec>(job.results.at(1).kind);
  CHECK(merged.size == 5);
  CHECK(merged.op == Op::min);
  CHECK(scatter_of(job).op == Op::max);
}

TEST_CASE("an error names the line, the dotted path and the cause") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {kScatter + "    sise: 4", "job.yaml, line 7: results.r.sise: unknown key; did you mean 'size'?"},
      {kScatter + "    size: 4\n    size: 8", "line 8: results.r.size: duplicate key; it is also on line 7"},
      {kScatter + "    size: 2.5", "line 7: results.r.size: expected a whole number"},
      {kScatter + "    values:", "line 7: results.r.values: expected one value, but found nothing"},
      {kScatter + "    op: maxx", "did you mean 'max'? Valid choices: add, sub"},
      {kScatter + "    op: affine", "line 4: results.r.factor: missing key"},
      {kScatter + "    factor: 2", "results.r.factor: only 'op: affine'"},
      {kScatter + "    out_of_range: wrap", "results.r.size: missing key"},
      {kScatter + "    op: xor\nstrategy: scatterview", "line 8: strategy: for result r"},
      {kScatter + "    where: [{column: /e}]", "results.r.where.0: a cut needs"},
      {kScatter + "memory: 4 apples", "line 7: memory: expected a positive amount"},
      {kScatter + "report: ./out.h5", "report: the report cannot be"},
      {kScatter + "\tsize: 4", "line 7: this line is indented with a tab"},
      {kScatter + "---\nreport: a.html", "a second document"},
      {kAxis + "        bins: 4\n        range: [1, 1]", "line 9: results.r.axes.0.range"},
      {kAxis + "        bins: 4\n        edges: [1, 2]", "line 8: results.r.axes.0.bins"},
      {kDeposit + "    particles: PartType1\n    lower: 0\n    upper: 1", "results.r.boundary: missing key"},
      {kDeposit + "    particles: a\n    dtype: int32", "valid choices: float32, float64"},
      {kDeposit + "    positions: [/x, /y]\n    lower: [0, 0, 0]\n    upper: 1\n    boundary: open",
       "line 8: results.r.lower: 3 values for a 2-dimensional grid"},
      {kHead + "  a/b: {kind: scatter, index: /i}", "results.a/b: a result's name"},
      {"input:\u00a0in.h5\noutput: out.h5", "line 1: this line has a no-break space"},
      {"input: in.h5\routput: out.h5\r", "bare CR"},
      {"# a job\rinput: in.h5\routput: out.h5\r", "bare CR"},
      {"input: *.h5", "needs quotes"},
      {"", "job.yaml is empty"},
      {",", "job.yaml"},
  };
  for (const auto& [text, message] : cases) CHECK_THAT(refusal(text), ContainsSubstring(message));
}

TEST_CASE("a constant that no input could make right is refused with its key") {
  const auto with = [](const std::string& keys) {
    return refusal(kHead + "  r: {kind: scatter, index: /i, " + keys + "}");
  };
  CHECK_THAT(with("values: 1.5, dtype: int64"), ContainsSubstring("line 4: results.r.values: is not an integer"));
  CHECK_THAT(with("initial: .nan, dtype: int32"), ContainsSubstring("results.r.initial: is not an integer"));
  CHECK_THAT(with("op: xor, values: 1.5"), ContainsSubstring("results.r.values: is a float"));
  CHECK_THAT(with("op: max, initial: -1, dtype: uint64"), ContainsSubstring("initial: does not fit the dtype uint64"));
  CHECK_THAT(with("op: cas, expected: 0x80000000, dtype: int32"), ContainsSubstring("expected: does not fit"));
  CHECK(with("op: cas, expected: 0x80000000, dtype: uint32") == "accepted");
  CHECK(with("op: xor, values: 1e3, dtype: int32") == "accepted");
  CHECK(with("initial: -1, dtype: uint32") == "accepted");
}

TEST_CASE("only the default statistic can be named without values") {
  CHECK(!std::get<HistogramSpec>(parse(kAxis, {"results.r.axes.0.bins=2", "results.r.statistic=sum"}).results[0].kind)
             .statistic);
  CHECK_THAT(refusal(kAxis, {"results.r.statistic=mean"}), ContainsSubstring("needs 'values'"));
}

TEST_CASE("nesting and aliases have limits") {
  CHECK_THAT(refusal(std::string(100'000, '[')), ContainsSubstring("nested more than 32"));
  CHECK_THAT(refusal("a: &a [*a]"), ContainsSubstring("its own anchor"));
  std::string doubling = "k0: &k0 " + std::string(64'000, 'x') + "\n";
  for (int level = 1; level < 30; ++level) {
    const std::string own = "k" + std::to_string(level), last = "*k" + std::to_string(level - 1);
    for (const std::string& piece : Words{own, ": &", own, " [", last, ", ", last, "]\n"}) doubling += piece;
  }
  CHECK_THAT(refusal(doubling), ContainsSubstring("more than 1000000 values"));
  CHECK_THROWS_WITH(load_job("/dev/zero"), ContainsSubstring("larger than 1 MiB"));
}

TEST_CASE("--set changes, adds and removes keys") {
  const Job job = parse(kAxis + "        bins: 4\nreport: r.html",
                        {"results.r.axes.0.bins=8", "results.r.axes.1={column: /y, edges: [0, .inf]}",
                         "report=", "compare.repeats=2", "output=here.h5", "input=*.h5"});
  const auto& axes = std::get<HistogramSpec>(job.results[0].kind).axes;
  CHECK(axes.at(0).bins == 8);
  CHECK(axes.at(1).edges == std::vector{0.0, HUGE_VAL});
  CHECK(!job.report);
  CHECK(job.compare->repeats == 2);
  CHECK(job.output == std::filesystem::current_path() / "here.h5");
  CHECK(job.input.at(0).folder == std::filesystem::current_path());

  CHECK(scatter_of(parse(kHead + "  a.b: {kind: scatter, index: /i}", {"results.a.b.size=7"})).size == 7);
  CHECK_THAT(refusal(kScatter, {"results.r.sise=1"}), ContainsSubstring("--set: results.r.sise: unknown key"));
  CHECK_THAT(refusal(kAxis, {"results.r.axes.5.bins=1"}), ContainsSubstring("a list of 1"));
  CHECK_THAT(refusal(kScatter, {"size"}), ContainsSubstring("dotted.key=value"));
}

TEST_CASE("a job's text parses back to the same job from any folder") {
  const Job job = parse(R"(
input: [a b.h5, "p: #*.h5"]
output: é.h5
memory: 1.5 GiB
checkpoint: {file: s.h5, every: 2min}
compare: {threads: [4, 1], strategies: exact}
compression: gzip
results:
  "null": {kind: scatter, index: /i, op: affine, factor: 1.0, initial: 0.1, strategy: sort, previous: yes}
  "h: [1]":
    kind: histogram
    axes: [{column: "/a, b", edges: [-.inf, 0.1, 1e300]}, {column: /y, bins: 3, range: [1, 2], scale: log}]
    where: {column: /id, equals: 9007199254740993}
  d: {kind: deposit, particles: [a, b], iteration: 7, cells: [2, 3], values: v, statistic: mean}
)");
  const Job back = parse_job(to_yaml(job), "stored", "/elsewhere");
  CHECK(to_yaml(back) == to_yaml(job));
  CHECK(back.input.at(1).glob() == "/jobs/p: #*.h5");
  CHECK(back.memory == 1536 * kMiB);
  CHECK(back.checkpoint->every_seconds == 120);
  CHECK(back.compare->threads == std::vector{1, 4});
  CHECK(back.results.at(0).operand.constant->type == Type::float64);
  CHECK(back.results.at(0).settings.strategy == Strategy::sort);
  CHECK(back.results.at(1).keys.at(0).text == "/a, b");
  CHECK(back.results.at(1).settings.where.at(0).equals->as<i64>() == 9007199254740993);
  CHECK(back.results.at(2).particles == Words{"a", "b"});
}

TEST_CASE("flow bins are kept unless they would dwarf the histogram") {
  const auto has_flow = [](std::size_t axes, i64 bins, Normalize normalize) {
    const HistogramSpec spec{.axes = std::vector(axes, AxisSpec{.bins = bins}), .normalize = normalize};
    return std::get<HistogramOptions>(workload_of({.kind = spec})).flow;
  };
  CHECK(has_flow(3, 1000, Normalize::none));
  CHECK(has_flow(8, 2, Normalize::none));
  CHECK(!has_flow(8, 5, Normalize::none));
  CHECK(!has_flow(1, 10, Normalize::density));
}
