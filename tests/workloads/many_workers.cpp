// A ScheduleModel stands in for a large node, so that the plans for many workers run on any machine.
#include "core/schedule_model.hpp"
#include "driver.hpp"

namespace scatter::test {

TEST_CASE("many workers give the bits of one") {
  Random random(81);
  constexpr std::size_t kRows = 200'000;
  std::vector<double> positions(3 * kRows), values(kRows);
  for (double& one : positions) one = uniform(random, 0, 1);
  for (double& one : values) one = below(random, 100) == 0 ? pick(random, {kNan, kInf, -kInf}) : spread_over(random, 6);
  const Machine machine = GENERATE(tiny_machine(), Machine{.vector_unit = this_machine.vector_unit});
  const auto check = [&](const Workload& workload, const Rows& rows) {
    const Outcome wanted = run(workload, rows, {{.threads = 1}});
    ScheduleModel model{pick(random, {12, 64})};
    schedule_model = &model;
    const Outcome got = run(workload, rows, {.chunk = 90'000, .machine = machine});
    schedule_model = nullptr;
    CHECK((got.values == wanted.values));
    CHECK(model.loops > 0);
    CHECK(model.loop_seconds < model.task_seconds);
  };
  for (const i64 size : {3, 900, 150'000}) {
    CAPTURE(size);
    std::vector<i64> index(kRows);
    for (i64& slot : index) slot = below(random, 3) == 0 ? 1 : below(random, size);
    for (const Op op : {Op::add, Op::min, Op::assign})
      check(ScatterOptions{size, op}, {.keys = {column(index)}, .values = column(values)});
  }
  for (const i64 cells : {6, 70})
    check(DepositOptions{{{cells}, {cells}, {cells}}, Shape::tsc},
          {.keys = {column(positions, 3)}, .weights = column(positions, 3).component(1)});
}

}  // namespace scatter::test
