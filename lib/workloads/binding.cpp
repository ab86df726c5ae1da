#include "workloads/binding.hpp"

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

void bind_columns(const Rows& rows, const Settings& settings, Source& source) {
  source.key_count = 0;
  for (const Column& key : rows.keys) {
    if (source.key_count + key.components > kMaxAxes) throw UsageError("there are more than 8 keys");
    for (int c = 0; c < key.components; ++c) source.keys[source.key_count++] = key.component(c);
  }
  source.weights = rows.weights.present() ? rows.weights : Column(1);
  source.values = rows.values.present() ? rows.values : Column(1);
  source.operand = rows.operand;
  source.missing = rows.missing;
  if (rows.missing.present() && (rows.missing.components != 1 || is_float(rows.missing.type)))
    throw Error("'missing' takes one integer for each row");
  if (rows.cuts.size() != settings.where.size() || rows.cuts.size() > kMaxCuts)
    throw UsageError("each cut needs one column");
  source.cut_count = 0;
  for (const Column& column : rows.cuts) {
    if (column.components != 1) throw Error("a cut takes one number for each row");
    source.passing[source.cut_count] =
        interval_from(bounds_of(settings.where[static_cast<std::size_t>(source.cut_count)], column.type));
    source.cuts[source.cut_count++] = column;
  }
  source.skip_nan = settings.nan == Nan::skip;
  source.rows = rows.count;
  source.for_each_array([&](const Column& column) {
    if (source.rows >= 0 && source.rows != column.rows) {
      throw Error("columns differ in length: " + std::to_string(source.rows) + " and " + std::to_string(column.rows) +
                  " rows");
    }
    source.rows = column.rows;
  });
  if (source.rows < 0) throw UsageError("every column is a constant, so Rows::count is needed");
}

void check_columns(const Plan& plan, const Rows& rows, Source& source) {
  const auto expect = [](bool condition, const std::string& message) {
    if (!condition) throw Error(message);
  };
  if (source.key_count != plan.source.key_count) {
    throw Error("expected " + std::to_string(plan.source.key_count) + " index or coordinate columns, but got " +
                std::to_string(source.key_count));
  }
  const bool scatters = source.mapping == Mapping::index;
  if (scatters) expect(!is_float(source.keys[0].type), "the index must be integers, not floats");
  if (rows.weights.present())
    expect(plan.takes_weights && rows.weights.components == 1,
           plan.takes_weights ? "weights take one number for each row" : "this workload takes no weights");
  if (plan.value_components == 0 ? rows.values.present() : !scatters && !rows.values.present()) {
    throw Error("values and a statistic go together");
  }
  if (source.values.is_array() && source.values.components != plan.value_components) {
    throw Error("expected values of " + std::to_string(plan.value_components) + " components, but got " +
                std::to_string(source.values.components));
  }
  if (plan.takes_operand != rows.operand.present()) throw Error("'affine' and 'cas', and no other op, take an operand");
  if (rows.operand.components > 1)
    expect(rows.operand.components == plan.value_components,
           "the operand needs one component, or as many as the values");
}

void require_fit(Type type, bool any_integer_fits, Source& source) {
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
  check(source.values, source.check_values, source.value_range);
  check(source.operand, source.check_operand, source.operand_range);
}

void throw_fault(const Context& context, const Source& source, Type type, i64 fault) {
  const i64 row = fault / kFaultColumns;
  const auto column = static_cast<int>(fault % kFaultColumns);
  if (column >= RowError::kValues) throw RowError(row, column, "the value does not fit " + name_of(type));
  const std::string value = text_at(context, source.keys[column], row);
  if (source.mapping == Mapping::grid) {
    throw RowError(row, column,
                   "the position is not finite, or too far from the box for float64; 'nan: skip' drops such rows");
  }
  throw RowError(
      row, column,
      "index " + value + " is outside [0, " + std::to_string(source.all_slots) + "); see 'size' and 'out_of_range'");
}

}  // namespace scatter
