#include <unistd.h>

#include <cmath>
#include <csignal>
#include <regex>

#include "sample.hpp"

namespace scatter::test {
namespace {

namespace fs = std::filesystem;

void refused(const Folder& folder, const Words& words, int status, const std::string& named) {
  const Outcome outcome = folder.run(words);
  CHECK(outcome.status == status);
  CHECK_THAT(outcome.err, ContainsSubstring(named));
}

/// Starts a run that is slow, for its chunks of one row, and signals it once it has saved anew.
Outcome interrupt(const Folder& folder, int signal, int ranks = 0, const Words& more = {},
                  const std::string& state = "state.h5") {
  Words words{"run",   "job.yaml",     "--threads", "1",
              "--set", "chunk_rows=1", "--set",     "checkpoint={file: state.h5, every: 0.02s}"};
  words.insert(words.end(), more.begin(), more.end());
  std::error_code absent;
  const fs::file_time_type before = fs::last_write_time(folder / state, absent);
  Process process(folder.path(), words, ranks, {"OMPI_MCA_odls_base_sigkill_timeout=0"});
  while (process.running() && fs::last_write_time(folder / state, absent) == before) usleep(1000);
  process.signal(signal);
  return process.wait();
}

Words resuming() { return {"run", "job.yaml", "--set", "checkpoint.file=state.h5"}; }

TEST_CASE("shards merge, in any order and without the input, to the bits of one run") {
  const Folder folder;
  write_sample(folder, kMergeable);
  const std::string wanted = run_plainly(folder);
  succeed(folder, {"run", "job.yaml", "--shard", "0/3"});
  succeed(folder, {"run", "job.yaml", "--shard", "1/3"}, has_mpi() ? 2 : 0);
  REQUIRE(interrupt(folder, SIGTERM, 0, {"--shard", "2/3"}, "state.2-of-3.h5").status == 75);
  succeed(folder, {"run", "job.yaml", "--shard", "2/3", "--set", "checkpoint.file=state.h5"});
  succeed(folder, {"run", "job.yaml", "--shard", "2/3", "--set", "output=other.h5", "--set", "results.sum.size=91"});
  fs::remove(folder / "in.0.h5");
  fs::remove(folder / "in.1.h5");

  const Words two{"merge", "-o", "out.h5", "out.1-of-3.h5", "out.0-of-3.h5"};
  const auto with = [&](const std::string& part) {
    Words words = two;
    words.push_back(part);
    return words;
  };
  refused(folder, two, 1, "Missing: 2");
  refused(folder, with("out.0-of-3.h5"), 1, "repeated");
  refused(folder, with("other.2-of-3.h5"), 1, "another job");
  refused(folder, with("want.h5"), 1, "not a part");
  refused(folder, {"merge", "-o", "out.0-of-3.h5", "out.0-of-3.h5", "out.1-of-3.h5", "out.2-of-3.h5"}, 1, "inputs");
  CHECK_FALSE(folder.has("out.h5"));
  for (const int ranks : {0, has_mpi() ? 2 : 0})
    check_same(folder, succeed(folder, with("out.2-of-3.h5"), ranks).out, wanted);
  CHECK(folder.number_attribute("out.h5", "/results/sum", "rows_resumed") > 0);
}

TEST_CASE("a shard refuses what depends on other shards' rows") {
  const auto [keys, named] =
      GENERATE(table<std::string, std::string>({{"op: add", "results.r.size"},
                                                {"size: 100, previous: true", "results.r.previous"},
                                                {"size: 100, op: assign", "results.r.op"},
                                                {"size: 100, op: mul", "results.r.op"},
                                                {"size: 100, strategy: sort", "results.r.strategy"}}));
  const Folder folder;
  write_sample(folder, "\n  r: {kind: scatter, index: /i, values: /v, " + keys + "}");
  refused(folder, {"run", "job.yaml", "--shard", "0/2"}, 2, named);
}

TEST_CASE("a run that is stopped and killed resumes, on other ranks, to the same bits") {
  const Folder folder;
  write_sample(folder, std::string(kMergeable) + kOrdered);
  const std::string wanted = run_plainly(folder);
  CHECK(interrupt(folder, SIGINT).status == 75);
  CHECK(interrupt(folder, SIGKILL).status == 128 + SIGKILL);
  if (has_mpi()) {
    for (const int ranks : {2, 2, 3}) CHECK(interrupt(folder, SIGUSR1, ranks).status == 75);
  }
  CHECK_FALSE(folder.has("out.h5"));
  check_same(folder, succeed(folder, resuming()).out, wanted);
  CHECK(folder.number_attribute("out.h5", "/results/chain", "rows_resumed") > 0);
  for (const std::string& name : folder.files())
    CHECK_THAT(name, !ContainsSubstring("state") && !ContainsSubstring(".tmp"));
}

TEST_CASE("a series has the bits of its single steps, however it is stopped, shared out or spread") {
  const Folder folder;
  write_sample(folder,
               std::string(kMergeable) +
                   "  derived: {kind: histogram, axes: [{column: r, bins: 4, range: [0, 1]}], where: i % 3 == 0}\n"
                   "let: {r: norm(x - 0.5)}\nsteps: separate\n");
  // A short step comes first, so that it is finished before any stop. The last is empty.
  for (const auto& [file, rows] : {std::pair{"in.-.h5", 3}, {"in.2.h5", 0}}) {
    folder.write(file, "/i", std::vector<i64>(rows, 3));
    folder.write(file, "/x", std::vector(3 * static_cast<std::size_t>(rows), 0.4), 3);
    folder.write(file, "/v", std::vector(rows, 2.0));
  }
  folder.write("in.-.h5", "/start", folder.read("in.0.h5", "/start"));
  const std::string job = folder.read_text("job.yaml");
  // An empty grid has no contrast.
  folder.write_text("job.yaml", job.substr(0, job.find("  contrast:")) + job.substr(job.find("  derived:")));
  const std::string wanted = run_plainly(folder);
  succeed(folder, {"run", "job.yaml", "--set", "input=in.0.h5", "--set", "steps="});
  for (const std::string name : {"sum", "top", "grid", "derived"}) {
    const std::vector<double> one = folder.read("out.h5", "/results/" + name + "/values"),
                              all = folder.read("want.h5", "/results/" + name + "/values");
    REQUIRE(all.size() == 4 * one.size());
    CHECK(std::equal(one.begin(), one.end(), all.begin() + std::ssize(one)));
  }

  for (const int ranks : {0, has_mpi() ? 2 : 0}) CHECK(interrupt(folder, SIGUSR1, ranks).status == 75);
  refused(folder, {"run", "job.yaml", "--set", "checkpoint.file=state.h5", "--set", "let.r=norm(x)"}, 1, "another job");
  refused(folder, {"run", "job.yaml", "--set", "checkpoint.file=state.h5", "--set", "steps=sum"}, 1, "another job");
  check_same(folder, succeed(folder, resuming(), has_mpi() ? 3 : 0).out, wanted);

  REQUIRE(interrupt(folder, SIGTERM, 0, {"--shard", "0/3"}, "state.0-of-3.h5").status == 75);
  for (const char* shard : {"0/3", "1/3", "2/3"})
    succeed(folder, {"run", "job.yaml", "--shard", shard, "--set", "checkpoint.file=state.h5"});
  check_same(folder, succeed(folder, {"merge", "-o", "out.h5", "out.2-of-3.h5", "out.0-of-3.h5", "out.1-of-3.h5"}).out,
             wanted);
}

TEST_CASE("a checkpoint of another job or of changed input is refused and kept") {
  const Folder folder;
  write_sample(folder, kMergeable);
  REQUIRE(interrupt(folder, SIGTERM).status == 75);
  const std::string saved = folder.read_text("state.h5");
  refused(folder, {"run", "job.yaml", "--set", "checkpoint.file=state.h5", "--set", "results.grid.shape=cic"}, 1,
          "another job");
  refused(folder, {"run", "job.yaml", "--set", "checkpoint.file=in.1.h5"}, 1, "inputs");
  fs::last_write_time(folder / "in.1.h5", fs::last_write_time(folder / "in.1.h5") + std::chrono::seconds(1));
  refused(folder, resuming(), 1, "changed");
  CHECK(folder.read_text("state.h5") == saved);
}

TEST_CASE("parts and a checkpoint of version 1 still open") {
  const Folder folder;
  fs::copy(source_folder() / "tests/batch/version-1", folder.path());
  fs::last_write_time(folder / "in.h5",
                      std::chrono::file_clock::from_sys(std::chrono::sys_seconds(std::chrono::seconds(1'700'000'000))));
  // They did not count the weight that stays, so they cannot give the lost weight as a percentage.
  const std::string wanted =
      std::regex_replace(run_plainly(folder), std::regex(R"((open boundaries: \S+) \(.*\))"), "$1");
  check_same(folder, succeed(folder, {"merge", "-o", "out.h5", "out.0-of-2.h5", "out.1-of-2.h5"}).out, wanted);
  check_same(folder, succeed(folder, resuming()).out, wanted);
  CHECK(folder.number_attribute("out.h5", "/results/sum", "rows_resumed") > 0);
  CHECK(std::isnan(folder.number_attribute("out.h5", "/results/grid", "weight_kept")));
}

}  // namespace
}  // namespace scatter::test
