#include "workloads/plan.hpp"

#include "arithmetic/ops.hpp"
#include "core/names.hpp"

namespace scatter {

void require(bool condition, const std::string& key, const std::string& reason) {
  if (!condition) throw OptionError(key, reason);
}

void require_components(int components) {
  require(components >= 0 && components <= kMaxComponents, "values",
          "may have at most " + std::to_string(kMaxComponents) + " components");
}

void Plan::set_slots(std::vector<i64> extents, int components, Share share) {
  shape = slots = std::move(extents);
  if (components > 0) shape.push_back(components);
  double cells = std::max(value_components, 1);
  i64 per_row = 1;
  // An axis without bins must not hide how large the others are.
  for (const i64 extent : slots) cells *= static_cast<double>(std::max<i64>(extent, 1));
  if (cells > static_cast<double>(kMaxCells)) {
    throw MemoryError("the result has more than 2^40 cells, the limit, and would take over " +
                      format_bytes(4 * kMaxCells) + " of memory");
  }
  for (std::size_t a = 1; a < slots.size(); ++a) per_row *= slots[a];
  first = part_start(slots[0], share.count, share.index);
  owned = part_start(slots[0], share.count, share.index + 1) - first;
  range = {slots[0] * per_row, first * per_row, owned * per_row};
}

Recipe& Plan::add_stage(Strategy strategy, Op op, Type type) {
  const StrategyEntry& entry = entry_of(strategy);
  stages.push_back(
      {strategy, {.map = map, .layout = Layout{range.owned}, .op = op, .type = type}, entry.make, entry.extra_bytes});
  return stages.back().recipe;
}

bool Plan::has_open_boundary() const {
  return grid && std::ranges::count(grid->axes, Boundary::open, &Dimension::boundary) > 0;
}

Plan make_plan(const Workload& workload, const Settings& settings) {
  const StandardArithmetic arithmetic;
  require(settings.where.size() <= kMaxCuts, "where", "may have at most " + std::to_string(kMaxCuts) + " cuts");
  require(settings.threads >= 0, "threads", "must not be negative");
  require(settings.share.index >= 0 && settings.share.index < settings.share.count, "share",
          "its index must be below its count");
  Plan plan = std::visit([&](const auto& options) { return plan_of(options, settings); }, workload);
  for (Stage& stage : plan.stages) {
    stage.recipe.expected_rows = settings.expected_rows;
    stage.recipe.saves_state = settings.saves_state;
    const std::string obstacle = entry_of(stage.strategy).obstacle(stage.recipe);
    require(obstacle.empty(), "strategy", name_of(stage.strategy) + " cannot do this: " + obstacle);
  }
  return plan;
}

Array Finishing::field(std::size_t stage, int index, int components) const {
  const Recipe& recipe = plan.stages[stage].recipe;
  const Layout& layout = recipe.layout;
  i64 offset = 0;
  for (int before = 0; before < index; ++before) offset += layout.fields[before].components * layout.slots;
  Array array{{cells[stage], cells[stage].get() + offset * size_of(recipe.type)},
              recipe.type,
              plan.slots,
              plan.first,
              plan.slots[0]};
  array.shape[0] = plan.owned;
  if (components > 0) array.shape.push_back(components);
  return array;
}

Array Finishing::values_in(std::size_t stage, int index) const {
  Array array = field(stage, index);
  array.shape.insert(array.shape.end(), plan.shape.begin() + std::ssize(plan.slots), plan.shape.end());
  return array;
}

void divide_by_weights(const Context& context, const Array& sums, const Array& weights) {
  double* const sum = data_of<double>(sums);
  const double* const weight = data_of<double>(weights);
  const i64 components = sums.size() / std::max<i64>(weights.size(), 1);
  for_each_index(
      context, "scatter::mean", weights.size(), KOKKOS_LAMBDA(i64 slot) {
        for (i64 i = slot * components; i < (slot + 1) * components; ++i) {
          sum[i] = weight[slot] != 0 ? canonical(sum[i] / weight[slot]) : quiet_nan<double>();
        }
      });
}

Array allocate_like(const Context& context, Array array) {
  Buffer buffer;
  context.reserve<std::byte>(buffer, "the result", array.size() * size_of(array.type));
  array.data = buffer.handle();
  return array;
}

Array narrowed(const Context& context, const Array& array, Type type) {
  if (type == array.type) return array;
  Array narrow = array;
  narrow.type = type;
  narrow = allocate_like(context, narrow);
  const double* const from = data_of<double>(array);
  float* const to = data_of<float>(narrow);
  for_each_index(
      context, "scatter::narrow", array.size(),
      KOKKOS_LAMBDA(i64 i) { to[i] = canonical(static_cast<float>(from[i])); });
  context.space.fence();
  return narrow;
}

void validate(const Workload& workload, const Settings& settings) { make_plan(workload, settings); }

bool depends_on_order(const Workload& workload) {
  const auto* scatter = std::get_if<ScatterOptions>(&workload);
  return scatter != nullptr && !ignores_order(scatter->op, scatter->dtype);
}

bool keeps_values(const Workload& workload) {
  const auto* histogram = std::get_if<HistogramOptions>(&workload);
  return histogram != nullptr && is_quantile(histogram->statistic);
}

bool mergeable(const Workload& workload, const Settings& settings) {
  const auto* scatter = std::get_if<ScatterOptions>(&workload);
  return settings.strategy == Strategy::exact && !depends_on_order(workload) && !keeps_values(workload) &&
         (scatter == nullptr || !scatter->previous);
}

Type dtype_of(const Workload& workload) { return make_plan(workload, {}).dtype; }

std::vector<i64> shape_of(const Workload& workload) { return make_plan(workload, {}).shape; }

}  // namespace scatter
