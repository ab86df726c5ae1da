// The operations that expressions are built from.
#pragma once

#include "expression/node.hpp"

namespace scatter::expression {

/// The nearest float64.
Expression to_real(const Expression& x);

// These work in float64, and round once.
Expression real_sum(const Expression& a, const Expression& b);
Expression real_product(const Expression& a, const Expression& b);
Expression real_quotient(const Expression& a, const Expression& b);

/// Whether `x` is exactly `number`. Here NaN is NaN.
Expression matches(const Expression& x, Number number);

/// Whether either truth value holds.
Expression either(const Expression& a, const Expression& b);

/// `yes` where the truth value holds, else `no`. Both have one kind.
Expression choose(const Expression& condition, const Expression& yes, const Expression& no);

}  // namespace scatter::expression
