#include "workloads/binding.hpp"

#include <cmath>
#include <limits>

#include "core/names.hpp"
#include "mapping/load.hpp"

namespace scatter {
namespace {

/// Holds every int64, uint64 and double on the CPUs that we build for.
using Real = long double;

template <class T>
Interval integer_interval(Real low, Real high) {
  low = std::max<Real>(std::ceil(low), std::numeric_limits<T>::min());
  high = std::min<Real>(std::floor(high), static_cast<Real>(std::numeric_limits<T>::max()));
  if (!(low <= high)) return {1, 0};
  return {static_cast<u64>(static_cast<T>(low)), static_cast<u64>(static_cast<T>(high))};
}

Interval integer_interval(Type column, Real low, Real high) {
  return column == Type::uint64 ? integer_interval<u64>(low, high) : integer_interval<i64>(low, high);
}

Interval interval_of(const Cut& cut, Type column) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  Real low = -kInfinity, high = kInfinity;
  bool empty = false;
  // Strict bounds become the next number that the column can hold.
  const auto bound = [&](const std::optional<Number>& number, int side, bool strict) {
    if (!number) return;
    // As in NumPy, `equals: 0.1` finds a float32 column's 0.1.
    Real value = column == Type::float32 ? number->as<float>()
                                         : (column == Type::float64 ? number->as<double>() : number->as<Real>());
    empty = empty || std::isnan(value) || (strict && value == side * kInfinity);
    if (strict && is_float(column))
      value = std::nextafter(static_cast<double>(value), side * HUGE_VAL);
    else if (strict)
      value = side > 0 ? std::floor(value) + 1 : std::ceil(value) - 1;
    if (side > 0)
      low = std::max(low, value);
    else
      high = std::min(high, value);
  };
  bound(cut.above, 1, true);
  bound(cut.at_least, 1, false);
  bound(cut.equals, 1, false);
  bound(cut.equals, -1, false);
  bound(cut.at_most, -1, false);
  bound(cut.below, -1, true);
  if (empty) low = 1, high = 0;
  if (!is_float(column)) return integer_interval(column, low, high);
  return {bit_cast<u64>(static_cast<double>(low)), bit_cast<u64>(static_cast<double>(high))};
}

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
  if (rows.cuts.size() != settings.where.size() || rows.cuts.size() > kMaxCuts)
    throw UsageError("each cut needs one column");
  source.cut_count = 0;
  for (const Column& column : rows.cuts) {
    if (column.components != 1) throw Error("a cut takes one number for each row");
    source.passing[source.cut_count] =
        interval_of(settings.where[static_cast<std::size_t>(source.cut_count)], column.type);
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
    with_type(type, [&]<class T>(T) {
      range = integer_interval(column.type, static_cast<Real>(std::numeric_limits<T>::min()),
                               static_cast<Real>(std::numeric_limits<T>::max()));
    });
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
