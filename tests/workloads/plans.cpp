// Plans for more threads and memory than a test can have.
#include "driver.hpp"
#include "strategies/exact/cpu/plan.hpp"
#include "workloads/plan.hpp"

namespace scatter::test {
namespace {

const Schedule kLargeNode{128, Machine{}};

Recipe recipe_of(const Workload& workload) { return make_plan(workload, {}).stages.back().recipe; }

i64 need_of(const Workload& workload, i64 rows, const Schedule& schedule = kLargeNode) {
  const Column array(nullptr, Type::float64, 0);
  return bytes_for_sums(schedule, recipe_of(workload), {rows, rows, 3, {array, Column(1)}});
}

}  // namespace

TEST_CASE("plans grow no faster than the job") {
  CHECK(need_of(HistogramOptions{{{100, {0, 1}}}, true}, 1'000'000'000) < 2 * kMiB);
  const DepositOptions thin{.axes = {{1}, {4096}, {4096}}, .shape = Shape::pcs};
  CHECK(need_of(thin, 1'000'000, {2, Machine{}}) < 200 * kMiB);
  const DepositOptions large{.axes = {{1024}, {1024}, {1024}}};
  const i64 grid_bytes = i64{8} << 30;
  CHECK(need_of(large, 10'000'000) < grid_bytes);
  CHECK(need_of(large, 10'000'000'000) < 3 * grid_bytes);
}

TEST_CASE("the budgets of a plan add up to no more than its limit") {
  Random random(24);
  for (int trial = 0; trial < 300; ++trial) {
    const i64 cells = i64{4} << below(random, 9), rows = i64{1} << (10 + below(random, 25));
    const Schedule schedule{pick(random, {1, 7, 128}), Machine{}};
    Recipe recipe = recipe_of(DepositOptions{{{cells}, {cells}, {cells}}, pick(random, {Shape::ngp, Shape::tsc})});
    recipe.saves_state = below(random, 2) == 0;
    const SumsDemand demand{rows, true, stencil_grid(recipe.map) != nullptr ? 40 : 12, 2};
    const i64 need = bytes_for_sums(schedule, recipe, {rows, rows, 3, {Column(nullptr, Type::float64, 0), Column(1)}});
    recipe.memory = need + (need << below(random, 12)) / 64;
    const Tiling tiling = tiling_for_sums(schedule, recipe);
    const SumsPlan plan = plan_sums(schedule, recipe, tiling, demand);
    CAPTURE(trial, cells, rows, schedule.workers);
    CHECK(plan.need + schedule.workers * (plan.table_bytes + 2 * plan.slab_bytes) <= recipe.memory);
    CHECK((tiling.tiles == 1 || std::min(plan.drain_at, rows * demand.record_bytes) <= recipe.memory));
  }
}

TEST_CASE("a cell of the largest output has a 32-bit number within its tile") {
  const Recipe recipe = recipe_of(ScatterOptions{kMaxCells, Op::max, Type::float32});
  for (const int workers : {1, 3, 128}) CHECK(plan_updates({workers, Machine{}}, recipe, 1).tiling.cells <= 1 << 30);
}

}  // namespace scatter::test
