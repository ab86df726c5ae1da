// Particles to grids.
#include <cmath>

#include "arithmetic/ops.hpp"
#include "workloads/plan.hpp"

namespace scatter {
namespace {

Dimension dimension_of(const GridAxis& axis, const DepositOptions& options) {
  require(axis.cells >= 1, "cells", "must be at least 1");
  require(std::isfinite(axis.lower), "lower", "must be finite");
  const double scale = static_cast<double>(axis.cells) / (axis.upper - axis.lower);
  require(axis.lower < axis.upper && std::isfinite(scale) && scale > 0, "upper",
          "must be above lower, by a finite width");
  const bool node = options.centering == Centering::node;
  const i64 points = std::min(axis.cells, kMaxCells + 1) + (node && axis.boundary != Boundary::periodic ? 1 : 0);
  return {.lower = axis.lower,
          .upper = axis.upper,
          .scale = scale,
          .cells = axis.cells,
          .points = points,
          .owned = points,
          .width = width_of(options.shape),
          .boundary = axis.boundary,
          .node = node};
}

/// value = value / divisor[component] - shift
template <class T>
void rescale(const Context& context, const Array& values, const double* divisor, int components, double shift) {
  T* const cells = data_of<T>(values);
  for_each_index(
      context, "scatter::deposit::normalize", values.size() / components, KOKKOS_LAMBDA(i64 slot) {
        for (int c = 0; c < components; ++c) {
          T& cell = cells[slot * components + c];
          cell = canonical(static_cast<T>(cell / divisor[c] - shift));
        }
      });
  context.space.fence();
}

void normalize(const DepositOptions& options, const Finishing& finishing, const Array& values) {
  const int components = std::max(options.components, 1);
  const bool contrast = options.normalize == Normalize::contrast;
  double volume = 1;
  for (const GridAxis& axis : options.axes) volume *= (axis.upper - axis.lower) / static_cast<double>(axis.cells);
  std::vector<double> divisors(static_cast<std::size_t>(components), volume);
  for (std::size_t c = 0; c < divisors.size() && contrast; ++c) {
    // The total comes from the rows: the cells' roundings would hide a sum of zero.
    if (finishing.totals[c] == 0)
      throw Error("'normalize: contrast' divides by the grid's mean, but the grid sums to zero");
    divisors[c] = finishing.totals[c] / static_cast<double>(finishing.plan.range.all_slots);
  }
  Buffer buffer;
  const double* divisor = finishing.context.upload(buffer, "divisors", divisors.data(), components);
  (values.type == Type::float32 ? rescale<float> : rescale<double>)(finishing.context, values, divisor, components,
                                                                    contrast ? 1 : 0);
}

}  // namespace

Plan plan_of(const DepositOptions& options, const Settings& settings) {
  const auto dimensions = static_cast<int>(options.axes.size());
  const bool mean = options.statistic == Statistic::mean;
  require(dimensions >= 1 && dimensions <= 3, "positions", "must have 1 to 3 coordinates");
  require(is_float(options.dtype), "dtype", "a deposit is float32 or float64");
  require(mean || options.statistic.value_or(Statistic::sum) == Statistic::sum, "statistic",
          "a deposit takes sum or mean");
  require(!mean || options.normalize == Normalize::none, "normalize", "a mean is already divided by the weight");
  require(options.statistic || options.components == 0, "statistic", "is needed to carry values");
  require_components(options.components);

  Plan plan;
  plan.takes_weights = true;
  plan.value_components = options.statistic ? std::max(options.components, 1) : 0;
  plan.key_count = dimensions;
  plan.dtype = options.dtype;
  plan.copies_result = mean && options.dtype != Type::float64;
  Grid& grid = plan.grid.emplace();
  grid.shape = options.shape;
  // 64 roundings of 2^-30, three cut fractions and the last rounding stay within 2^-22.
  if (options.dtype == Type::float32) grid.fraction_bits = 32, grid.precision = 29;
  std::vector<i64> shape;
  for (int key = 0; key < dimensions; ++key) {
    Dimension& axis = grid.axes[3 - dimensions + key] =
        dimension_of(options.axes[static_cast<std::size_t>(key)], options);
    axis.key = key;
    shape.push_back(axis.points);
  }
  plan.set_slots(shape, options.components, settings.share);
  grid.axes[3 - dimensions].first = plan.first;
  grid.axes[3 - dimensions].owned = plan.owned;
  plan.map = width_of(options.shape) > 1 ? Map(StencilMap{grid}) : Map(NearestPointMap{{}, grid});

  Layout& layout = plan.add_stage(settings.strategy, Op::add, mean ? Type::float64 : options.dtype).layout;
  if (options.statistic) layout.append(Term::weighted_value, plan.value_components);
  if (!options.statistic || mean) layout.append(Term::weight);
  if (options.normalize == Normalize::contrast) plan.totalled_channels = layout.channels;
  return plan;
}

void complete(const DepositOptions& options, const Finishing& finishing, Result& result) {
  const Array values = finishing.field(0, 0, options.components);
  if (options.statistic == Statistic::mean) divide_by_weights(finishing.context, values, finishing.field(0, 1));
  if (options.normalize != Normalize::none) normalize(options, finishing, values);
  result.values = narrowed(finishing.context, values, options.dtype);
}

}  // namespace scatter
