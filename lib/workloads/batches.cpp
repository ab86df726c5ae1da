#include "workloads/batches.hpp"

#include <cmath>

#include "core/load.hpp"
#include "core/names.hpp"
#include "workloads/bounds.hpp"

namespace scatter {
namespace {

Interval interval_from(const Bounds& bounds) { return {bounds[0], bounds[1]}; }

std::string text_at(const Context& context, const Column& column, i64 row) {
  u64 bits = column.constant;
  if (column.is_array()) copy_to_host(context.space, &bits, column.slice(row, 1).data, size_of(column.type));
  return with_type(column.type, [&]<class T>(T value) {
    std::memcpy(&value, &bits, sizeof value);
    return std::to_string(value);
  });
}

}  // namespace

void bind_columns(const Rows& rows, const Settings& settings, Batch& batch) {
  batch.key_count = 0;
  for (const Column& key : rows.keys) {
    if (batch.key_count + key.components > kMaxAxes) throw UsageError("there are more than 8 keys");
    for (int c = 0; c < key.components; ++c) batch.keys[batch.key_count++] = key.component(c);
  }
  batch.payload.weights = rows.weights.present() ? rows.weights : Column(1);
  batch.payload.values = rows.values.present() ? rows.values : Column(1);
  batch.payload.operand = rows.operand;
  batch.filter.missing = rows.missing;
  if (rows.missing.present() && (rows.missing.components != 1 || is_float(rows.missing.type)))
    throw Error("'missing' takes one integer for each row");
  if (rows.cuts.size() != settings.where.size() || rows.cuts.size() > kMaxCuts)
    throw UsageError("each cut needs one column");
  batch.filter.cut_count = 0;
  for (const Column& column : rows.cuts) {
    if (column.components != 1) throw Error("a cut takes one number for each row");
    batch.filter.passing[batch.filter.cut_count] =
        interval_from(bounds_of(settings.where[static_cast<std::size_t>(batch.filter.cut_count)], column.type));
    batch.filter.cuts[batch.filter.cut_count++] = column;
  }
  batch.filter.skip_nan = settings.nan == Nan::skip;
  batch.rows = rows.count;
  batch.for_each_array([&](const Column& column) {
    if (batch.rows >= 0 && batch.rows != column.rows) {
      throw Error("columns differ in length: " + std::to_string(batch.rows) + " and " + std::to_string(column.rows) +
                  " rows");
    }
    batch.rows = column.rows;
  });
  if (batch.rows < 0) throw UsageError("every column is a constant, so Rows::count is needed");
}

void check_columns(const Plan& plan, const Rows& rows, const Batch& batch) {
  const auto expect = [](bool condition, const std::string& message) {
    if (!condition) throw Error(message);
  };
  if (batch.key_count != plan.key_count) {
    throw Error("expected " + std::to_string(plan.key_count) + " index or coordinate columns, but got " +
                std::to_string(batch.key_count));
  }
  const bool scatters = std::holds_alternative<IndexMap>(plan.map);
  if (scatters) expect(!is_float(batch.keys[0].type), "the index must be integers, not floats");
  if (rows.weights.present())
    expect(plan.takes_weights && rows.weights.components == 1,
           plan.takes_weights ? "weights take one number for each row" : "this workload takes no weights");
  if (plan.value_components == 0 ? rows.values.present() : !scatters && !rows.values.present()) {
    throw Error("values and a statistic go together");
  }
  if (batch.payload.values.is_array() && batch.payload.values.components != plan.value_components) {
    throw Error("expected values of " + std::to_string(plan.value_components) + " components, but got " +
                std::to_string(batch.payload.values.components));
  }
  for (std::size_t a = 0; a < plan.categories.size(); ++a) {
    if (plan.categories[a]) require_integer_ids(batch.keys[a]);
  }
  if (plan.pick_components > 0) {
    // Row numbers may be given, or left to be counted.
    expect(rows.operand.present() ? rows.operand.components == plan.pick_components : !plan.takes_operand,
           "the operand must hold the pick, with " + std::to_string(plan.pick_components) + " components");
    return;
  }
  if (plan.takes_operand != rows.operand.present()) throw Error("'affine' and 'cas', and no other op, take an operand");
  if (rows.operand.components > 1)
    expect(rows.operand.components == plan.value_components,
           "the operand needs one component, or as many as the values");
}

void require_integer_ids(const Column& ids) {
  if (is_float(ids.type)) throw Error("categories must be integers, not floats");
}

void require_integer_picks(Batch& batch) {
  const Column& picks = batch.payload.operand;
  if (picks.present() && is_float(picks.type)) throw Error("the picks are floats, but Pick::floats is not set");
  batch.filter.checks_operand = picks.type == Type::uint64;
  if (batch.filter.checks_operand) batch.filter.operand_range = interval_from(bounds_of(Type::int64, picks.type));
}

void require_fit(Type type, bool any_integer_fits, Batch& batch) {
  if (is_float(type)) return;
  const auto check = [&](Column& column, bool& checked, Interval& range) {
    if (!column.present()) return;
    if (is_float(column.type)) {
      const auto value = bit_cast<double>(column.constant);
      const bool whole = !column.is_array() && std::fabs(value) < 0x1p63 && value == std::floor(value);
      if (!whole) throw Error("floats cannot go into " + name_of(type) + " without loss; choose a float dtype");
      column = static_cast<i64>(value);
    }
    checked = !any_integer_fits && column.type != type;
    range = interval_from(bounds_of(type, column.type));
  };
  check(batch.payload.values, batch.filter.checks_values, batch.filter.value_range);
  check(batch.payload.operand, batch.filter.checks_operand, batch.filter.operand_range);
}

void throw_fault(const Context& context, const Plan& plan, const Batch& batch, i64 fault) {
  const i64 row = fault / kFaultColumns;
  const auto column = static_cast<int>(fault % kFaultColumns);
  if (column == RowError::kWeights) throw RowError(row, column, "the weight is negative, which a quantile cannot take");
  if (column == RowError::kOperand && plan.pick_components > 0)
    throw RowError(
        row, column,
        "the pick is 2^63 or more, which the int64 result cannot hold. Without a pick, the result is the row's number");
  if (column >= RowError::kValues)
    throw RowError(row, column, "the value does not fit " + name_of(plan.stages[plan.main_stage()].recipe.type));
  const std::string value = text_at(context, batch.keys[column], row);
  if (plan.grid) {
    throw RowError(row, column,
                   "the position is not finite, or too far from the box for float64; 'nan: skip' drops such rows");
  }
  throw RowError(row, column,
                 "index " + value + " is outside [0, " + std::to_string(plan.range.all_slots) +
                     "); see 'size' and 'out_of_range'. For ids that are negative or far apart, a histogram with "
                     "'categories: auto' has a bin for each");
}

}  // namespace scatter
