#include "report/projection.hpp"

#include <cmath>

#include "hdf5/dataset.hpp"
#include "output/blocks.hpp"

namespace scatter::report {
namespace {

using hdf5::Shape;

constexpr i64 kBlockCells = i64{1} << 17;

Tally tally_of(const double* values, i64 count, i64 stride) {
  Tally tally;
  for (i64 cell = 0; cell < count; ++cell) {
    const double value = values[cell * stride];
    if (std::isfinite(value)) tally.add({value, 1, value, value});
  }
  return tally;
}

/// A run of cells along the last axis that is not the component.
struct Line {
  const double* values;
  i64 length;
  i64 components;
  /// The indices of its first cell.
  const i64* corner;
  std::size_t axis;
};

/// `whole` is the tally of the line, for a picture that looks along it.
void add_line(Projection& picture, const Line& line, const Tally& whole) {
  if (picture.frame && *picture.frame != line.corner[0]) return;
  i64 pixel = 0;
  for (const KeptAxis& kept : picture.kept) pixel = pixel * kept.pixels() + line.corner[kept.axis] / kept.step;
  Tally* target = picture.pixels.data() + pixel;
  const KeptAxis& last = picture.kept.back();
  if (last.axis != line.axis) return target->add(whole);

  i64 run = last.step - line.corner[line.axis] % last.step;
  for (i64 cell = 0; cell < line.length; cell += run, run = last.step) {
    const double* first = line.values + cell * line.components + picture.component;
    (target++)->add(tally_of(first, std::min(run, line.length - cell), line.components));
  }
}

}  // namespace

Tally project(hid_t dataset, std::size_t axes, std::vector<Projection>& projections) {
  const Shape shape = hdf5::shape_of(dataset);
  const i64 components = cells_of({shape.begin() + static_cast<i64>(axes), shape.end()});
  for (Projection& picture : projections) {
    i64 pixels = 1;
    for (const KeptAxis& kept : picture.kept) pixels *= kept.pixels();
    picture.pixels.assign(static_cast<std::size_t>(pixels), {});
  }

  Tally total;
  std::vector<double> block(static_cast<std::size_t>(std::min(kBlockCells, cells_of(shape))));
  std::vector<Tally> wholes(static_cast<std::size_t>(components));
  for_each_block(shape, kBlockCells, [&](const Shape& start, const Shape& count) {
    hdf5::read_block(dataset, H5T_NATIVE_DOUBLE, start, count, block.data());
    Shape corner = start;
    Line line{block.data(), count[axes - 1], components, corner.data(), axes - 1};
    for (const double* end = block.data() + cells_of(count); line.values < end;
         line.values += line.length * components) {
      for (std::size_t component = 0; component < wholes.size(); ++component) {
        wholes[component] = tally_of(line.values + component, line.length, components);
        total.add(wholes[component]);
      }
      for (Projection& picture : projections)
        add_line(picture, line, wholes[static_cast<std::size_t>(picture.component)]);
      for (std::size_t axis = axes - 1; axis-- > 0;) {
        if (++corner[axis] < start[axis] + count[axis]) break;
        corner[axis] = start[axis];
      }
    }
  });
  return total;
}

}  // namespace scatter::report
