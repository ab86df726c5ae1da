// A result as other tools expect it. No view copies the values.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "hdf5/handle.hpp"
#include "job/job.hpp"

namespace scatter::output {

/// A finished result in the output file.
struct Stored {
  const ResultSpec& spec;
  const Workload& workload;
  hid_t file;
  hid_t group;
  hid_t values;
  std::vector<i64> shape;
};

inline constexpr std::array kAxisNames{"x", "y", "z"};

/// The axes of space that the input gives for `count` positions or components, or else x, y and z.
std::vector<std::string> axis_names(const std::vector<std::string>& from_input, std::size_t count);

/// What a key column is called: its path, or the axis's name where a species brings the positions.
std::string axis_label(const ResultSpec& spec, std::size_t axis);

inline double spacing_of(const GridAxis& axis) { return (axis.upper - axis.lower) / static_cast<double>(axis.cells); }

/// Where a grid's points lie in their cells, in cells.
inline double offset_of(Centering centering) { return centering == Centering::cell ? 0.5 : 0.0; }

/// The dataset, in a result's group, of one face of the flow bins of `array`.
inline std::string face_path(const std::string& array, std::size_t face) {
  return "flow/" + array + (face % 2 == 0 ? "_below_" : "_above_") + std::to_string(face / 2);
}

std::vector<i64> face_shape(std::vector<i64> bins, std::size_t face);

/// Dimension scales for xarray, and NXdata attributes for silx and H5Web.
void add_dimensions(const Stored& result);

void add_uhi(const Stored& histogram);
void add_openpmd(const Stored& deposit);

/// Writes a VTKHDF file that links to the deposit in `output`, unless its name is taken by a foreign file.
void write_vtk_side_file(const std::filesystem::path& output, const std::string& name, const DepositOptions& grid);

/// A block of a dataset, by its corner and extents.
struct Block {
  std::vector<i64> start, count;
};

/// A block of a dataset in the same file, and where it shows in a virtual dataset.
struct Mapping {
  hdf5::Handle source;
  Block from, to;
};

hdf5::Handle create_virtual(hid_t parent, const std::string& name, const std::vector<i64>& shape,
                            const std::vector<Mapping>& mappings);

/// A virtual dataset that shows all of `source`. A hard link would carry the source's dimension scales
/// into another group, and the netCDF library then refuses the whole file.
hdf5::Handle create_alias(hid_t parent, const std::string& name, const hdf5::Handle& source);

}  // namespace scatter::output
