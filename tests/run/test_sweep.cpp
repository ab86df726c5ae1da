// The commands sweep and report.
#include <algorithm>

#include "catch.hpp"
#include "support/support.hpp"

namespace scatter::test {
namespace {

constexpr const char* kJob = R"(
input: in.h5
output: out.h5
compare: {repeats: 1, threads: 1, shuffles: 0, strategies: [sort, exact]}
results:
  r: {kind: scatter, index: /i, values: /v, size: 4}
)";

struct WithJob : Folder {
  WithJob() {
    write<i32>("in.h5", "/i", {0, 0, 0, 3});
    write<double>("in.h5", "/v", {1e16, 1, -1e16, 2});
    write_text("job.yaml", kJob);
  }

  [[nodiscard]] Outcome sweep(const std::string& varied) const {
    return run({"sweep", "job.yaml", "--vary", varied, "-o", "s"});
  }
};

TEST_CASE_METHOD(WithJob, "a case that fails does not end a sweep, unless all do") {
  write_text("out.h5", "the user's own");
  const Outcome outcome = sweep("results.r.size=4,1e12,2,8");
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.out, ContainsSubstring("memory") && ContainsSubstring("row 3"));
  const std::string csv = read_text("s/sweep.csv");
  CHECK(std::ranges::count(csv, '\n') == 7);
  CHECK_THAT(csv, ContainsSubstring("\n8,r,exact,1,"));
  CHECK(read_text("out.h5") == "the user's own");

  CHECK(sweep("results.r.size=1,2").status == 1);
  CHECK(read_text("s/sweep.csv") == csv);
}

TEST_CASE_METHOD(WithJob, "a wrong sweep is refused before any work") {
  for (const char* varied :
       {"results.r.size=4,many", "results.r.sise=4", "chunk_rows", "chunk_rows=2,2", "chunk_rows=2,", "threads=1,2"}) {
    CAPTURE(varied);
    CHECK(sweep(varied).status == 2);
  }
  CHECK(run({"sweep", "--vary", "cells=1,2", "-o", "s"}).status == 2);
  CHECK(!has("s"));
}

TEST_CASE_METHOD(WithJob, "a sweep replaces its own table, but not one that was changed") {
  for (int again = 0; again < 2; ++again) REQUIRE(sweep("compare.strategies=[sort, exact],[exact]").status == 0);
  const std::string edited = read_text("s/sweep.csv") + "my remark\n";
  write_text("s/sweep.csv", edited);
  CHECK_THAT(sweep("chunk_rows=2").err, ContainsSubstring("--force"));
  CHECK(read_text("s/sweep.csv") == edited);
}

TEST_CASE_METHOD(Folder, "a sweep without a job makes crowded scatters") {
  const Outcome outcome = run({"sweep", "-o", "s", "--set", "rows=2000", "--vary", "slots=1000,1e11", "--vary",
                               "crowding=0,1", "--set", "compare.strategies=exact", "--threads", "3"});
  REQUIRE(outcome.status == 0);
  const std::string csv = read_text("s/sweep.csv");
  CHECK_THAT(csv, ContainsSubstring("\n1000,1,scatter,exact,3,") && ContainsSubstring(",true,0,0,1,1,\n") &&
                      ContainsSubstring("failed: this case needs"));
  CHECK_THAT(read_text("s/sweep.html"), ContainsSubstring("Time against crowding") && ContainsSubstring("no result"));
}

TEST_CASE_METHOD(WithJob, "a report of several files says whose bits agree, and why others do not") {
  const auto verdict_with = [&](const std::string& setting) {
    REQUIRE(run({"run", "job.yaml", "--set", "output=other.h5", "--set", setting}).status == 0);
    REQUIRE(run({"report", "out.h5", "other.h5", "-o", "page.html"}).status == 0);
    return read_text("page.html");
  };
  REQUIRE(run({"run", "job.yaml"}).status == 0);
  CHECK_THAT(verdict_with("chunk_rows=1"), ContainsSubstring("same bits in both files"));
  CHECK_THAT(verdict_with("strategy=sort"), ContainsSubstring("other.h5 was made with the strategy sort"));
  CHECK_THAT(verdict_with("results.r.op=max"), ContainsSubstring("define it differently"));

  CHECK(run({"report", "out.h5", "-o", "other.h5"}).status == 1);
  CHECK(run({"report", "out.h5", "-o", "out.h5", "--force"}).status == 1);
  CHECK(run({"report", "in.h5", "-o", "page.html"}).status == 1);
  CHECK(run({"report", (source_folder() / "tests/batch/version-1/result.h5").string(), "-o", "page.html"}).status == 0);
}

TEST_CASE_METHOD(WithJob, "a summary gives the total, the extremes and what was lost") {
  CHECK_THAT(run({"run", "job.yaml", "--set", "results.r.size=2", "--set", "results.r.out_of_range=drop"}).out,
             ContainsSubstring("total 1; least 0; greatest 1") && ContainsSubstring("dropped 1 row (25%)"));
  const std::string deposit =
      "{kind: deposit, positions: /i, cells: 4, lower: -2, upper: 2, boundary: open, normalize: contrast}";
  CHECK_THAT(run({"run", "job.yaml", "--set", "compare=", "--set", "results.r=" + deposit}).out,
             ContainsSubstring("open boundaries: 1 (25%)"));
}

}  // namespace
}  // namespace scatter::test
