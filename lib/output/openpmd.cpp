// A deposit as an openPMD 1.1 mesh. No unit is converted, so every factor to SI is 1.
#include <fmt/core.h>

#include <cmath>

#include "hdf5/attribute.hpp"
#include "hdf5/dataset.hpp"
#include "hdf5/file.hpp"
#include "output/views.hpp"

namespace scatter::output {
namespace {

using hdf5::Handle;
using hdf5::write_attribute;
constexpr auto kFixed = hdf5::Length::fixed;

void describe_series(hid_t file) {
  for (const auto& [name, text] : {std::pair{"openPMD", "1.1.0"},
                                   {"basePath", "/data/%T/"},
                                   {"meshesPath", "meshes/"},
                                   {"iterationEncoding", "groupBased"},
                                   {"iterationFormat", "/data/%T/"},
                                   {"software", "scatter-app"},
                                   {"softwareVersion", SCATTER_VERSION}}) {
    write_attribute(file, name, text, kFixed);
  }
  write_attribute(file, "openPMDextension", u32{0});
}

Handle open_meshes(hid_t file, const Moment& moment) {
  if (!hdf5::exists(file, "data")) describe_series(file);
  const std::string path = fmt::format("data/{}", moment.iteration);
  if (hdf5::exists(file, path)) return hdf5::open(file, path + "/meshes");
  const Handle iteration = hdf5::create_group(file, path);
  write_attribute(iteration, "time", std::isnan(moment.time) ? static_cast<double>(moment.iteration) : moment.time);
  write_attribute(iteration, "dt", moment.time_step);
  write_attribute(iteration, "timeUnitSI", moment.seconds_per_unit);
  return hdf5::create_group(iteration, "meshes");
}

/// openPMD allows only letters, digits and underscores.
std::string record_name(hid_t meshes, std::string stem) {
  for (char& letter : stem) {
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0) letter = '_';
  }
  std::string name = stem;
  for (int copy = 2; hdf5::exists(meshes, name); ++copy) name = fmt::format("{}_{}", stem, copy);
  return name;
}

void describe_record(hid_t record, const DepositOptions& grid, const ResultSpec& spec) {
  const GridOrigin& origin = std::get<DepositSpec>(spec.kind).origin;
  std::vector<double> spacing, corner;
  for (const GridAxis& axis : grid.axes) {
    spacing.push_back(spacing_of(axis));
    corner.push_back(axis.lower);
  }
  write_attribute(record, "geometry", "cartesian", kFixed);
  write_attribute(record, "dataOrder", "C", kFixed);
  write_attribute(record, "axisLabels", axis_names(origin.axes, grid.axes.size()), kFixed);
  write_attribute(record, "gridSpacing", spacing);
  write_attribute(record, "gridGlobalOffset", corner);
  write_attribute(record, "gridUnitSI", 1.0);
  write_attribute(record, "unitDimension", std::vector<double>(7));
  write_attribute(record, "timeOffset", 0.0);
  write_caption(record, caption_of(spec), kFixed);
}

void describe_component(hid_t component, const DepositOptions& grid) {
  write_attribute(component, "unitSI", 1.0);
  write_attribute(component, "position", std::vector(grid.axes.size(), offset_of(grid.centering)));
}

void add_mesh(const Stored& deposit, const Moment& moment, i64 step) {
  const auto& grid = std::get<DepositOptions>(deposit.workload);
  const GridOrigin& origin = std::get<DepositSpec>(deposit.spec.kind).origin;
  const Handle meshes = open_meshes(deposit.file, moment);
  const std::string name = record_name(meshes, deposit.spec.name);
  const Handle values = hdf5::open(deposit.group, "values");
  const Block to{hdf5::Shape(grid.axes.size(), 0),
                 {deposit.shape.begin(), deposit.shape.begin() + std::ssize(grid.axes)}};
  const Block in_step{deposit.with_steps(step, to.start), deposit.with_steps(1, to.count)};
  if (grid.components == 0) {
    const Handle scalar = create_virtual(meshes, name, to.count, {{values, in_step, to}});
    describe_record(scalar, grid, deposit.spec);
    describe_component(scalar, grid);
    return;
  }

  const Handle record = hdf5::create_group(meshes, name);
  describe_record(record, grid, deposit.spec);
  for (int component = 0; component < grid.components; ++component) {
    Block from = in_step;
    from.start.push_back(component);
    from.count.push_back(1);
    const std::string label =
        grid.components <= 3
            ? axis_names(origin.components,
                         static_cast<std::size_t>(grid.components))[static_cast<std::size_t>(component)]
            : fmt::format("c{}", component);
    describe_component(create_virtual(record, label, to.count, {{values, from, to}}), grid);
  }
}

}  // namespace

void add_openpmd(const Stored& deposit) {
  if (deposit.series.empty()) add_mesh(deposit, std::get<DepositSpec>(deposit.spec.kind).origin.moment, 0);
  for (std::size_t step = 0; step < deposit.series.size(); ++step)
    add_mesh(deposit, deposit.series[step], static_cast<i64>(step));
}

}  // namespace scatter::output
