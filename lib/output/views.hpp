// A result as other tools expect it. No view copies the values.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "hdf5/attribute.hpp"
#include "job/job.hpp"

namespace scatter::output {

/// A finished result in the output file.
struct Stored {
  const ResultSpec& spec;
  const Workload& workload;
  hid_t file;
  hid_t group;
  hid_t values;
  /// Without the axis of steps, which comes first in each array if there is a series.
  std::vector<i64> shape;
  const std::vector<Moment>& series;

  /// Indices or extents of one step, with `along_steps` before them if there is a series.
  [[nodiscard]] std::vector<i64> with_steps(i64 along_steps, std::vector<i64> others) const {
    if (!series.empty()) others.insert(others.begin(), along_steps);
    return others;
  }
};

inline constexpr std::array kAxisNames{"x", "y", "z"};

/// Sets `long_name` and `units`, if the caption has them.
void write_caption(hid_t object, const Caption& caption, hdf5::Length length = hdf5::Length::variable);

/// Such as "pT [GeV]".
inline std::string title_of(const Caption& caption) {
  return caption.unit.empty() ? caption.label : caption.label + " [" + caption.unit + "]";
}

inline double spacing_of(const GridAxis& axis) { return (axis.upper - axis.lower) / static_cast<double>(axis.cells); }

/// Where a grid's points lie in their cells, in cells.
inline double offset_of(Centering centering) { return centering == Centering::cell ? 0.5 : 0.0; }

/// The dataset, in a result's group, that says what the bins of an axis are.
inline std::string bins_name(const Axis& axis, std::size_t number) {
  return (axis.categories ? "categories_" : "edges_") + std::to_string(number);
}

/// Whether a list of `q` has added a last axis.
inline bool has_quantile_axis(const Workload& workload) {
  const auto* histogram = std::get_if<HistogramOptions>(&workload);
  return histogram != nullptr && histogram->statistic == Statistic::quantile &&
         !std::holds_alternative<double>(histogram->q);
}

/// The dataset, in a result's group, of one face of the flow bins of `array`.
inline std::string face_path(const std::string& array, std::size_t face) {
  return "flow/" + array + (face % 2 == 0 ? "_below_" : "_above_") + std::to_string(face / 2);
}

std::vector<i64> face_shape(std::vector<i64> bins, std::size_t face);

/// Dimension scales for xarray, and NXdata attributes for silx and H5Web.
void add_dimensions(const Stored& result);

void add_uhi(const Stored& histogram);
void add_openpmd(const Stored& deposit);

/// Writes a VTKHDF file that links to the deposit in the output, unless its name is taken by a foreign file.
void write_vtk_side_file(const Job& job, const std::string& name, const DepositOptions& grid);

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
