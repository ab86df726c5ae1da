#include "catch.hpp"
#include "support/support.hpp"

namespace scatter::test {
namespace {

void write_small_job(const Folder& folder) {
  folder.write<i64>("in.h5", "/i", {0, 2, 2, 7});
  folder.write<double>("in.h5", "/v", {1, 2, 4, 8});
  folder.write_text("job.yaml",
                    "input: in.h5\noutput: out.h5\nresults:\n  r: {kind: scatter, index: /i, values: /v}\n");
}

TEST_CASE("every command's help has an example, and the version names the libraries") {
  const Folder folder;
  for (const std::string command :
       {"run", "compare", "sweep", "report", "check", "merge", "diff", "inspect", "generate", "job", "schema"}) {
    const Outcome help = folder.run({command, "--help"});
    CHECK(help.status == 0);
    CHECK_THAT(help.out.substr(help.out.find("Example:")), ContainsSubstring("scatter-app " + command));
  }
  CHECK_THAT(folder.run({"--version"}).out, ContainsSubstring("Kokkos: ") && ContainsSubstring("HDF5: "));
}

TEST_CASE("a wrong command line exits with 2 and names its fault") {
  const Folder folder;
  write_small_job(folder);
  const auto [words, named] = GENERATE(table<Words, std::string>({
      {Words{}, "name a command"},
      {Words{"rnu"}, "run, compare"},
      {Words{"run"}, "JOB"},
      {Words{"run", "job.yaml", "--fast"}, "--fast"},
      {Words{"run", "job.yaml", "--threads", "0"}, "--threads"},
      {Words{"run", "job.yaml", "--threads", "1.5"}, "--threads"},
      {Words{"run", "job.yaml", "--shard", "3/3"}, "from 0 to 2"},
      {Words{"run", "job.yaml", "--shard", "3"}, "I/N"},
      {Words{"merge", "part.h5"}, "--output"},
  }));
  const Outcome outcome = folder.run(words);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, ContainsSubstring(named));
  CHECK(folder.files() == Words{"in.h5", "job.yaml"});
}

TEST_CASE("check prints the plan and writes nothing") {
  const Folder folder;
  write_small_job(folder);
  const Outcome outcome = folder.run({"check", "--set", "memory=2GiB", "job.yaml"});
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.out, ContainsSubstring("4 rows into 8 float64") && ContainsSubstring("allows 2.0 GiB"));
  CHECK(folder.files() == Words{"in.h5", "job.yaml"});
}

TEST_CASE("the summary shows what was dropped, as text, as JSON or not at all") {
  const Folder folder;
  write_small_job(folder);
  Words words{"run", "job.yaml", "--set", "results.r.size=3", "--set", "results.r.out_of_range=drop"};
  CHECK_THAT(folder.run(words).out, ContainsSubstring("dropped 1 row (25%): 1 out of range"));
  CHECK(folder.read("out.h5", "/results/r/values") == std::vector<double>{1, 0, 6});
  words.emplace_back("--quiet");
  const Outcome quiet = folder.run(words);
  CHECK((quiet.out + quiet.err).empty());
  words.emplace_back("--json");
  CHECK_THAT(folder.run(words).out, ContainsSubstring("\"rows_dropped\": 1") &&
                                        ContainsSubstring(folder.text_attribute("out.h5", "/results/r", "digest")));
}

}  // namespace
}  // namespace scatter::test
