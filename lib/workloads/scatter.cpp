// Values to repeated indices.
#include <cmath>

#include "arithmetic/ops.hpp"
#include "core/names.hpp"
#include "workloads/plan.hpp"

namespace scatter {
namespace {

/// A wrapped product is the true one if it agrees with the same product in float64. One that has
/// wrapped is off by half or more, and a NaN is an overflow that met a zero.
template <class T>
void check_products(const Context& context, const T* product, const double* estimate, i64 count) {
  Buffer buffer;
  const Flag wrapped(context, buffer);
  for_each_index(
      context, "scatter::check_products", count, KOKKOS_LAMBDA(i64 i) {
        const auto got = static_cast<double>(product[i]);
        if (std::fabs(got - estimate[i]) > 1e-6 * std::fabs(got)) wrapped.raise();
      });
  if (wrapped.is_raised(context)) throw_overflow(type_of<T>());
}

}  // namespace

Plan plan_of(const ScatterOptions& options, const Settings& settings) {
  const Op op = options.op;
  const bool floats = is_float(options.dtype), exact = settings.strategy == Strategy::exact;
  require(options.size >= 0, "size", "must not be negative");
  require(options.size > 0 || options.out_of_range != OutOfRange::wrap, "size",
          "must be at least 1 with 'out_of_range: wrap'");
  require_components(options.components);
  require(!floats || !traits_of(op).integers_only, "op",
          "'" + name_of(op) + "' is for integers, but the dtype is " + name_of(options.dtype));
  require(floats || op != Op::mean, "dtype", "'mean' gives float32 or float64");
  require(!options.previous || op != Op::mean, "previous", "'mean' has no previous values");

  Plan plan;
  plan.value_components = std::max(options.components, 1);
  plan.takes_operand = traits_of(op).operand != nullptr;
  plan.negates = op == Op::sub;
  plan.dtype = options.dtype;
  plan.copies_result = op == Op::mean && options.dtype != Type::float64;
  plan.set_slots({options.size}, options.components, settings.share);
  plan.map = IndexMap{plan.range, options.out_of_range};

  const bool sums = traits_of(op).sums;
  const auto add_stage = [&](Type type, bool previous) -> Layout& {
    Recipe& recipe = plan.add_stage(settings.strategy, sums ? Op::add : op, type);
    recipe.previous = previous;
    recipe.checks_overflow = exact && !floats && traits_of(op).can_overflow;
    return recipe.layout.append(Term::value, plan.value_components);
  };
  if (op == Op::mean) {
    add_stage(Type::float64, false).append(Term::one);
    return plan;
  }
  // Exact sums have no running value, so a serial sum beside them gives `previous`.
  if (exact && sums && options.previous) add_stage(options.dtype, false);
  add_stage(options.dtype, options.previous);
  if (exact && op == Op::mul && !floats) add_stage(Type::float64, false);
  return plan;
}

void complete(const ScatterOptions& options, const Finishing& finishing, Result& result) {
  const Array values = finishing.field(0, 0, options.components);
  if (options.op == Op::mean) divide_by_weights(finishing.context, values, finishing.field(0, 1));
  if (options.op == Op::mul && finishing.cells.size() > 1) {
    with_type(options.dtype, [&]<class T>(T) {
      check_products(finishing.context, data_of<T>(values), data_of<double>(finishing.field(1, 0)), values.size());
    });
  }
  result.values = narrowed(finishing.context, values, options.dtype);
}

}  // namespace scatter
