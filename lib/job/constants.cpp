// Numbers in a scatter that no input could make right.
#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "core/names.hpp"
#include "job/job.hpp"

namespace scatter {
namespace {

bool is_whole(Number number) {
  const auto real = number.as<double>();
  return !is_float(number.type) || (std::fabs(real) < 0x1p63 && real == std::floor(real));
}

bool fits(Number whole, Type dtype) {
  if (whole.type == Type::uint64) return dtype == Type::uint64;
  const auto value = whole.as<i64>();
  if (dtype == Type::int32) return std::in_range<i32>(value);
  if (dtype == Type::uint32) return std::in_range<u32>(value);
  return dtype == Type::int64 || value >= 0;
}

void check_constant(const char* key, Number number, const ScatterSpec& scatter) {
  if (!scatter.dtype && is_float(number.type) && traits_of(scatter.op).integers_only) {
    throw OptionError(key, fmt::format("is a float, but '{}' is for integers", name_of(scatter.op)));
  }
  if (!scatter.dtype || is_float(*scatter.dtype)) return;
  const std::string dtype = name_of(*scatter.dtype);
  if (!is_whole(number)) throw OptionError(key, "is not an integer, but the dtype is " + dtype);
  // Only the total of a sum must fit.
  if (!traits_of(scatter.op).sums && !fits(number, *scatter.dtype))
    throw OptionError(key, "does not fit the dtype " + dtype);
}

}  // namespace

void check_constants(const ResultSpec& result) {
  const auto* scatter = std::get_if<ScatterSpec>(&result.kind);
  if (scatter == nullptr) return;
  if (const auto& number = result.values.constant) check_constant("values", *number, *scatter);
  if (const auto& number = result.initial.constant) check_constant("initial", *number, *scatter);
  if (const auto& number = result.operand.constant) {
    check_constant(traits_of(scatter->op).operand, *number, *scatter);
  }
}

}  // namespace scatter
