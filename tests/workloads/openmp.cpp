// The library inside a caller's own OpenMP settings.
#include <omp.h>

#include "driver.hpp"

namespace scatter::test {

TEST_CASE("a caller's OpenMP settings lose no row, and are left as they were") {
  const Strategy strategy = GENERATE(from_range(kStrategies));
  const bool dynamic = GENERATE(false, true);
  const std::vector<i32> index(100'000);
  const int levels = omp_get_max_active_levels();
  // Either setting lets OpenMP start fewer threads than Kokkos asks for.
  omp_set_dynamic(dynamic ? 1 : 0);
  omp_set_max_active_levels(dynamic ? levels : 0);
  const Outcome outcome = run(ScatterOptions{.size = 1}, {.keys = {column(index)}}, {{.strategy = strategy}});
  const bool unchanged = (omp_get_dynamic() != 0) == dynamic && omp_get_max_active_levels() == (dynamic ? levels : 0);
  omp_set_dynamic(0);
  omp_set_max_active_levels(levels);
  CHECK(as<double>(outcome.values) == std::vector{100'000.0});
  CHECK(unchanged);
}

TEST_CASE("inside a parallel loop of the caller, a strategy gives the whole sum or is refused") {
  const Strategy strategy = GENERATE(from_range(kStrategies));
  const std::vector<i32> index(100'000);
  std::array<double, 2> sums{};
  // This stands for the caller's own OpenMP. A Kokkos loop cannot, since Kokkos 5 holds a lock while one runs.
#pragma omp parallel for num_threads(2)
  for (int task = 0; task < 2; ++task) {
    try {
      sums.at(task) =
          as<double>(run(ScatterOptions{.size = 1}, {.keys = {column(index)}}, {{.strategy = strategy}}).values)[0];
    } catch (const UsageError&) {
      sums.at(task) = -1;
    }
  }
  const double wanted = strategy == Strategy::tiled || strategy == Strategy::scatterview ? -1 : 100'000;
  CHECK(sums == std::array{wanted, wanted});
}

}  // namespace scatter::test
