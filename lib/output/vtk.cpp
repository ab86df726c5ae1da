// A deposit as VTKHDF image data, for ParaView.
#include <algorithm>
#include <scatter/accumulator.hpp>

#include "hdf5/attribute.hpp"
#include "hdf5/file.hpp"
#include "output/atomic_file.hpp"
#include "output/contents.hpp"
#include "output/overwrite.hpp"
#include "output/views.hpp"

namespace scatter::output {
namespace {

using hdf5::write_attribute;

/// VTK's first index is the fastest, and ours is the slowest. So the image's axes are the grid's in
/// reverse, and its direction matrix turns each back to where it belongs.
void describe_image(hid_t image, const DepositOptions& grid, const std::vector<i64>& shape) {
  std::vector<i64> extent(6, 0);
  std::vector<double> origin(3, 0), spacing(3, 1), direction(9, 0);
  const std::size_t dimensions = grid.axes.size();
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t index = axis < dimensions ? dimensions - 1 - axis : axis;
    direction[3 * axis + index] = 1;
    if (axis >= dimensions) continue;
    extent[2 * index + 1] = shape[axis] - 1;
    spacing[index] = spacing_of(grid.axes[axis]);
    origin[axis] = grid.axes[axis].lower + offset_of(grid.centering) * spacing[index];
  }
  write_attribute(image, "Version", std::vector<i64>{1, 0});
  write_attribute(image, "Type", "ImageData", hdf5::Length::fixed);
  write_attribute(image, "WholeExtent", extent);
  write_attribute(image, "Origin", origin);
  write_attribute(image, "Spacing", spacing);
  write_attribute(image, "Direction", direction);
}

}  // namespace

void write_vtk_side_file(const Job& job, const std::string& name, const DepositOptions& grid) {
  const std::filesystem::path& output = job.output;
  const std::filesystem::path path = output.parent_path() / (output.stem().string() + "." + name + ".vtkhdf");
  std::error_code error;
  const bool taken = std::filesystem::symlink_status(path, error).type() != std::filesystem::file_type::not_found;
  if (taken && !reason_to_keep(path).empty()) return;

  // VTK's reader cannot take an array with an axis of one point, or one of steps.
  std::vector<i64> shape = shape_of(grid);
  shape.resize(grid.axes.size());
  if (std::ranges::count(shape, 1) > 0 || !job.series.empty()) {
    std::filesystem::remove(path, error);
    return;
  }

  AtomicHdf5File file(path);
  write_attribute(file.id(), kFormatAttribute, kFormatVersion);
  describe_image(hdf5::create_group(file.id(), "VTKHDF"), grid, shape);
  hdf5::check(H5Lcreate_external(output.filename().c_str(), ("/results/" + name + "/values").c_str(),
                                 hdf5::create_group(file.id(), "VTKHDF/PointData"), name.c_str(), H5P_DEFAULT,
                                 H5P_DEFAULT));
  record_contents(file.id());
  file.commit();
}

}  // namespace scatter::output
