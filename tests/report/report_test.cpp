#include <cmath>

#include "catch.hpp"
#include "hdf5/dataset.hpp"
#include "hdf5/file.hpp"
#include "output/blocks.hpp"
#include "report/html.hpp"
#include "report/projection.hpp"
#include "report/ruler.hpp"
#include "support/support.hpp"

using namespace scatter;
using namespace scatter::report;

namespace {

std::string labels_of(const Ruler& ruler) {
  std::string labels;
  for (const Tick& tick : ruler.ticks()) labels += tick.label.empty() ? "" : tick.label + " ";
  return labels;
}

}  // namespace

TEST_CASE("projections equal a plain loop, also across the borders of blocks") {
  const test::Folder folder;
  const std::vector<i64> shape = GENERATE(std::vector<i64>{5, 7, 9, 2}, std::vector<i64>{2, 1, 70'001, 2});
  std::vector<double> values(static_cast<std::size_t>(cells_of(shape)));
  for (std::size_t cell = 0; cell < values.size(); ++cell)
    values[cell] = cell == 3 ? NAN : static_cast<double>(cell % 101);
  const hdf5::Handle file = hdf5::create_file(folder / "a.h5");
  const hdf5::Handle dataset = hdf5::create_dataset(file, "v", H5T_NATIVE_DOUBLE, shape);
  hdf5::write_rows(dataset, H5T_NATIVE_DOUBLE, 0, shape[0], values.data());

  std::vector<Projection> pictures{{{{0, shape[0], 2}, {2, shape[2], 7}}, 1},
                                   {{{0, shape[0], 1}, {1, shape[1], 3}}, 0}};
  CHECK(project(dataset, 3, pictures).count == static_cast<double>(values.size() - 1));
  for (const Projection& picture : pictures) {
    const KeptAxis &across = picture.kept[0], &up = picture.kept[1];
    std::vector<double> wanted(picture.pixels.size()), found;
    for (i64 cell = picture.component; cell < std::ssize(values); cell += 2) {
      const auto index = unflatten(cell, shape);
      const i64 pixel = index[across.axis] / across.step * up.pixels() + index[up.axis] / up.step;
      if (cell != 3) wanted[pixel] += values[cell];
    }
    found.reserve(wanted.size());
    for (const Tally& tally : picture.pixels) found.push_back(tally.sum);
    CHECK(found == wanted);
  }
}

TEST_CASE("the data choose the scale") {
  CHECK(ruler_for({1, 2, 3, NAN}).kind == Ruler::Kind::linear);
  CHECK(ruler_for({0, 1, 2, 3, 1e4}).kind == Ruler::Kind::log);
  CHECK(ruler_for({-1, 2, 3, -1e4}).kind == Ruler::Kind::signed_log);
  CHECK(labels_of(ruler_for({0, 0})) == "0 0.2 0.4 0.6 0.8 1 ");
  CHECK(labels_of({-900, 900}) == "−500 0 500 ");
  CHECK(labels_of({1e4, 1e7, Ruler::Kind::log}) == "10,000 100,000 10⁶ 10⁷ ");
}

TEST_CASE("one cell of the other sign leaves a spectrum its decades") {
  std::vector<double> spectrum{-0.94};
  for (int bin = 0; bin < 90; ++bin) spectrum.push_back(std::pow(10, 6 - bin / 10.0));
  const Ruler ruler = ruler_for(spectrum);
  CHECK(ruler.fraction(1) - ruler.fraction(0.01) > 0.12);
  CHECK(labels_of({-4.8e6, 4.8e6}) == "−4×10⁶ −2×10⁶ 0 2×10⁶ 4×10⁶ ");
  CHECK(typeset("-1.5e-07 to 1e+20, 21e+100 or a-1") == "−1.5×10⁻⁷ to 10²⁰, 21×10¹⁰⁰ or a-1");
}

TEST_CASE("extreme values stay on the scale") {
  const std::vector<std::vector<double>> cases{
      {-1.7e308, 1.7e308}, {0, 5e-324}, {1, 1 + 0x1p-52}, {5e-324, 1e-320, 1e-319, 1.7e308}, {NAN}, {-3}};
  for (const auto& values : cases) {
    const Ruler ruler = ruler_for(values);
    CHECK(ruler.low < ruler.high);
    CHECK((ruler.ticks().size() >= 2 && ruler.ticks().size() < 100));
    for (const double value : values) CHECK((ruler.fraction(value) >= 0 && ruler.fraction(value) <= 1));
  }
}

TEST_CASE("the page draws each result, needs nothing else, and keeps users' text as text") {
  const test::Folder folder;
  folder.write("in.h5", "x", std::vector{0.1, 0.2, 0.3, 0.6, 0.7, 0.8}, 3);
  folder.write("in.h5", "<b>v&", std::vector<double>{-1, NAN});
  folder.write_text("job.yaml", R"(
input: in.h5
output: out.h5
report: page.html
compare: {repeats: 1, threads: 1, strategies: [sort, exact]}
results:
  '"<script>': {kind: histogram, axes: {column: /x/0, edges: [-.inf, 0.5, .inf]}, weights: /<b>v&}
  grid: {kind: deposit, positions: /x, cells: [1500, 4, 4], lower: 0, upper: 1, boundary: open, weights: 0}
)");
  for (int run = 0; run < 2; ++run) REQUIRE(folder.run({"run", "job.yaml"}).status == 0);
  const std::string page = folder.read_text("page.html");
  for (const char* part :
       {"&quot;&lt;script&gt;", "/&lt;b&gt;v&amp;", "summed along x", "summed along z", "data:image/png;base64,iVBOR",
        "Every finite cell is zero", "NaN and infinite cells", "the same result in every run", "up to 5 cells a side",
        "by the mean cell", "class=\"errors\""}) {
    CHECK(page.find(part) != std::string::npos);
  }
  for (const char* part : {"<script", "<b>", "href=\"http", "\"nan", "Mnan", "Vnan", "Hnan"})
    CHECK(page.find(part) == std::string::npos);
  CHECK(page.size() < 100'000);
}
