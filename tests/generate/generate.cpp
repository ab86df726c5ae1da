#include <algorithm>

#include "catch.hpp"
#include "generate/random.hpp"
#include "support/support.hpp"

namespace scatter::test {
namespace {

void generate_into(const Folder& folder, const std::string& name, Words words) {
  words.insert(words.begin(), "generate");
  words.insert(words.end(), {"-o", name});
  const Outcome outcome = folder.run(words);
  CAPTURE(outcome.err);
  REQUIRE(outcome.status == 0);
}

}  // namespace

TEST_CASE("The portable logarithm and exponential agree with the C library") {
  for (const double x : {1e-300, 0.001, 0.70, 0.71, 1.0, 1.000001, 1.41, 1.42, 7.0, 1e200}) {
    CHECK(generate::portable_log(x) == Approx(std::log(x)).epsilon(1e-13));
    CHECK(generate::portable_exp(std::log(x)) == Approx(x).epsilon(1e-12));
  }
}

TEST_CASE("A file's bytes depend on the seed, and not on the threads") {
  const Words kind = GENERATE(Words{"particles", "--distribution", "clustered", "--gzip", "1"},
                              Words{"indices", "--distribution", "zipf", "--components", "3"}, Words{"events"});
  const Folder folder;
  const auto bytes = [&](const std::string& seed, const std::string& threads) {
    Words words = kind;
    words.insert(words.end(), {"--rows", "20001", "--seed", seed, "--threads", threads, "--force"});
    generate_into(folder, "a.h5", words);
    return std::hash<std::string>()(folder.read_text("a.h5"));
  };
  CHECK(bytes("1", "1") == bytes("1", "3"));
  CHECK(bytes("1", "1") != bytes("2", "1"));
}

TEST_CASE("Indices follow their distribution") {
  const Folder folder;
  const std::string distribution = GENERATE("uniform", "zipf", "sorted");
  generate_into(folder, "a.h5", {"indices", "--rows", "6e5", "--size", "4", "--distribution", distribution});
  const std::vector<i64> indices = folder.read<i64>("a.h5", "/index");
  CHECK(std::is_sorted(indices.begin(), indices.end()) == (distribution == "sorted"));
  for (int index = 0; index < 4; ++index) {
    const double share = distribution == "zipf" ? 12.0 / 25 / (index + 1) : 0.25;
    CHECK(static_cast<double>(std::count(indices.begin(), indices.end(), index)) == Approx(6e5 * share).epsilon(0.015));
  }
}

TEST_CASE("Particles lie in the box, spread as their distribution says") {
  const Folder folder;
  const std::string distribution = GENERATE("uniform", "clustered", "ordered");
  generate_into(folder, "a.h5", {"particles", "--rows", "8000", "--box", "20", "--distribution", distribution});
  const std::vector<double> x = folder.read("a.h5", "/PartType1/Coordinates");
  REQUIRE(std::all_of(x.begin(), x.end(), [](double value) { return value >= 0 && value < 20; }));
  std::vector<int> cells;
  for (std::size_t at = 0; at < x.size(); at += 3) {
    cells.push_back(static_cast<int>(x[at]) * 400 + static_cast<int>(x[at + 1]) * 20 + static_cast<int>(x[at + 2]));
  }
  CHECK(std::is_sorted(cells.begin(), cells.end()) == (distribution == "ordered"));
  std::vector<int> counts(8000);
  for (const int cell : cells) ++counts[static_cast<std::size_t>(cell)];
  CHECK((*std::max_element(counts.begin(), counts.end()) > 20) == (distribution == "clustered"));
}

TEST_CASE("generate replaces nothing unasked, and refuses options that do not apply") {
  const Folder folder;
  folder.write_text("a.h5", "precious");
  CHECK(folder.run({"generate", "indices", "-o", "a.h5"}).status == 1);
  CHECK(folder.read_text("a.h5") == "precious");
  CHECK(folder.run({"generate", "particles", "-o", "b.h5", "--distribution", "zipf"}).status == 2);
  CHECK(folder.run({"generate", "events", "-o", "b.h5", "--box", "3"}).status == 2);
  CHECK(folder.files() == Words{"a.h5"});
}

}  // namespace scatter::test
