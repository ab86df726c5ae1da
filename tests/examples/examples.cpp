// Runs configs/*.yaml, the commands in data/README.md, and the tutorial, as a reader would.
#include <iomanip>
#include <numeric>
#include <sstream>

#include "catch.hpp"
#include "support/support.hpp"

namespace scatter::test {
namespace {

namespace fs = std::filesystem;

/// A folder with copies of the examples.
struct Checkout : Folder {
  Checkout() {
    for (const char* name : {"configs", "data"}) fs::copy(source_folder() / name, path() / name);
    fs::copy(source_folder() / "docs/tutorial.md", path());
  }

  /// Runs a line that begins with the program's name. "> FILE" saves what it prints.
  void type(const std::string& line) const {
    std::istringstream typed(line);
    Words words;
    std::string word;
    std::string saved;
    for (typed >> word; typed >> std::quoted(word) && word != ">";) words.push_back(word);
    typed >> saved;
    const Outcome outcome = run(words);
    CAPTURE(line, outcome.err);
    REQUIRE(outcome.status == 0);
    if (!saved.empty()) write_text(saved, outcome.out);
  }

  /// Saves each `yaml` block under the name in its first line, and types the commands of each `sh` block.
  int follow(const std::string& page) const {
    std::istringstream text(read_text(page));
    int commands = 0;
    std::string block;
    std::string job;
    for (std::string line; std::getline(text, line);) {
      if (line.starts_with("```")) {
        if (block == "yaml") write_text(job.substr(2, job.find('\n') - 2), job);
        block = line.substr(3);
        job.clear();
      } else if (block == "yaml") {
        job += line + "\n";
      } else if (block == "sh" && line.starts_with("scatter-app ")) {
        type(line);
        ++commands;
      }
    }
    return commands;
  }

  [[nodiscard]] double total(const std::string& file, const std::string& result) const {
    const std::vector<double> values = read(file, "/results/" + result + "/values");
    return std::accumulate(values.begin(), values.end(), 0.0);
  }
};

}  // namespace

TEST_CASE_METHOD(Checkout, "Every job in configs runs") {
  type("scatter-app generate particles -o out/demo-particles.h5 --distribution clustered --rows 5000");
  for (const fs::directory_entry& entry : fs::directory_iterator(path() / "configs")) {
    if (entry.path().extension() != ".yaml") continue;
    const std::string name = entry.path().stem().string();
    type("scatter-app run configs/" + name + ".yaml" + (name == "demo" ? " --set results.density.cells=16" : ""));
    CHECK(has("out/" + name + ".h5"));
  }
  CHECK(total("out/density.h5", "density") * 1e6 / (32 * 32 * 32) == Approx(4096));
  CHECK(shape("out/pair-forces.h5", "/results/force/values") == std::vector<i64>{100, 4});
  CHECK(shape("out/velocity-field.h5", "/results/velocity/values") == std::vector<i64>{16, 16, 16, 3});
  CHECK(has("out/demo.html"));

  // The halo's 231 particles within a radius of 3 lie on both sides of a wall, and the zoom has them on both.
  CHECK(total("out/halo.h5", "profile") > 231);
  const std::vector<double> zoom = read("out/halo.h5", "/results/zoom/values");
  std::array<double, 2> sides{};
  for (std::size_t cell = 0; cell < zoom.size(); ++cell) sides.at(cell % 24 / 12) += zoom[cell] / 8;
  CHECK(std::min(sides[0], sides[1]) > 80);
  // The bunch gains 20 MeV, or ten bins, in each step.
  const std::vector<double> spectra = read("out/electron-spectrum.h5", "/results/spectrum/values");
  for (i64 step = 0; step < 5; ++step) {
    const auto first = spectra.begin() + 60 * step;
    CHECK(std::abs(std::max_element(first, first + 60) - first - 10 * (step + 1)) <= 2);
  }
  const std::vector<double> masses = read("out/invariant-mass.h5", "/results/mass/values");
  CHECK(std::ranges::max_element(masses) - masses.begin() == 15);

  // The first halo lies across two walls, where only the shifted centre is near its deepest point.
  const auto of_haloes = [&](const std::string& name) {
    return read("out/halo-catalogue.h5", "/results/" + name + "/values");
  };
  const std::vector<double> deepest = of_haloes("deepest_point"), centre = of_haloes("centre"),
                            shifted = of_haloes("shifted_centre");
  REQUIRE(deepest.size() == 36);
  CHECK(std::abs(centre[0] - deepest[0]) > 20);
  for (std::size_t k = 0; k < deepest.size(); ++k) {
    const double chosen = std::abs(deepest[k] - 50) < 25 ? centre[k] : shifted[k] - 50;
    CHECK(std::abs(std::remainder(chosen - deepest[k], 100)) < 0.4);
  }
  const std::vector<double> speeds = read("out/median-relation.h5", "/results/speed/values");
  CHECK(speeds.at(34) > 2 * speeds.at(1));
  CHECK(std::is_sorted(speeds.end() - 3, speeds.end()));
}

TEST_CASE_METHOD(Checkout, "The commands in data/README.md give the committed numbers") {
  const std::vector<std::pair<std::string, std::string>> columns{{"data/halos.h5", "/PartType1/Coordinates"},
                                                                 {"data/halos.h5", "/PartType1/Velocities"},
                                                                 {"data/pairs.h5", "/index"},
                                                                 {"data/pairs.h5", "/values"}};
  CHECK(follow("data/README.md") == 2);
  for (const auto& [file, column] : columns)
    CHECK(read(file, column) == read((source_folder() / file).string(), column));
}

TEST_CASE_METHOD(Checkout, "The tutorial works as written") {
  CHECK(follow("tutorial.md") >= 8);
  CHECK(total("density.h5", "contrast") == Approx(0).margin(1e-6));
  const std::vector<double> spectrum = read("spectrum.h5", "/results/energy/values");
  CHECK(std::max_element(spectrum.begin(), spectrum.end()) - spectrum.begin() == 51);
}

}  // namespace scatter::test
