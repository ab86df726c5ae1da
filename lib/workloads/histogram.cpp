// Rows to bins.
#include "arithmetic/ops.hpp"
#include "workloads/edges.hpp"
#include "workloads/statistic.hpp"
#include "workloads/totals.hpp"

namespace scatter {
namespace {

const StatisticEntry& entry_of(Statistic statistic) {
#define SCATTER_ADDRESS(enumerator, spelling, definition) &(definition),
  constexpr std::array kTable{SCATTER_STATISTICS(SCATTER_ADDRESS)};
#undef SCATTER_ADDRESS
  return *kTable.at(static_cast<std::size_t>(statistic));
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

struct BinGrid {
  const double* edges[kMaxAxes];
  i64 bins[kMaxAxes], stride[kMaxAxes];
};

/// Divides by each width in turn and then by the total, as NumPy does. A category has no width. Returns that total.
double to_density(const Finishing& finishing, Array& values) {
  const Context& context = finishing.context;
  const double total = exact_total(context, values, finishing.sum_over_shares);
  const bool counts = values.type == Type::int64;
  std::vector<Buffer> storage(finishing.plan.edges.size());
  BinGrid grid{};
  const auto axes = static_cast<int>(storage.size());
  for (int a = axes - 1; a >= 0; --a) {
    const std::vector<double>& edges = finishing.plan.edges[static_cast<std::size_t>(a)];
    if (!edges.empty())
      grid.edges[a] =
          context.upload(storage[static_cast<std::size_t>(a)], "bin edges", edges.data(), std::ssize(edges));
    grid.bins[a] = finishing.plan.shape[static_cast<std::size_t>(a)];
    grid.stride[a] = a == axes - 1 ? 1 : grid.stride[a + 1] * grid.bins[a + 1];
  }
  const i64 first = values.first * grid.stride[0];
  i64* const words = data_of<i64>(values);
  for_each_index(
      context, "scatter::histogram::density", values.size(), KOKKOS_LAMBDA(i64 i) {
        double density = counts ? static_cast<double>(words[i]) : bit_cast<double>(words[i]);
        for (int a = 0; a < axes; ++a) {
          if (grid.edges[a] == nullptr) continue;
          const double* edge = grid.edges[a] + (first + i) / grid.stride[a] % grid.bins[a];
          density /= edge[1] - edge[0];
        }
        words[i] = bit_cast<i64>(canonical(density / total));
      });
  context.space.fence();
  values.type = Type::float64;
  return total;
}

void plan_bins(const HistogramOptions& options, Share share, Plan& plan) {
  std::vector<i64> shape;
  for (const Axis& axis : options.axes) {
    const std::string key = "axes." + std::to_string(shape.size());
    plan.categories.push_back(axis.categories);
    plan.edges.push_back(axis.categories ? std::vector<double>() : checked_edges(axis, key));
    shape.push_back(axis.categories ? axis.categories->size()
                                    : std::ssize(plan.edges.back()) + (options.flow ? 1 : -1));
    if (!axis.categories) continue;
    require(shape.back() <= kMaxBins, key + ".categories", "may list at most " + std::to_string(kMaxBins) + " ids");
    require(!options.flow, "flow", "categories have no flow bins");
  }
  plan.key_count = static_cast<int>(shape.size());
  plan.set_slots(shape, options.components, share);
  for (std::size_t a = 0; a < shape.size() && options.flow; ++a) plan.shape[a] -= 2;
  plan.map = BinMap{plan.range, {}, options.flow};
}

/// Adds squared weights and counts to the statistic's sums, or to a stage of their own. They come last, so that
/// saved states without counts still load.
void plan_side_sums(const HistogramOptions& options, Strategy strategy, Plan& plan) {
  const auto append = [&](Term term) {
    if (plan.stages.back().recipe.op != Op::add)
      plan.add_stage(strategy, Op::add, term == Term::one ? Type::int64 : Type::float64);
    return FieldIndex{plan.stages.size() - 1, plan.stages.back().recipe.layout.append(term).field_count - 1};
  };
  if (options.weighted) plan.weights_squared = append(Term::weight_squared);
  if (!options.counts || !options.statistic) plan.counts.reset();
  if (!options.counts || !options.statistic || plan.counts) return;
  // Without weights, their sum is the count.
  const Layout& sums = plan.stages.back().recipe.layout;
  const auto* weight = std::ranges::find(sums.fields, Term::weight, &Layout::Field::term);
  const bool has_count = !options.weighted && weight != std::end(sums.fields);
  plan.counts =
      has_count ? FieldIndex{plan.stages.size() - 1, static_cast<int>(weight - sums.fields)} : append(Term::one);
}

void to_integers(const Context& context, Array& counts) {
  if (std::exchange(counts.type, Type::int64) == Type::int64) return;
  i64* const words = data_of<i64>(counts);
  for_each_index(
      context, "scatter::histogram::counts", counts.size(),
      KOKKOS_LAMBDA(i64 i) { words[i] = static_cast<i64>(bit_cast<double>(words[i])); });
}

}  // namespace

Plan plan_of(const HistogramOptions& options, const Settings& settings) {
  require(!options.axes.empty() && options.axes.size() <= kMaxAxes, "axes",
          "must list 1 to " + std::to_string(kMaxAxes) + " axes");
  require(options.normalize != Normalize::contrast, "normalize", "a histogram takes none or density");
  require(options.normalize == Normalize::none || options.statistic.value_or(Statistic::sum) == Statistic::sum,
          "normalize", "density is for counts and sums, not for this statistic");
  require(options.normalize == Normalize::none || options.components == 0, "normalize",
          "density takes one number for each row, not a vector");
  require(options.statistic || options.components == 0, "statistic", "is needed for values");
  require(!options.pick || picks_a_row(options.statistic), "pick", "is for argmin and argmax");
  require_components(options.components);

  Plan plan;
  plan.value_components = options.statistic ? std::max(options.components, 1) : 0;
  plan.takes_weights = options.weighted;
  plan.copies_result = options.flow;
  plan_bins(options, settings.share, plan);
  if (options.statistic) {
    entry_of(*options.statistic).plan(options, settings.strategy, plan);
  } else {
    plan.add_stage(settings.strategy, Op::add, options.weighted ? Type::float64 : Type::int64)
        .layout.append(Term::weight);
    if (!options.weighted && options.normalize == Normalize::none) plan.dtype = Type::int64;
  }
  require(!options.flow || plan.shape.size() == plan.slots.size(), "flow", "takes one number in each bin");
  plan_side_sums(options, settings.strategy, plan);
  return plan;
}

void complete(const HistogramOptions& options, const Finishing& finishing, Result& result) {
  const Context& context = finishing.context;
  const Plan& plan = finishing.plan;
  result.values = options.statistic ? entry_of(*options.statistic).values(options, finishing) : finishing.field(0, 0);
  if (options.flow) split_off_flow(context, result.values, result.flow);
  if (plan.weights_squared) {
    result.sum_weights_squared = finishing.field(plan.weights_squared->stage, plan.weights_squared->field);
    if (options.flow) split_off_flow(context, result.sum_weights_squared, result.flow_weights_squared);
  }
  if (plan.counts) {
    Array counts = finishing.field(plan.counts->stage, plan.counts->field);
    to_integers(context, counts);
    if (options.flow) counts = cut_out(context, counts, -1);
    // A loaded state may have been made without counts, and those of the other rows alone would mislead.
    const auto rows = static_cast<double>(result.counts.rows - result.counts.dropped());
    if (exact_total(context, counts, finishing.sum_over_shares) == rows) result.bin_counts = counts;
  }
  if (options.normalize == Normalize::density) result.counts.weight_kept = to_density(finishing, result.values);
}

}  // namespace scatter
