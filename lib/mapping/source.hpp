// All that a kernel knows of a batch: its columns, where rows go, and what they carry.
#pragma once

#include <scatter/options.hpp>

#include "mapping/shapes.hpp"
#include "mapping/tally.hpp"

namespace scatter {

/// A closed interval of bits that are read as the column's int64, uint64 or float64.
struct Interval {
  u64 low = 0;
  u64 high = 0;
};

/// An index's remainder, never negative.
SCATTER_INLINE i64 wrapped(i64 index, i64 period) {
  const i64 rest = index % period;
  return rest < 0 ? rest + period : rest;
}

/// One axis of an output, of which points [first, first + owned) are held here.
struct Dimension {
  double lower = 0, upper = 1, scale = 1;
  i64 cells = 1, points = 1, first = 0, owned = 1;
  int width = 1;
  int key = -1;  ///< the position column; none on an axis that only pads the grid to three
  Boundary boundary = Boundary::periodic;
  bool node = false;

  /// The grid point that a stencil point lands on, or -1 if it is lost.
  [[nodiscard]] SCATTER_INLINE i64 landing(i64 index) const {
    if (index >= 0 && index < points) return index;
    if (boundary == Boundary::open) return -1;
    if (boundary == Boundary::periodic) return wrapped(index, cells);
    index = wrapped(index, 2 * cells);
    return index < points ? index : 2 * cells - index - (node ? 0 : 1);
  }

  /// The same, with both numbers counted from `first`, and -1 also for points held elsewhere.
  [[nodiscard]] SCATTER_INLINE i64 owned_landing(i64 index) const {
    if (index >= 0 && index < owned) return index;
    const i64 point = landing(index + first) - first;
    return point >= 0 && point < owned ? point : -1;
  }

  /// A stencil's first point, its anchor, lies in [-margin(), owned).
  [[nodiscard]] SCATTER_INLINE int margin() const {
    return boundary == Boundary::periodic && owned == points ? 0 : width - 1;
  }
};

struct Grid {
  Dimension axes[3];
  Shape shape = Shape::ngp;
  int width = 1;
  /// Fractions of a cell are cut to this many bits, and shares rounded to 2^-precision of the weight.
  int fraction_bits = 50, precision = 50;

  [[nodiscard]] SCATTER_INLINE int stencil_points() const { return axes[0].width * axes[1].width * axes[2].width; }
};

/// How a coordinate finds its bin.
struct BinAxis {
  const double* edges = nullptr;  ///< the lower edge of each bin, then NaNs as far as a search can reach
                                  /// Without it the edges are linear. Else: the least bin for each value of `key`.
  const i32* table = nullptr;
  double lower = 0, upper = 0, step = 0;
  double key_origin = 0, key_scale = 0, last_key = 0;
  i32 bins = 0;
  i32 first_stride = 0;  ///< of the search that follows the table
  bool key_from_bits = false;

  /// Rises with x. The bits of a double are roughly its logarithm.
  [[nodiscard]] SCATTER_INLINE double measure(double x) const {
    const auto top = static_cast<i32>(bit_cast<i64>(x + 0.0) >> 32);
    return key_from_bits ? static_cast<double>(top ^ ((top >> 31) & 0x7fffffff)) : x;
  }

  [[nodiscard]] SCATTER_INLINE i32 key(double x) const {
    return static_cast<i32>(lesser(last_key, greater(0.0, (measure(x) - key_origin) * key_scale)));
  }
};

enum class Mapping : std::uint8_t { index, row_number, bins, grid };

/// What a row adds, from its weight w and value v. Without weights, w is 1.
enum class Term : std::uint8_t {
  value,
  weight,
  weighted_value,  ///< w * v, rounded
  weight_squared,
  first_moment,  ///< w v and w v^2: unrounded for `exact`, else about the slot's pivot
  second_moment,
  pivot,  ///< v, unless w is 0
  one,
};

/// Marks a slot that has no pivot yet.
inline constexpr double kNoPivot = -0x1.fffffffffffffp1023;

/// One number for each slot: output cell `offset + slot * stride`.
struct Channel {
  Term term;
  int component;
  i64 offset;
  i64 stride;
};

/// An engine's output is a few arrays, its fields, one after another.
struct Layout {
  struct Field {
    Term term = Term::value;
    int components = 1;
  };
  Field fields[4];
  int field_count = 0;
  int channels = 0;
  i64 slots = 0;

  void append(Term term, int components = 1) {
    fields[field_count++] = {term, components};
    channels += components;
  }

  [[nodiscard]] SCATTER_INLINE i64 cells() const { return slots * channels; }

  [[nodiscard]] SCATTER_INLINE Channel channel(int index) const {
    int field = 0, before = 0;
    while (index >= before + fields[field].components) before += fields[field++].components;
    return {fields[field].term, index - before, before * slots + index - before, fields[field].components};
  }
};

struct Source {
  i64 rows = 0;
  Column keys[kMaxAxes];
  Column weights, values, operand;
  Column cuts[kMaxCuts];
  Column missing;
  int key_count = 0, cut_count = 0;

  Interval passing[kMaxCuts];
  bool skip_nan = false;
  /// Integer values and operands that the output's type cannot hold are faults.
  bool check_values = false, check_operand = false;
  Interval value_range, operand_range;

  Mapping mapping = Mapping::index;
  OutOfRange out_of_range = OutOfRange::error;
  /// The whole output has `all_slots`, of which `layout.slots` from `first_slot` on are held here.
  i64 all_slots = 0, first_slot = 0;
  i64 slot_of_first_row = 0;
  BinAxis bins[kMaxAxes];
  bool flow = false;
  Grid grid;

  Layout layout;
  bool negate = false;
  const double* pivots = nullptr;

  Tally tally;

  [[nodiscard]] SCATTER_INLINE bool spreads() const { return grid.width > 1; }

  /// Calls `visit` on each column that is an array.
  template <class Visit>
  void for_each_array(const Visit& visit) {
    const auto if_array = [&](Column& column) {
      if (column.is_array()) visit(column);
    };
    for (int k = 0; k < key_count; ++k) if_array(keys[k]);
    for (Column* column : {&weights, &values, &operand, &missing}) if_array(*column);
    for (int k = 0; k < cut_count; ++k) if_array(cuts[k]);
  }

  [[nodiscard]] Source slice(i64 first, i64 count) const {
    Source part = *this;
    part.rows = count;
    part.slot_of_first_row += first;
    part.for_each_array([&](Column& column) { column = column.slice(first, count); });
    part.tally.first_row += first;
    return part;
  }

  /// At most `count` rows, spread evenly through these.
  [[nodiscard]] Source sample(i64 count) const {
    Source few = *this;
    few.rows = lesser(rows, count);
    few.for_each_array([&](Column& column) { column.row_stride *= greater<i64>(rows / count, 1); });
    return few;
  }
};

}  // namespace scatter
