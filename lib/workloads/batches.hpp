// From the columns that a caller hands in to a Batch that kernels can trust.
#pragma once

#include "workloads/plan.hpp"

namespace scatter {

/// Fills in a batch's columns and cuts, checking only that they have equal lengths.
void bind_columns(const Rows& rows, const Settings& settings, Batch& batch);

/// Throws unless the bound columns are those that the plan takes.
void check_columns(const Plan& plan, const Rows& rows, const Batch& batch);

void require_integer_ids(const Column& ids);

/// Has kernels reject the picks that an int64 result cannot hold.
void require_integer_picks(Batch& batch);

/// Has kernels reject integers that `type` cannot hold, and refuses floats for an integer `type`.
void require_fit(Type type, bool any_integer_fits, Batch& batch);

/// The error for what Tally::reject noted.
[[noreturn]] void throw_fault(const Context& context, const Plan& plan, const Batch& batch, i64 fault);

}  // namespace scatter
