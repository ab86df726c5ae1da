#include <map>

#include "driver.hpp"

namespace scatter::test {

TEST_CASE("contention counts the updates of each cell") {
  Random random(GENERATE(1, 2, 3));
  const i64 cells = 5 + below(random, 200);
  std::vector<i64> index(3000);
  std::vector<double> position;
  std::map<i64, i64> of_index, of_stencil;
  for (i64& slot : index) {
    slot = below(random, 1 + below(random, cells));
    position.push_back(static_cast<double>(slot) + 0.6);
    if (slot == 2) continue;
    ++of_index[slot];
    for (const i64 step : {cells - 1, i64{0}, i64{1}}) ++of_stencil[(slot + step) % cells];
  }
  const auto check = [&](const Workload& workload, const Column& key, const std::map<i64, i64>& wanted) {
    std::vector<i64> missing(index.size());
    std::ranges::transform(index, missing.begin(), [](i64 slot) { return slot == 2; });
    Rows rows{.keys = {key}, .missing = column(missing)};
    Uploader uploader;
    const Contention got = contention_of(workload, uploader.upload({rows, rows}));
    Contention want{.cells_touched = std::ssize(wanted)};
    for (const auto& [cell, updates] : wanted)
      want.updates += 2 * updates, want.hottest = std::max(want.hottest, 2 * updates);
    CHECK(std::array{got.updates, got.cells_touched, got.hottest} ==
          std::array{want.updates, want.cells_touched, want.hottest});
  };
  const auto length = static_cast<double>(cells);
  check(ScatterOptions{cells}, column(index), of_index);
  check(HistogramOptions{{{cells, {0, length}}}}, column(position), of_index);
  check(DepositOptions{{{cells, 0, length}}, Shape::tsc}, column(position), of_stencil);
}

}  // namespace scatter::test
