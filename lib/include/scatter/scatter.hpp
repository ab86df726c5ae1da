// Exact deposits, histograms and scatters on Kokkos::Views. docs/library.md is the manual.
#pragma once

#include <Kokkos_Core.hpp>
#include <scatter/accumulator.hpp>

namespace scatter {

struct Instance {
  Kokkos::DefaultExecutionSpace space;
};

template <class View, class Memory>
Column::Column(const View& view) : Column(view.data(), type_of<typename View::non_const_value_type>(), 0) {
  constexpr int rank = View::traits::dimension::rank;
  static_assert(rank == 1 || rank == 2, "a column has rank 1 or 2");
  static_assert(Kokkos::SpaceAccessibility<Kokkos::DefaultExecutionSpace, Memory>::accessible,
                "the default execution space must be able to read a column");
  rows = static_cast<std::int64_t>(view.extent(0));
  row_stride = static_cast<std::int64_t>(view.stride(0)) * size_of(type);
  if constexpr (rank == 2) {
    components = view.extent_int(1);
    component_stride = static_cast<std::int64_t>(view.stride(1)) * size_of(type);
  }
}

/// An array as a View, such as `view<double***>(result.values)`. It is valid while the array lives.
template <class Data>
auto view(const Array& array) {
  using View =
      Kokkos::View<Data, Kokkos::LayoutRight, Kokkos::DefaultExecutionSpace::memory_space, Kokkos::MemoryUnmanaged>;
  using Value = typename View::non_const_value_type;
  if (type_of<Value>() != array.type || View::traits::dimension::rank != array.shape.size()) {
    throw UsageError("the View's value type or rank is not the array's");
  }
  Kokkos::LayoutRight layout;
  for (std::size_t axis = 0; axis < array.shape.size(); ++axis) {
    layout.dimension[axis] = static_cast<std::size_t>(array.shape[axis]);
  }
  return View(reinterpret_cast<Value*>(array.data.get()), layout);
}

template <class Data>
void view(Array&& temporary) = delete;

/// An Accumulator whose kernels run on `space`.
template <class Options>
class On : public Accumulator {
 public:
  On(const Kokkos::DefaultExecutionSpace& space, const Options& options, const Settings& settings = {})
      : On(Instance{space}, options, settings) {}

 private:
  On(const Instance& instance, const Options& options, const Settings& settings)
      : Accumulator(options, settings, &instance) {}
};

using Deposit = On<DepositOptions>;
using Histogram = On<HistogramOptions>;
using Scatter = On<ScatterOptions>;

}  // namespace scatter
