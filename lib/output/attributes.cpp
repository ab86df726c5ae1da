#include "output/attributes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/machine.hpp"
#include "core/names.hpp"
#include "core/runtime.hpp"
#include "hdf5/attribute.hpp"
#include "output/overwrite.hpp"

namespace scatter::output {
namespace {

using hdf5::write_attribute;

void describe_kind(hid_t group, const ScatterOptions& options, const Counts&) {
  write_attribute(group, "op", name_of(options.op));
}

void describe_kind(hid_t group, const HistogramOptions& options, const Counts& counts) {
  if (options.statistic) write_attribute(group, "statistic", name_of(*options.statistic));
  write_attribute(group, "normalize", name_of(options.normalize));
  if (options.statistic == Statistic::quantile) write_attribute(group, "q", fractions_of(options));
  write_attribute(group, "below", counts.below);
  write_attribute(group, "above", counts.above);
  write_attribute(group, "nan", counts.nan);
  if (options.normalize == Normalize::density) write_attribute(group, "weight_kept", counts.weight_kept);
}

void describe_kind(hid_t group, const DepositOptions& options, const Counts& counts) {
  std::vector<i64> cells;
  std::vector<double> lower, upper;
  std::vector<std::string> boundary;
  for (const GridAxis& axis : options.axes) {
    cells.push_back(axis.cells);
    lower.push_back(axis.lower);
    upper.push_back(axis.upper);
    boundary.push_back(name_of(axis.boundary));
  }
  write_attribute(group, "cells", cells);
  write_attribute(group, "lower", lower);
  write_attribute(group, "upper", upper);
  write_attribute(group, "boundary", boundary);
  write_attribute(group, "shape", name_of(options.shape));
  write_attribute(group, "centering", name_of(options.centering));
  if (options.statistic) write_attribute(group, "statistic", name_of(*options.statistic));
  write_attribute(group, "normalize", name_of(options.normalize));
  write_attribute(group, "weight_lost", counts.weight_lost);
  if (std::ranges::count(options.axes, Boundary::open, &GridAxis::boundary) > 0)
    write_attribute(group, "weight_kept", counts.weight_kept);
}

}  // namespace

void describe_run(hid_t file, const Job& job, const Provenance& provenance) {
  write_attribute(file, kFormatAttribute, kFormatVersion);
  write_attribute(file, "job", to_yaml(job));
  write_attribute(file, "inputs", std::vector<std::string>(provenance.inputs.begin(), provenance.inputs.end()));
  write_attribute(file, "scatter_version", SCATTER_VERSION);
  write_attribute(file, "kokkos_version", kokkos_version());
  write_attribute(file, "hdf5_version", fmt::format("{}.{}.{}", H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE));
  write_attribute(file, "compiler", SCATTER_COMPILER);
  write_attribute(file, "back_end", back_end_name());
  write_attribute(file, "cpu", cpu_name());
  write_attribute(file, "cores", core_count());
  if (runs_on_gpu()) write_attribute(file, "gpu", gpu_name());
  write_attribute(file, "threads", provenance.threads);
  write_attribute(file, "ranks", provenance.ranks);
  write_attribute(file, "NX_class", "NXroot");
  write_attribute(file, "default", "results");
}

void describe_result(const Stored& result, const Counts& counts) {
  write_attribute(result.group, "kind", kind_name(result.spec));
  write_attribute(result.group, "strategy", name_of(result.spec.settings.strategy));
  write_attribute(result.group, "rows", counts.rows);
  write_attribute(result.group, "rows_dropped", counts.dropped());
  write_attribute(result.group, "rows_missing", counts.missing);
  write_attribute(result.group, "rows_cut", counts.cut);
  write_attribute(result.group, "rows_skipped", counts.skipped);
  write_attribute(result.group, "rows_outside", counts.outside);
  std::visit([&](const auto& options) { describe_kind(result.group, options, counts); }, result.workload);
}

}  // namespace scatter::output
