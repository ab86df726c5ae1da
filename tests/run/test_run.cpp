#include <cmath>
#include <random>

#include "catch.hpp"
#include "hdf5/attribute.hpp"
#include "hdf5/file.hpp"
#include "support/support.hpp"

namespace scatter::test {
namespace {

using Doubles = std::vector<double>;

Outcome run(const Folder& folder, const std::string& result, const std::string& more = "",
            const std::string& command = "run") {
  folder.write_text("job.yaml", "input: in*.h5\noutput: out.h5\nresults:\n  r: {" + result + "}\n" + more);
  return folder.run({command, "job.yaml", "--threads", "2"});
}

TEST_CASE("binding threads to cores does not reduce their number") {
  const Folder folder;
  folder.write<i32>("in.h5", "/i", {0});
  folder.write_text("job.yaml", "input: in.h5\noutput: out.h5\nresults:\n  r: {kind: scatter, index: /i}\n");
  const auto threads = [&](const Words& environment) {
    REQUIRE(folder.run({"run", "job.yaml"}, 0, environment).status == 0);
    return folder.number_attribute("out.h5", "/", "threads");
  };
  CHECK(threads({"OMP_PROC_BIND=spread", "OMP_PLACES=threads"}) == threads({}));
}

TEST_CASE("a bad row is named by its file, dataset and row in that file") {
  const Folder folder;
  folder.write<i32>("in.0.h5", "/i", {0, 0, 0});
  folder.write<i32>("in.1.h5", "/i", {0, 0, 0, 0, 0, 9, 8});
  const Outcome outcome = run(folder, "kind: scatter, index: /i, size: 2", "chunk_rows: 2");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, ContainsSubstring("in.1.h5, /i, row 5"));
  CHECK(folder.files() == Words{"in.0.h5", "in.1.h5", "job.yaml"});
}

TEST_CASE("a bad index is quoted rightly when more chunks follow") {
  const Folder folder;
  folder.write<i32>("in.h5", "/i", {0, 9, 1, 1, 1, 1, 1, 1});
  CHECK_THAT(run(folder, "kind: scatter, index: /i, size: 2", "chunk_rows: 2").err,
             ContainsSubstring("row 1: index 9 is outside"));
}

TEST_CASE("a failure that belongs to no row names its result") {
  const Folder folder;
  folder.write<i64>("in.h5", "/i", {0, 0});
  folder.write<i64>("in.h5", "/v", {i64{1} << 62, i64{1} << 62});
  for (const std::string keys : {"values: /v", "initial: /v, op: max, dtype: int32"}) {
    const Outcome outcome = run(folder, "kind: scatter, index: /i, " + keys);
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, ContainsSubstring("does not fit") && ContainsSubstring("(result r)"));
  }
}

TEST_CASE("automatic ranges and sizes follow the rows that pass the cuts") {
  const Folder folder;
  folder.write<double>("in.h5", "/x", {3, NAN, 7, -1, INFINITY});
  folder.write<i64>("in.h5", "/i", {1, 50, 4, 0, 2});
  const auto edges = [&](const std::string& cut) {
    REQUIRE(run(folder, "kind: histogram, axes: [{column: /x, bins: 2}], where: [{column: /i, " + cut + "}]",
                "chunk_rows: 2")
                .status == 0);
    return folder.read("out.h5", "/results/r/edges_0");
  };
  CHECK(edges("at_least: 0") == Doubles{-1, 3, 7});
  CHECK(edges("equals: 4") == Doubles{6.5, 7, 7.5});
  CHECK(edges("equals: 99") == Doubles{0, 0.5, 1});

  REQUIRE(run(folder, "kind: scatter, index: /i, where: [{column: /x, above: 0}]").status == 0);
  CHECK(folder.read("out.h5", "/results/r/values") == Doubles{0, 1, 1, 0, 1});
  REQUIRE(run(folder, "kind: scatter, index: /i, where: [{column: /i, above: 99}]").status == 0);
  CHECK(folder.shape("out.h5", "/results/r/values") == std::vector<i64>{0});

  const Outcome log = run(folder, "kind: histogram, axes: [{column: /x, bins: 2, scale: log}]");
  CHECK(log.status == 1);
  CHECK_THAT(log.err, ContainsSubstring("/x goes down to -1"));
}

TEST_CASE("an automatic range has room for its bins, however large or close the values") {
  const Doubles values = GENERATE(Doubles{2e30, 2e30}, Doubles{1, 1 + 0x1p-52}, Doubles{1.7e308, 1.7e308});
  const std::string scale = GENERATE("linear", "log");
  const Folder folder;
  folder.write("in.h5", "/x", values);
  REQUIRE(run(folder, "kind: histogram, axes: [{column: /x, bins: 99, scale: " + scale + "}]").status == 0);
  CHECK(folder.read("out.h5", "/results/r/values").at(49) == 2);
}

TEST_CASE("a number that does not fit is refused") {
  const Folder folder;
  folder.write<i64>("in.h5", "/i", {0, (i64{1} << 24) + 5});
  const auto [result, status, named] = GENERATE(table<std::string, int, std::string>({
      {"kind: scatter, index: /i", 1, "holds the index 16777221"},
      {"kind: histogram, axes: [{column: /i, edges: [0, 9007199254740993]}]", 2, "edges.1: edges are float64"},
      {"kind: histogram, axes: [{column: /i, bins: 2, range: [0, 9007199254740993]}]", 2, "9007199254740992"},
      {"kind: scatter, index: /i, where: {column: /i, above: 1, at_most: 1}", 2, "'above: 1' and 'at_most: 1'"},
      {"kind: scatter, index: /i, where: [{column: /i, equals: 1}, {column: /i, equals: 2}]", 2, "where.1"},
      {"kind: scatter, index: /i, where: {column: /i, above: .inf}", 2, "no value of /i can pass"},
  }));
  const Outcome outcome = run(folder, result);
  CHECK(outcome.status == status);
  CHECK_THAT(outcome.err, ContainsSubstring(named));
}

TEST_CASE("missing rows are left out first, of every result that uses the column and of no other") {
  const Folder folder;
  folder.write<i32>("in.h5", "/i", {0, -1, 1, 1});
  folder.write<double>("in.h5", "/v", {1, 2, 4, 8});
  hdf5::write_attribute(hdf5::open(hdf5::open_file_for_writing(folder / "in.h5"), "i"), "_FillValue", -1);
  const std::string strategy = GENERATE("exact", "tiled", "sort");
  const Outcome outcome = run(folder, "kind: scatter, index: /i, values: /v, where: {column: /v, below: 1.5}",
                              "  all: {kind: histogram, axes: [{column: /v, bins: 1}]}\nstrategy: " + strategy);
  CHECK_THAT(outcome.out, ContainsSubstring("dropped 3 rows (75%): 1 missing, 2 cut"));
  CHECK(folder.number_attribute("out.h5", "/results/r", "rows_missing") == 1);
  CHECK(folder.read("out.h5", "/results/r/values") == Doubles{1});
  CHECK(folder.read("out.h5", "/results/all/values") == Doubles{4});
}

TEST_CASE("no OpenMP setting loses rows") {
  const Folder folder;
  folder.write("in.h5", "/i", std::vector<i32>(100'000));
  const std::string setting =
      GENERATE("OMP_THREAD_LIMIT=1", "OMP_THREAD_LIMIT=3", "OMP_DYNAMIC=true", "OMP_MAX_ACTIVE_LEVELS=0");
  for (const std::string strategy : {"exact", "tiled", "scatterview"}) {
    folder.write_text("job.yaml", "{input: in.h5, output: out.h5, strategy: " + strategy +
                                      ", results: {r: {kind: scatter, index: /i}}}");
    // Kokkos does not free the scratch memory of threads that never ran.
    REQUIRE(folder.run({"run", "job.yaml", "--threads", "16"}, 0, {setting, "LSAN_OPTIONS=detect_leaks=0"}).status ==
            0);
    CHECK(folder.read("out.h5", "/results/r/values") == Doubles{100'000});
  }
}

TEST_CASE("a job beyond memory is refused with the amount, and a tight one stays within it") {
  const Folder folder;
  std::mt19937_64 random(1);
  std::vector<i32> index(200'000);
  Doubles values;
  for (i32& slot : index) {
    slot = static_cast<i32>(random() % 2'000'000);
    values.push_back(std::ldexp(1.5, static_cast<int>(random() % 1800) - 900));
  }
  folder.write("in.h5", "/i", index);
  folder.write("in.h5", "/v", values);

  const Outcome refused = run(folder, "kind: scatter, index: /i, values: /v, size: 1e9", "memory: 1GiB");
  CHECK(refused.status == 1);
  CHECK_THAT(refused.err, ContainsSubstring("GiB of memory") && ContainsSubstring("more MPI ranks"));

  const Outcome tight = run(folder, "kind: scatter, index: /i, values: /v, size: 2e6", "memory: 600MiB");
  CHECK(tight.status == 0);
  CHECK(tight.peak_bytes <= 600 * kMiB);

#ifndef __SANITIZE_ADDRESS__  // which takes as much by itself
  const Outcome compared = run(folder, "kind: scatter, index: /i, values: /v, size: 1e5, out_of_range: wrap",
                               "memory: 130MiB\ncompare: {repeats: 1, shuffles: 1, threads: 2}");
  CHECK(compared.status == 0);
  CHECK(compared.peak_bytes <= 130 * kMiB);
#endif
}

TEST_CASE("Slurm's memory limit is the default") {
  const Folder folder;
  folder.write<i32>("in.h5", "/i", {0});
  REQUIRE(run(folder, "kind: scatter, index: /i").status == 0);
  CHECK_THAT(folder.run({"check", "job.yaml"}, 0, {"SLURM_MEM_PER_CPU=300", "SLURM_CPUS_ON_NODE=3"}).out,
             ContainsSubstring("Slurm allows 900 MiB"));
}

TEST_CASE("compare measures errors, explains what does not apply, and leaves the result alone") {
  const Folder folder;
  folder.write<i32>("in.0.h5", "/i", {0, 0});
  folder.write<double>("in.0.h5", "/v", {1e16, 1});
  folder.write<double>("in.0.h5", "/start", {0, 5});
  folder.write<i64>("in.1.h5", "/i", {0});
  folder.write<double>("in.1.h5", "/v", {-1e16});
  const auto figures = [&] { return folder.run({"compare", "job.yaml", "--json"}).out; };

  REQUIRE(run(folder, "kind: scatter, index: /i, values: /v, initial: /start",
              "compare: {strategies: [sort], threads: [1, 3], shuffles: 0}")
              .status == 0);
  CHECK(folder.read("out.h5", "/results/r/values") == Doubles{1, 5});
  CHECK_THAT(figures(), ContainsSubstring("\"max_abs_error\": 1.0") && ContainsSubstring("\"threads\": 1") &&
                            ContainsSubstring("\"shuffles\": null"));

  // Where the sentence wraps depends on the times before it.
  std::string printed = run(folder, "kind: scatter, index: /i, op: xor", "", "compare").out;
  std::erase_if(printed, [](char letter) { return letter == ' ' || letter == '\n'; });
  CHECK_THAT(printed, ContainsSubstring("Eachstrategygavethesameresultineveryrun"));
  CHECK_THAT(figures(), ContainsSubstring("not_applicable"));
  CHECK_THAT(run(folder, "kind: deposit, positions: /i, cells: 2, lower: 0, upper: 1, boundary: open",
                 "compare: {strategies: [exact]}")
                 .out,
             ContainsSubstring("relative") && !ContainsSubstring("ulps"));

  REQUIRE(run(folder, "kind: scatter, index: /i, values: /v, op: assign", "compare: {strategies: [exact]}").status ==
          0);
  CHECK_THAT(figures(), ContainsSubstring("\"shuffles\": null"));
}

}  // namespace
}  // namespace scatter::test
