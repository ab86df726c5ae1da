// How many updates each cell gets.
#include "mapping/updates.hpp"
#include "workloads/batches.hpp"
#include "workloads/edges.hpp"
#include "workloads/resources.hpp"

namespace scatter {
namespace {

template <class OneMap>
void count_updates(const Context& context, const OneMap& map, const Layout& layout, const Batch& batch, i64* updates) {
  for_each_strip(
      context, "scatter::contention", batch.rows, KOKKOS_LAMBDA(Strip strip) {
        for_each_term<double>(
            op::Add{}, map, layout, WholeOutput{}, batch, strip,
            [=](op::Add, i64 cell, double, double, i64) { Kokkos::atomic_add(updates + cell, i64{1}); });
      });
}

}  // namespace

Contention contention_of(const Workload& workload, std::span<const Rows> batches, const Settings& settings) {
  const StandardArithmetic arithmetic;
  Plan plan = make_plan(workload, settings);
  const Context context = context_of(settings, nullptr);
  const std::vector<Buffer> tables = attach_edges(context, plan);
  const i64 cells = plan.range.owned;
  Buffer buffer;
  i64* const updates = context.reserve<i64>(buffer, "the count of updates", cells);
  fill(context, updates, cells, i64{0});
  for (const Rows& rows : batches) {
    Batch batch;
    bind_columns(rows, settings, batch);
    check_columns(plan, rows, batch);
    with_map(plan.map,
             [&](const auto& map) { count_updates(context, map, Layout{cells}.append(Term::one), batch, updates); });
  }

  Contention contention;
  for (i64 first = 0; first < cells; first += kPieceWords) {
    for (const i64 count : context.download(updates + first, std::min(kPieceWords, cells - first))) {
      contention.updates += count;
      contention.cells_touched += count > 0 ? 1 : 0;
      contention.hottest = std::max(contention.hottest, count);
    }
  }
  return contention;
}

}  // namespace scatter
