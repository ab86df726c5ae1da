// Inputs that move, and files that a run must not destroy.
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <csignal>

#include "catch.hpp"
#include "hdf5/attribute.hpp"
#include "hdf5/dataset.hpp"
#include "hdf5/file.hpp"
#include "support/support.hpp"

namespace scatter::test {
namespace {

namespace fs = std::filesystem;

void write_job(const Folder& folder, std::size_t rows = 3) {
  folder.write("in.h5", "/i", std::vector<i32>(rows));
  folder.write_text("job.yaml", "input: in.h5\noutput: out.h5\nresults:\n  r: {kind: scatter, index: /i, size: 1}\n");
}

void check_refused(const Outcome& outcome, const std::string& named) {
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, ContainsSubstring(named));
}

void touch(const fs::path& file) { fs::last_write_time(file, fs::last_write_time(file) + std::chrono::seconds(1)); }

/// Does `meanwhile` while a slow run is paused, after it has begun to accumulate.
Outcome run_with_pause(const Folder& folder, const Words& more, const std::function<void()>& meanwhile) {
  Words words{"run", "job.yaml", "--threads", "1", "--set", "chunk_rows=1"};
  words.insert(words.end(), more.begin(), more.end());
  Process process(folder.path(), words);
  const auto has_begun = [&] { return folder.files().front().starts_with(".out.h5"); };
  while (process.running() && !has_begun()) usleep(200);
  process.signal(SIGSTOP);
  meanwhile();
  process.signal(SIGCONT);
  return process.wait();
}

TEST_CASE("an input that its writer holds locked is refused") {
  const Folder folder;
  write_job(folder);
  const int writer = open((folder / "in.h5").c_str(), O_RDWR | O_CLOEXEC);
  REQUIRE(flock(writer, LOCK_SH) == 0);
  CHECK(folder.run({"run", "job.yaml"}).status == 0);
  REQUIRE(flock(writer, LOCK_EX) == 0);
  check_refused(folder.run({"run", "job.yaml"}), "in.h5 is locked");
  close(writer);
}

TEST_CASE("an input that changes during the run is refused") {
  const Folder folder;
  write_job(folder, 100'000);
  check_refused(run_with_pause(folder, {}, [&] { touch(folder / "in.h5"); }),
                "in.h5 changed while the job was running");
  CHECK(folder.files() == Words{"in.h5", "job.yaml"});
}

TEST_CASE("a run leaves alone what another job has saved under its checkpoint's name") {
  const Folder folder;
  write_job(folder, 100'000);
  const auto other_job_saves = [&] { fs::copy(source_folder() / "tests/batch/version-1/state.h5", folder.path()); };
  CHECK(run_with_pause(folder, {"--set", "checkpoint.file=state.h5"}, other_job_saves).status == 0);
  CHECK(folder.has("state.h5"));
}

TEST_CASE("parts of inputs that differ only in their time are merged on request") {
  const Folder folder;
  write_job(folder);
  REQUIRE(folder.run({"run", "job.yaml", "--shard", "0/2"}).status == 0);
  touch(folder / "in.h5");
  REQUIRE(folder.run({"run", "job.yaml", "--shard", "1/2"}).status == 0);
  Words merge{"merge", "-o", "out.h5", "out.0-of-2.h5", "out.1-of-2.h5"};
  check_refused(folder.run(merge), "one read in.h5 (");
  merge.emplace_back("--force");
  REQUIRE(folder.run(merge).status == 0);
  CHECK(folder.read("out.h5", "/results/r/values") == std::vector{3.0});

  REQUIRE(folder.run({"run", "job.yaml", "--shard", "1/2", "--set", "results.r.values=2"}).status == 0);
  check_refused(folder.run(merge), "another job");
}

TEST_CASE("a result is replaced with its permissions, unless that would lose something") {
  const Folder folder;
  write_job(folder);
  const fs::path output = folder / "out.h5";
  REQUIRE_THAT(folder.run({"run", "job.yaml"}).out, ContainsSubstring("wrote out.h5"));
  const fs::perms private_file = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read;
  fs::permissions(output, private_file);
  CHECK_THAT(folder.run({"run", "job.yaml"}).out, ContainsSubstring("replaced out.h5"));
  CHECK(fs::status(output).permissions() == private_file);

  const std::string reason =
      GENERATE("is read-only", "/results/r/fit", "/results/r/values@note", "is a part", "is a checkpoint");
  if (reason == "is read-only") {
    fs::permissions(output, fs::perms::owner_read);
  } else if (reason == "/results/r/fit") {
    folder.write<double>("out.h5", reason, {1});
  } else if (reason.ends_with("@note")) {
    hdf5::write_attribute(hdf5::open(hdf5::open_file_for_writing(output), "results/r/values"), "note", "mine");
  } else {
    fs::copy_file(source_folder() / "tests/batch/version-1" / (reason == "is a part" ? "out.0-of-2.h5" : "state.h5"),
                  output, fs::copy_options::overwrite_existing);
  }
  check_refused(folder.run({"run", "job.yaml"}), reason);
  CHECK(folder.run({"run", "job.yaml", "--force"}).status == 0);
}

TEST_CASE("a result of release 0.1.0 is replaced, unless a dataset was added to it") {
  const Folder folder;
  fs::copy(source_folder() / "tests/batch/version-1", folder.path());
  fs::copy(folder / "result.h5", folder / "out.h5");
  CHECK_THAT(folder.run({"run", "job.yaml"}).out, ContainsSubstring("replaced out.h5"));
  CHECK(folder.run({"diff", "result.h5", "out.h5"}).status == 0);
  folder.write<double>("result.h5", "/results/sum/fit", {1});
  check_refused(folder.run({"run", "job.yaml", "--set", "output=result.h5"}), "/results/sum/fit");
}

TEST_CASE("an external raw file is an input, and is never replaced") {
  const Folder folder;
  write_job(folder);
  folder.write_text("raw.bin", std::string(12, '\0'));
  {
    const hdf5::Handle creation(H5Pcreate(H5P_DATASET_CREATE));
    H5Pset_external(creation, "raw.bin", 0, 12);
    const hdf5::Handle dataset(H5Dcreate2(hdf5::create_file(folder / "in.h5"), "i", H5T_STD_I32LE,
                                          hdf5::create_space({3}), H5P_DEFAULT, creation, H5P_DEFAULT));
  }
  check_refused(folder.run({"run", "job.yaml", "--set", "output=raw.bin", "--force"}), "one of the inputs");
  REQUIRE(folder.run({"run", "job.yaml", "--shard", "0/1"}).status == 0);
  check_refused(folder.run({"merge", "-o", "raw.bin", "out.0-of-1.h5", "--force"}), "one of the inputs");
}

TEST_CASE("a name's control characters do not reach the terminal") {
  const Folder folder;
  write_job(folder);
  folder.write<double>("in.h5", "/\x1b[2J\xc2\x9b", {1, 2, 3});
  CHECK_THAT(folder.run({"run", "job.yaml", "--set", "results.r.values=/v"}).err, ContainsSubstring("\\x1b[2J\\x9b"));
  CHECK_THAT(folder.run({"run", "job.yaml", "--set", "output=\x1b.h5"}).out, ContainsSubstring("wrote \\x1b.h5"));
}

}  // namespace
}  // namespace scatter::test
