#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <numeric>

#include "catch.hpp"
#include "output/atomic_file.hpp"
#include "output/blocks.hpp"
#include "output/diff.hpp"
#include "output/digest.hpp"
#include "output/overwrite.hpp"
#include "output/writer.hpp"
#include "support/support.hpp"

using namespace scatter;
using test::Folder;
using test::Words;

namespace {

Array borrow(std::vector<double>& values, const std::vector<i64>& shape, std::size_t first = 0) {
  return {{std::shared_ptr<void>(), reinterpret_cast<std::byte*>(values.data() + first)}, Type::float64, shape};
}

Job job_with(const Folder& folder, const std::string& name, const std::string& result, const std::string& top = "") {
  return parse_job(top + "\ninput: in.h5\noutput: " + name + "\nresults: {r: {" + result + "}}", "job", folder.path());
}

void write_slots(const Folder& folder, const std::string& name, std::vector<double> values,
                 const std::string& top = "") {
  OutputWriter writer(
      job_with(folder, name, "kind: scatter, index: /i, dtype: float64, size: " + std::to_string(values.size()), top),
      {});
  writer.write(0, Field::values, borrow(values, {std::ssize(values)}));
  writer.finish(0, {});
  writer.commit();
}

/// The wait status of a child process that exits with what `work` returns.
int in_child(const std::function<int()>& work) {
  const pid_t child = fork();
  if (child == 0) _exit(work());
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

Difference between(std::vector<double> first, std::vector<double> second, Tolerance tolerance = {}) {
  Difference found{.tolerance = tolerance};
  found.add(Type::float64, first.data(), second.data(), std::ssize(first));
  return found;
}

}  // namespace

TEST_CASE("a file appears only when it is committed") {
  const Folder folder;
  folder.write_text("a", "old");
  AtomicFile(folder / "a").write("dropped");
  CHECK(folder.read_text("a") == "old");
  CHECK(folder.files() == Words{"a"});

  std::filesystem::create_symlink("a", folder / "link");
  for (const char* name : {"link", "new/deep/b"}) {
    AtomicFile file(folder / name);
    file.write("new");
    file.commit(Durable::yes);
  }
  CHECK(folder.read_text("a") == "new");
  CHECK(folder.read_text("new/deep/b") == "new");
}

TEST_CASE("a signal leaves no temporary file, and the next writer clears up after SIGKILL") {
  const Folder folder;
  const int signal = GENERATE(SIGUSR2, SIGKILL);
  const int status = in_child([&] {
    AtomicFile file(folder / "a");
    file.write("half");
    return std::raise(signal);
  });
  CHECK(WTERMSIG(status) == signal);
  CHECK(folder.files().size() == (signal == SIGKILL ? 1 : 0));
  AtomicFile(folder / "a").write("");
  CHECK(folder.files().empty());
}

TEST_CASE("running out of room is an error that names the output and keeps the earlier file") {
  const Folder folder;
  write_slots(folder, "out.h5", {7});
  const std::string top = GENERATE("", "compression: 1");
  const rlim_t room = GENERATE(100, 6000, 50'000);
  const int status = in_child([&] {
    const rlimit limit{room, room};
    setrlimit(RLIMIT_FSIZE, &limit);
    std::vector<double> values(20'000);
    for (std::size_t k = 0; k < values.size(); ++k) values[k] = std::sin(k);
    try {
      write_slots(folder, "out.h5", values, top);
    } catch (const Error& error) {
      const std::string_view message = error.what();
      return message.find("/out.h5") != std::string::npos && message.find(".tmp") == std::string::npos ? 0 : 2;
    }
    return 1;
  });
  CHECK(status == 0);
  CHECK(folder.files() == Words{"out.h5"});
  CHECK(folder.read("out.h5", "results/r/values") == std::vector{7.0});
}

TEST_CASE("only the program's own files are replaced unasked, and an input never is") {
  const Folder folder;
  write_slots(folder, "own.h5", {1});
  folder.write("foreign.h5", "x", std::vector{1.0});
  std::filesystem::create_hard_link(folder / "own.h5", folder / "alias.h5");
  CHECK_NOTHROW(check_overwrite(folder / "own.h5", {}, false));
  CHECK_NOTHROW(check_overwrite(folder / "foreign.h5", {}, true));
  CHECK_THROWS_WITH(check_overwrite(folder / "foreign.h5", {}, false), ContainsSubstring("--force"));
  CHECK_THROWS_WITH(check_overwrite(folder / "alias.h5", {folder / "own.h5"}, true), ContainsSubstring("inputs"));
  CHECK_THROWS_WITH(check_overwrite(folder.path(), {}, true), ContainsSubstring("not a plain file"));
  CHECK_THROWS_WITH(check_overwrite(folder / "own.h5/x.h5", {}, true), ContainsSubstring("not a folder"));
}

TEST_CASE("slabs and compression change neither the values nor the digest") {
  const Folder folder;
  folder.write_text("out.r.vtkhdf", "foreign");
  std::vector<double> values(15);
  std::iota(values.begin(), values.end(), 0.5);
  const std::string grid = "kind: deposit, positions: /x, cells: [5, 3], lower: 0, upper: 1, boundary: open";
  OutputWriter writer(job_with(folder, "out.h5", grid, GENERATE("", "compression: gzip")), {});
  writer.write(0, Field::values, borrow(values, {2, 3}));
  writer.write(0, Field::values, borrow(values, {0, 3}));
  CHECK_THROWS_WITH(writer.finish(0, {}), ContainsSubstring("6 of its 15"));
  writer.write(0, Field::values, borrow(values, {3, 3}, 6));
  CHECK(writer.finish(0, {.rows = 9, .cut = 2, .skipped = 1}) == digest_of(borrow(values, {5, 3})));
  writer.commit();

  CHECK(folder.read("out.h5", "results/r/values") == values);
  CHECK(folder.number_attribute("out.h5", "results/r", "rows_dropped") == 3);
  CHECK(folder.text_attribute("out.h5", "results/r", "digest") != digest_of(borrow(values, {3, 5})));
  CHECK(folder.read_text("out.r.vtkhdf") == "foreign");
}

TEST_CASE("slabs of any size fill compressed chunks that HDF5 reads back") {
  const Folder folder;
  std::vector<double> values(std::size_t{1000} * 301);
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = std::sin(k);
  const std::string grid = "kind: deposit, positions: /x, cells: [1000, 301], lower: 0, upper: 1, boundary: open";
  OutputWriter writer(job_with(folder, "out.h5", grid, "compression: 1"), {});
  const i64 rows = GENERATE(90, 500, 1000);
  for (i64 first = 0; first < 1000; first += rows)
    writer.write(0, Field::values,
                 borrow(values, {std::min(rows, 1000 - first), 301}, static_cast<std::size_t>(first) * 301));
  writer.finish(0, {});
  writer.commit();
  CHECK((folder.read("out.h5", "results/r/values") == values));
}

TEST_CASE("blocks cover an array in order and stay small") {
  const std::vector<i64> shape{3, 5, 7};
  const i64 most = GENERATE(1, 4, 7, 20, 35, 80, 1000);
  i64 next = 0;
  for_each_block(shape, most, [&](const auto& start, const auto& count) {
    REQUIRE((start == unflatten(next, shape) && cells_of(count) <= most));
    next += cells_of(count);
  });
  CHECK(next == 105);
}

TEST_CASE("distances count representable values") {
  CHECK(between({1}, {std::nextafter(1.0, 2.0)}).max_ulps == 1);
  CHECK(between({0.0}, {-0.0}).max_ulps == 1);
  CHECK(between({NAN}, {NAN}).differing == 0);
  CHECK(between({1}, {NAN}, {.ulps = 1000, .relative = 10}).failing == 1);
  CHECK(between({1}, {HUGE_VAL}, {.relative = 10}).failing == 1);
  CHECK(between({100, 1}, {101, 2}, {.relative = 0.01}).failing == 1);

  const i64 least = INT64_MIN, greatest = INT64_MAX - 1;
  Difference integers;
  integers.add(Type::int64, &least, &greatest, 1);
  CHECK(integers.max_ulps == ~u64{0} - 1);
}

TEST_CASE("diff finds the worst cell, and what differed between the runs") {
  const Folder folder;
  std::vector<double> values(300'000, 1.0);
  write_slots(folder, "a.h5", values);
  values[5] += 0x1p-52;
  values[299'998] += 0x3p-52;
  write_slots(folder, "b.h5", values, "strategy: atomic");
  write_slots(folder, "short.h5", {1});

  CHECK(diff_outputs(folder / "a.h5", folder / "a.h5").text == "r: same bits\n");
  const DiffReport report = diff_outputs(folder / "a.h5", folder / "b.h5");
  CHECK(!report.same);
  for (const char* finding : {"2 of 300000 cells", "[299998]", "3 ulps", "strategy: exact against atomic"}) {
    CHECK_THAT(report.text, ContainsSubstring(finding));
  }
  CHECK(!diff_outputs(folder / "a.h5", folder / "b.h5", {.ulps = 2}).same);
  CHECK(diff_outputs(folder / "a.h5", folder / "b.h5", {.ulps = 3}).same);
  CHECK_THAT(diff_outputs(folder / "a.h5", folder / "short.h5").text,
             ContainsSubstring("float64 (300000) against float64 (1)"));
}
