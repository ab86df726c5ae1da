#include "input/formula.hpp"

#include <array>

namespace scatter::input {
namespace {

constexpr i64 kBatch = 1024;

struct Scaled {
  Column column;
  double unit;
};

/// Writes the sum of the terms for rows [first, first + count) of one component.
void add_up(const std::vector<Scaled>& terms, int component, i64 first, i64 count, double* sums) {
  // The one start that keeps the sign of a zero.
  std::fill_n(sums, count, -0.0);
  for (const Scaled& term : terms) {
    const Column column = term.column.component(std::min(component, term.column.components - 1)).slice(first, count);
    const double unit = term.unit;
    with_type(column.type, [&]<class T>(T) {
      const auto* values = reinterpret_cast<const T*>(column.data);
      const i64 stride = column.row_stride / static_cast<i64>(sizeof(T));
      if (column.is_array()) {
        for (i64 row = 0; row < count; ++row) sums[row] += static_cast<double>(values[row * stride]) * unit;
      } else if constexpr (sizeof(T) == 8) {
        const double value = static_cast<double>(std::bit_cast<T>(column.constant)) * unit;
        for (i64 row = 0; row < count; ++row) sums[row] += value;
      }
    });
  }
}

void compute(const std::vector<Scaled>& terms, const std::vector<Scaled>& factor, int component, i64 rows, double* to) {
  in_pieces(rows, kRowsPerTask, [&](i64 start, i64 length) {
    const StandardArithmetic arithmetic;
    std::array<double, kBatch> factors;
    for (i64 first = start; first < start + length; first += kBatch) {
      const i64 count = std::min(kBatch, start + length - first);
      add_up(terms, component, first, count, to + first);
      if (factor.empty()) continue;
      add_up(factor, 0, first, count, factors.data());
      for (i64 row = 0; row < count; ++row) to[first + row] *= factors[static_cast<std::size_t>(row)];
    }
  });
}

}  // namespace

Formula::Formula(Number constant, std::string label) : name(std::move(label)), parts{Part{{Term{{}, constant}}}} {}
Formula::Formula(const Selection& selection) : name(selection.path), parts{Part{{Term{selection}}}} {}

StoredType Formula::stored() const {
  if (!plain()) return stored_type(Type::float64);
  const Term& term = parts[0].terms[0];
  return term.selection ? term.selection->stored : stored_type(term.constant.type);
}

std::vector<const Selection*> Formula::selections() const {
  std::vector<const Selection*> found;
  for (const Part& part : parts) {
    for (const auto* terms : {&part.terms, &part.factor}) {
      for (const Term& term : *terms) {
        if (term.selection) found.push_back(&*term.selection);
      }
    }
  }
  return found;
}

i64 Formula::bytes_per_row() const { return !present() || plain() ? 0 : 8 * std::max(components(), 1); }

Column Formula::evaluate(const std::function<Column(const Selection&)>& column_of, i64 count, Buffers& buffers) const {
  const auto resolve = [&](const std::vector<Term>& terms) {
    std::vector<Scaled> scaled;
    scaled.reserve(terms.size());
    for (const Term& term : terms)
      scaled.push_back({term.selection ? column_of(*term.selection) : term.constant, term.unit});
    return scaled;
  };
  if (!present()) return {};
  if (plain()) return resolve(parts[0].terms)[0].column;

  const int width = std::max(components(), 1);
  if (width == 1 && selections().empty()) {
    double constant = 0;
    compute(resolve(parts[0].terms), resolve(parts[0].factor), 0, 1, &constant);
    return constant;
  }
  auto* numbers = reinterpret_cast<double*>(buffers.next(count * bytes_per_row()));
  for (int component = 0; component < width; ++component) {
    const Part& part = parts[parts.size() == 1 ? 0 : static_cast<std::size_t>(component)];
    compute(resolve(part.terms), resolve(part.factor), component, count, numbers + component * count);
  }
  Column column(numbers, Type::float64, count);
  column.components = width;
  if (width > 1) column.component_stride = 8 * count;
  return column;
}

}  // namespace scatter::input
