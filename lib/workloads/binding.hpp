// From the columns that a caller hands in to a Source that kernels can trust.
#pragma once

#include "workloads/plan.hpp"

namespace scatter {

/// Fills in a source's columns and cuts, checking only that they have equal lengths.
void bind_columns(const Rows& rows, const Settings& settings, Source& source);

/// Throws unless the bound columns are those that the plan takes.
void check_columns(const Plan& plan, const Rows& rows, Source& source);

/// Has kernels reject integers that `type` cannot hold, and refuses floats for an integer `type`.
void require_fit(Type type, bool any_integer_fits, Source& source);

/// The error for what Tally::reject noted.
[[noreturn]] void throw_fault(const Context& context, const Source& source, Type type, i64 fault);

}  // namespace scatter
