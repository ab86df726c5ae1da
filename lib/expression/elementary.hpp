// exp, log, sin and the like.
#pragma once

#include "expression/node.hpp"
#include "expression/sleef_loops.hpp"

namespace scatter::expression {

/// Within 1 ulp, and with the same bits on every machine. It takes one or two reals.
Expression elementary(Elementary function, std::vector<Expression> arguments);

}  // namespace scatter::expression
