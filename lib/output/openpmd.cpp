// A deposit as an openPMD 1.1 mesh. The job knows no units, so every factor to SI is 1.
#include <fmt/core.h>

#include "hdf5/attribute.hpp"
#include "hdf5/dataset.hpp"
#include "hdf5/file.hpp"
#include "output/views.hpp"

namespace scatter::output {
namespace {

using hdf5::Handle;
using hdf5::write_attribute;
constexpr auto kFixed = hdf5::Length::fixed;

Handle open_meshes(hid_t file) {
  if (hdf5::exists(file, "data")) return hdf5::open(file, "data/0/meshes");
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
  const Handle iteration = hdf5::create_group(file, "data/0");
  write_attribute(iteration, "time", 0.0);
  write_attribute(iteration, "dt", 1.0);
  write_attribute(iteration, "timeUnitSI", 1.0);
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

void describe_record(hid_t record, const DepositOptions& grid) {
  std::vector<double> spacing, corner;
  std::vector<std::string> labels;
  for (const GridAxis& axis : grid.axes) {
    labels.emplace_back(kAxisNames.at(spacing.size()));
    spacing.push_back(spacing_of(axis));
    corner.push_back(axis.lower);
  }
  write_attribute(record, "geometry", "cartesian", kFixed);
  write_attribute(record, "dataOrder", "C", kFixed);
  write_attribute(record, "axisLabels", labels, kFixed);
  write_attribute(record, "gridSpacing", spacing);
  write_attribute(record, "gridGlobalOffset", corner);
  write_attribute(record, "gridUnitSI", 1.0);
  write_attribute(record, "unitDimension", std::vector<double>(7));
  write_attribute(record, "timeOffset", 0.0);
}

void describe_component(hid_t component, const DepositOptions& grid) {
  write_attribute(component, "unitSI", 1.0);
  write_attribute(component, "position", std::vector(grid.axes.size(), offset_of(grid.centering)));
}

}  // namespace

void add_openpmd(const Stored& deposit) {
  const auto& grid = std::get<DepositOptions>(deposit.workload);
  const Handle meshes = open_meshes(deposit.file);
  const std::string name = record_name(meshes, deposit.spec.name);
  const Handle values = hdf5::open(deposit.group, "values");
  if (grid.components == 0) {
    const Handle scalar = create_alias(meshes, name, values);
    describe_record(scalar, grid);
    describe_component(scalar, grid);
    return;
  }

  const Handle record = hdf5::create_group(meshes, name);
  describe_record(record, grid);
  const Block to{hdf5::Shape(grid.axes.size(), 0), {deposit.shape.begin(), deposit.shape.end() - 1}};
  for (int component = 0; component < grid.components; ++component) {
    Block from = to;
    from.start.push_back(component);
    from.count.push_back(1);
    const std::string label =
        grid.components <= 3 ? kAxisNames.at(static_cast<std::size_t>(component)) : fmt::format("c{}", component);
    describe_component(create_virtual(record, label, to.count, {{values, from, to}}), grid);
  }
}

}  // namespace scatter::output
