#include "sample.hpp"

namespace scatter::test {
namespace {

TEST_CASE("any number of ranks gives the same bits and counts") {
  const Folder folder;
  write_sample(folder, std::string(kMergeable) + kOrdered + kQuantiles);
  const std::string wanted = run_plainly(folder);
  for (const int ranks : {1, 2, 3, 5}) {
    CAPTURE(ranks);
    check_same(folder, succeed(folder, {"run", "job.yaml", "--threads", "1", "--set", "chunk_rows=1300"}, ranks).out,
               wanted);
    CHECK(folder.number_attribute("out.h5", "/", "ranks") == ranks);
  }
}

TEST_CASE("an exact result that does not fit a rank is divided, with the same bits") {
  const Folder folder;
  write_sample(folder, R"(
  grid: {kind: deposit, positions: /x, weights: /x/0, shape: pcs, cells: [200, 96, 96], lower: 0, upper: 1,
         boundary: [open, periodic, reflect], normalize: contrast}
chunk_rows: 3000
)");
  const std::string wanted = run_plainly(folder);
  const std::string plan = succeed(folder, {"check", "job.yaml", "--json"}, 3).out;
  CHECK_THAT(plan, ContainsSubstring("\"divided\": false"));
  const i64 needed = std::stoll(plan.substr(plan.find(':', plan.find("memory_needed")) + 1));
  const std::string memory = "memory=" + std::to_string(needed - 10 * kMiB);
  CHECK_THAT(succeed(folder, {"check", "job.yaml", "--set", memory}, 3).out, ContainsSubstring("divided"));
  check_same(folder, succeed(folder, {"run", "job.yaml", "--set", memory}, 3).out, wanted);
}

TEST_CASE("ranks without rows or slots take part") {
  const Folder folder;
  folder.write<i32>("in.h5", "/i", {0, 0, 0});
  folder.write<double>("in.h5", "/v", {1, 2, 3});
  folder.write_text("job.yaml", R"({input: in.h5, output: out.h5, results: {
    r: {kind: scatter, index: /i, values: /v, op: affine, factor: 10, previous: true}}})");
  succeed(folder, {"run", "job.yaml"}, 5);
  CHECK(folder.read("out.h5", "/results/r/values") == std::vector<double>{123});
  CHECK(folder.read("out.h5", "/results/r/previous") == std::vector<double>{0, 1, 12});
}

TEST_CASE("one rank's failure stops all, with one message") {
  const auto [result, status, named] = GENERATE(table<std::string, int, std::string>({
      {"size: 2}}", 1, "row 2"},
      // The overflow shows on the last rank alone, while it finishes its slab.
      {"values: 2000000000, dtype: int32, previous: true}}", 1, "int32"},
      {"}}, compare: {}", 2, "compare"},
  }));
  const Folder folder;
  folder.write<i32>("in.h5", "/i", {0, 1, 5, 5});
  folder.write_text("job.yaml",
                    "{input: in.h5, output: out.h5, results: {r: {kind: scatter, index: /i, " + result + "}");
  const Outcome outcome = folder.run({"run", "job.yaml"}, 3, {"OMPI_MCA_odls_base_sigkill_timeout=0"});
  CHECK(outcome.status == status);
  CHECK_THAT(outcome.err, ContainsSubstring(named));
  CHECK(outcome.err.find("scatter-app: ") == outcome.err.rfind("scatter-app: "));
  CHECK(folder.files() == Words{"in.h5", "job.yaml"});
}

}  // namespace
}  // namespace scatter::test
