#include "workloads/resources.hpp"

#include <scatter/scatter.hpp>

#include "workloads/category_axis.hpp"
#include "workloads/totals.hpp"

namespace scatter {
namespace {

Schedule schedule_of(const Settings& settings, int available) {
  return {kOnGpu ? 1 : (settings.threads > 0 ? std::min(settings.threads, available) : available)};
}

Demand demand_of(const Plan& plan, i64 rows, i64 batch_rows, const std::optional<Rows>& like) {
  const auto column = [&](Column Rows::* role, int components) {
    if (like) return ((*like).*role).present() ? (*like).*role : Column(1);
    return components > 0 ? Column(nullptr, Type::float64, 0, components) : Column(1);
  };
  return {rows,
          std::min(batch_rows, rows),
          plan.key_count,
          {column(&Rows::weights, plan.takes_weights ? 1 : 0), column(&Rows::values, plan.value_components)}};
}

/// All but what the engines take besides their outputs.
i64 fixed_bytes(const Schedule& schedule, const Plan& plan) {
  // A piece on its way to or from a file, and samples.
  i64 bytes = 16 * std::min(kPieceWords, plan.range.owned) + 64 * kKiB +
              2 * Totals::bytes_for(schedule, plan.totalled_channels);
  // Edges, and the table that finds them.
  for (const std::vector<double>& edges : plan.edges)
    bytes += 48 * std::ssize(edges) + std::min(256 * std::ssize(edges), 128 * kKiB);
  for (const std::optional<Categories>& categories : plan.categories)
    bytes += categories ? bytes_for_categories(categories->size()) : 0;
  for (const Stage& stage : plan.stages) bytes += stage.recipe.output_bytes() * (plan.copies_result ? 2 : 1);
  return bytes;
}

i64 extra_bytes(const Schedule& schedule, const Stage& stage, const Demand& demand) {
  return stage.extra_bytes(schedule, stage.recipe, demand);
}

}  // namespace

Context context_of(const Settings& settings, const Instance* instance) {
  if (!Kokkos::is_initialized()) throw UsageError("Kokkos has not been initialised");
  const Exec space = instance != nullptr ? instance->space : Exec();
  const int available = schedule_model != nullptr ? schedule_model->workers : space.concurrency();
  return {schedule_of(settings, available), space, std::make_shared<Ledger>(settings.memory)};
}

void divide_memory(const Context& context, Plan& plan) {
  i64 spare = context.ledger->limit() - fixed_bytes(context, plan);
  for (Stage& stage : plan.stages) {
    const i64 rows = stage.recipe.expected_rows > 0 ? stage.recipe.expected_rows : kMaxCells;
    stage.recipe.memory = extra_bytes(context, stage, demand_of(plan, rows, rows, {}));
    spare -= stage.recipe.memory;
  }
  // Few engines use what is spare, so each may count on all of it. One that keeps values would leave none.
  const bool is_shared = plan.keeps_values && plan.stages.size() > 1 && spare > 0;
  for (Stage& stage : plan.stages)
    stage.recipe.memory += is_shared ? spare / 4 * (&stage == plan.stages.data() ? 3 : 1) : spare;
}

i64 memory_needed(const Workload& workload, const Settings& settings, i64 rows, i64 batch,
                  const std::optional<Rows>& like) {
  const Plan plan = make_plan(workload, settings);
  const Schedule schedule =
      schedule_of(settings, Kokkos::is_initialized() ? host_threads() : std::max(settings.threads, 1));
  const Demand demand = demand_of(plan, rows, batch, like);
  i64 bytes = fixed_bytes(schedule, plan);
  for (const Stage& stage : plan.stages) {
    bytes += extra_bytes(schedule, stage, demand);
    // The caller may still hold the previous values of the last batch.
    if (stage.recipe.previous)
      bytes += 2 * demand.batch_rows * stage.recipe.layout.channels * size_of(stage.recipe.type);
  }
  return bytes;
}

}  // namespace scatter
