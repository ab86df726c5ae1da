// A workload, translated into engines and the steps that turn their cells into a result.
#pragma once

#include <optional>
#include <scatter/accumulator.hpp>

#include "strategies/engine.hpp"

namespace scatter {

struct Stage {
  Strategy strategy;
  Recipe recipe;
  /// As in the strategy's entry, unless a statistic has an engine of its own.
  std::function<std::unique_ptr<Engine>(const Context&, const Recipe&)> make;
  std::function<i64(const Schedule&, const Recipe&, const Demand&)> extra_bytes;
};

struct FieldIndex {
  std::size_t stage;
  int field;
};

struct Plan {
  Map map;
  int key_count = 1;
  std::vector<Stage> stages;
  /// Of the whole result's values.
  Type dtype = Type::float64;
  std::vector<i64> shape;
  /// The slots of the whole output. Rows [first, first + owned) of its first axis are held here: those of `range`.
  std::vector<i64> slots;
  i64 first = 0, owned = 0;
  SlotMap range;
  /// That of a deposit, whose lost weight is counted.
  std::optional<Grid> grid;
  /// Each axis of a histogram has one of the two.
  std::vector<std::vector<double>> edges;
  std::vector<std::optional<Categories>> categories;
  /// Where a histogram counts its bins' rows, and sums their squared weights.
  std::optional<FieldIndex> counts, weights_squared;
  /// The components of the values that rows must have, or 0.
  int value_components = 0;
  /// The components of what is picked from a row, or 0. Row numbers are one.
  int pick_components = 0;
  bool takes_weights = false, takes_operand = false, negates = false;
  /// Whether a last step copies the result, to take off flow bins or to narrow a mean.
  bool copies_result = false;
  /// Channels of the first stage whose totals inside the grid are needed.
  int totalled_channels = 0;
  /// Stage 0 only finds pivots, which stage 1 uses.
  bool pivots = false;
  /// Stage 0 holds the values themselves.
  bool keeps_values = false;

  void set_slots(std::vector<i64> extents, int components, Share share);
  /// The map must have been set.
  Recipe& add_stage(Strategy strategy, Op op, Type type);
  [[nodiscard]] bool has_open_boundary() const;
  /// The stage that takes the values.
  [[nodiscard]] std::size_t main_stage() const { return pivots ? 1 : 0; }
};

/// The cells of each stage, and all that was counted over all shares.
struct Finishing {
  const Context& context;
  const Plan& plan;
  std::vector<std::shared_ptr<std::byte>> cells;
  std::vector<double> totals;
  const Accumulator::SumOverShares& sum_over_shares;

  /// A field of a stage as an array, with a last axis if `components` is not 0.
  [[nodiscard]] Array field(std::size_t stage, int index, int components = 0) const;
  /// The same, with the last axes of the result.
  [[nodiscard]] Array values_in(std::size_t stage, int index) const;
};

// Each kind checks its options as it plans, and throws an OptionError.
Plan plan_of(const ScatterOptions& options, const Settings& settings);
Plan plan_of(const HistogramOptions& options, const Settings& settings);
Plan plan_of(const DepositOptions& options, const Settings& settings);

void complete(const ScatterOptions& options, const Finishing& finishing, Result& result);
void complete(const HistogramOptions& options, const Finishing& finishing, Result& result);
void complete(const DepositOptions& options, const Finishing& finishing, Result& result);

/// Also checks the settings.
Plan make_plan(const Workload& workload, const Settings& settings);

void require(bool condition, const std::string& key, const std::string& reason);
void require_components(int components);

template <class T>
T* data_of(const Array& array) {
  return reinterpret_cast<T*>(array.data.get());
}

/// Divides each of a slot's float64 sums by its weight; NaN where that is zero.
void divide_by_weights(const Context& context, const Array& sums, const Array& weights);

/// A float64 array as `type`.
Array narrowed(const Context& context, const Array& array, Type type);

/// New memory for an array of this type and shape.
Array allocate_like(const Context& context, Array array);

}  // namespace scatter
