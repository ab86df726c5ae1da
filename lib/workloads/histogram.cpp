// Rows to bins.
#include "arithmetic/ops.hpp"
#include "workloads/edges.hpp"
#include "workloads/plan.hpp"
#include "workloads/totals.hpp"

namespace scatter {
namespace {

bool is_extreme(const HistogramOptions& options) {
  return options.statistic == Statistic::min || options.statistic == Statistic::max;
}

/// A block of an array: for each axis its first index and its length.
struct Block {
  i64 start[kMaxAxes], length[kMaxAxes], extent[kMaxAxes];
  int axes;
};

/// The bins, if `face` is -1, or one face of the flow bins around them.
Array cut_out(const Context& context, const Array& padded, int face) {
  Block block{};
  block.axes = static_cast<int>(padded.shape.size());
  Array part = padded;
  for (int a = 0; a < block.axes; ++a) {
    const auto axis = static_cast<std::size_t>(a);
    const i64 whole = a == 0 ? padded.whole : padded.shape[axis], held_from = a == 0 ? padded.first : 0;
    i64 from = 0, to = whole;
    if (face < 0 || a < face / 2)
      from = 1, to = whole - 1;
    else if (a == face / 2)
      from = face % 2 == 0 ? 0 : whole - 1, to = from + 1;
    const i64 first = std::clamp(held_from, from, to), last = std::clamp(held_from + padded.shape[axis], from, to);
    block.start[a] = first - held_from;
    block.length[a] = part.shape[axis] = last - first;
    block.extent[a] = padded.shape[axis];
    if (a == 0) part.first = first - from, part.whole = to - from;
  }
  part = allocate_like(context, part);
  const i64* const source = data_of<i64>(padded);
  i64* const target = data_of<i64>(part);
  const i64 run = block.length[block.axes - 1];
  for_each_strip(
      context, "scatter::histogram::cut_out", part.size(), KOKKOS_LAMBDA(Strip strip) {
        for (i64 i = strip.first, last = i + strip.n; i < last;) {
          i64 cell = 0, stride = 1, rest = i;
          for (int a = block.axes - 1; a >= 0; stride *= block.extent[a], rest /= block.length[a], --a)
            cell += (block.start[a] + rest % block.length[a]) * stride;
          for (const i64 end = lesser(last, i - i % run + run); i < end; ++i) target[i] = source[cell++];
        }
      });
  context.space.fence();
  return part;
}

void split_off_flow(const Context& context, Array& values, std::vector<Array>& faces) {
  const auto axes = static_cast<int>(values.shape.size());
  for (int face = 0; face < 2 * axes; ++face) faces.push_back(cut_out(context, values, face));
  values = cut_out(context, values, -1);
}

/// Bins that no row reached still hold the identity in `marks`.
void blank_empty_bins(const Context& context, double* values, const double* marks, i64 count) {
  for_each_index(
      context, "scatter::histogram::empty", count, KOKKOS_LAMBDA(i64 i) {
        if (marks[i] != 1) values[i] = quiet_nan<double>();
      });
}

/// From sums about pivots; `second` becomes the variance.
void variance_from_offsets(const Context& context, const double* weight, const double* first, double* second,
                           i64 count) {
  for_each_index(
      context, "scatter::histogram::variance", count, KOKKOS_LAMBDA(i64 i) {
        const double mean = first[i] / weight[i];
        second[i] = weight[i] != 0 ? second[i] / weight[i] - mean * mean : quiet_nan<double>();
      });
}

struct BinGrid {
  const double* edges[kMaxAxes];
  i64 bins[kMaxAxes], stride[kMaxAxes];
};

/// Divides by each width in turn and then by the total, as NumPy does. Returns that total.
double to_density(const Finishing& finishing, Array& values) {
  const Context& context = finishing.context;
  const double total = exact_total(context, values, finishing.sum_over_shares);
  const bool counts = values.type == Type::int64;
  std::vector<Buffer> storage(finishing.plan.edges.size());
  BinGrid grid{};
  const auto axes = static_cast<int>(storage.size());
  for (int a = axes - 1; a >= 0; --a) {
    const std::vector<double>& edges = finishing.plan.edges[static_cast<std::size_t>(a)];
    grid.edges[a] = context.upload(storage[static_cast<std::size_t>(a)], "bin edges", edges.data(), std::ssize(edges));
    grid.bins[a] = std::ssize(edges) - 1;
    grid.stride[a] = a == axes - 1 ? 1 : grid.stride[a + 1] * grid.bins[a + 1];
  }
  const i64 first = values.first * grid.stride[0];
  i64* const words = data_of<i64>(values);
  for_each_index(
      context, "scatter::histogram::density", values.size(), KOKKOS_LAMBDA(i64 i) {
        double density = counts ? static_cast<double>(words[i]) : bit_cast<double>(words[i]);
        for (int a = 0; a < axes; ++a) {
          const double* edge = grid.edges[a] + (first + i) / grid.stride[a] % grid.bins[a];
          density /= edge[1] - edge[0];
        }
        words[i] = bit_cast<i64>(canonical(density / total));
      });
  context.space.fence();
  values.type = Type::float64;
  return total;
}

}  // namespace

Plan plan_of(const HistogramOptions& options, const Settings& settings) {
  require(!options.axes.empty() && options.axes.size() <= kMaxAxes, "axes",
          "must list 1 to " + std::to_string(kMaxAxes) + " axes");
  require(options.normalize != Normalize::contrast, "normalize", "a histogram takes none or density");
  require(options.normalize == Normalize::none || options.statistic.value_or(Statistic::sum) == Statistic::sum,
          "normalize", "density is for counts and sums, not for this statistic");

  Plan plan;
  std::vector<i64> shape;
  for (const Axis& axis : options.axes) {
    plan.edges.push_back(checked_edges(axis, "axes." + std::to_string(shape.size())));
    shape.push_back(std::ssize(plan.edges.back()) + (options.flow ? 1 : -1));
  }
  plan.value_components = options.statistic ? 1 : 0;
  plan.takes_weights = options.weighted;
  plan.key_count = static_cast<int>(shape.size());
  plan.copies_result = options.flow;
  plan.dtype =
      options.weighted || options.statistic || options.normalize != Normalize::none ? Type::float64 : Type::int64;
  plan.set_slots(shape, 0, settings.share);
  for (i64& extent : plan.shape) extent -= options.flow ? 2 : 0;
  plan.map = BinMap{plan.range, {}, options.flow};

  const Term value = options.weighted ? Term::weighted_value : Term::value;
  if (is_extreme(options)) {
    const Op op = options.statistic == Statistic::min ? Op::min : Op::max;
    plan.add_stage(settings.strategy, op, Type::float64).layout.append(Term::value).append(Term::one);
    if (!options.weighted) return plan;
  }
  if (options.statistic == Statistic::variance && settings.strategy != Strategy::exact) {
    // Float sums of squares cancel unless they are taken about a value of the bin, here its first.
    plan.pivots = true;
    plan.add_stage(Strategy::exact, Op::cas, Type::float64).layout.append(Term::pivot);
  }
  Recipe& sums =
      plan.add_stage(settings.strategy, Op::add, options.weighted || options.statistic ? Type::float64 : Type::int64);
  Layout& layout = sums.layout;
  if (options.statistic == Statistic::sum || options.statistic == Statistic::mean) layout.append(value);
  if (options.statistic != Statistic::sum && !is_extreme(options)) layout.append(Term::weight);
  sums.moments = options.statistic == Statistic::variance;
  if (sums.moments) layout.append(Term::first_moment).append(Term::second_moment);
  if (options.weighted) layout.append(Term::weight_squared);
  return plan;
}

void complete(const HistogramOptions& options, const Finishing& finishing, Result& result) {
  const Context& context = finishing.context;
  const std::size_t last = finishing.cells.size() - 1;
  const bool variance = options.statistic == Statistic::variance;
  Array& values = result.values = variance ? finishing.field(last, 2) : finishing.field(0, 0);
  if (options.statistic == Statistic::mean) divide_by_weights(context, values, finishing.field(0, 1));
  if (is_extreme(options))
    blank_empty_bins(context, data_of<double>(values), data_of<double>(finishing.field(0, 1)), values.size());
  if (finishing.plan.pivots) {
    variance_from_offsets(context, data_of<double>(finishing.field(last, 0)), data_of<double>(finishing.field(last, 1)),
                          data_of<double>(values), values.size());
  }
  if (options.weighted)
    result.sum_weights_squared = finishing.field(last, finishing.plan.stages[last].recipe.layout.field_count - 1);
  if (options.flow) split_off_flow(context, values, result.flow);
  if (options.flow && options.weighted)
    split_off_flow(context, result.sum_weights_squared, result.flow_weights_squared);
  if (options.normalize == Normalize::density) result.counts.weight_kept = to_density(finishing, values);
}

}  // namespace scatter
