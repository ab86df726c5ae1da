// `scatterview`: Kokkos's ScatterView with its defaults for the back end.
#include <Kokkos_ScatterView.hpp>
#include <optional>

#include "core/names.hpp"
#include "mapping/updates.hpp"
#include "strategies/in_place.hpp"

namespace scatter {
namespace {

namespace kx = Kokkos::Experimental;

i64 copy_bytes(const Recipe& recipe) { return kOnGpu ? 0 : recipe.output_bytes() * host_threads(); }

template <class T, class Reduction>
using Copies = kx::ScatterView<T*, Kokkos::LayoutRight, Exec, Reduction>;

template <class T, class Definition, class Reduction, class OneMap>
struct ScatterViewKernel {
  OneMap map;
  Layout layout;
  Batch batch;
  Copies<T, Reduction> copies;

  KOKKOS_FUNCTION void operator()(Strip strip) const {
    auto access = copies.access();
    for_each_term<T>(Definition{}, map, layout, WholeOutput{}, batch, strip,
                     [&](auto, i64 cell, T value, T, i64) { access(cell).update(value); });
  }
};

template <class T, class Definition, class Reduction>
class ScatterViewEngine final : public InPlaceEngine {
 public:
  using InPlaceEngine::InPlaceEngine;

  void add(const Batch& rows, std::byte* /*previous*/) override {
    require_all_threads();
    if (!copies_) {
      const AllThreadsRun all_threads;
      charge_ = charge_while_held(context_.ledger, "ScatterView's copies", copy_bytes(recipe_));
      const auto target = output();
      context_.space.fence();
      copies_.emplace(target);
      Kokkos::fence();
    }
    with_map<T>(recipe_.map, [&]<class OneMap>(const OneMap& map) {
      for_each_strip(context_, "scatter::scatterview", rows.rows,
                     ScatterViewKernel<T, Definition, Reduction, OneMap>{map, recipe_.layout, rows, *copies_});
    });
  }

  void reset() override {
    InPlaceEngine::reset();
    copies_.reset();
    charge_.reset();
  }

  [[nodiscard]] std::string variant() const override {
    return kOnGpu ? "not duplicated: plain atomics" : "a copy for each thread";
  }

 private:
  auto output() { return Kokkos::View<T*, Kokkos::LayoutRight, Exec>(cells<T>(), recipe_.layout.cells()); }

  // The copies live across batches and are dropped whole. `reset()` on a view that is not duplicated
  // would erase the output.
  void gather() override {
    if (!copies_) return;
    require_all_threads();
    const AllThreadsRun all_threads;
    context_.space.fence();
    auto target = output();
    kx::contribute(target, *copies_);
    Kokkos::fence();
    copies_.reset();
    charge_.reset();
  }

  std::optional<Copies<T, Reduction>> copies_;
  std::shared_ptr<void> charge_;
};

std::unique_ptr<Engine> make(const Context& context, const Recipe& recipe) {
  return with_type(recipe.type, [&]<class T>(T) -> std::unique_ptr<Engine> {
    using W = Wrapping<T>;
    if constexpr (std::is_integral_v<T>) {
      if (recipe.op == Op::min) return std::make_unique<ScatterViewEngine<T, op::Min, kx::ScatterMin>>(context, recipe);
      if (recipe.op == Op::max) return std::make_unique<ScatterViewEngine<T, op::Max, kx::ScatterMax>>(context, recipe);
    }
    if constexpr (kScatterViewMultiplies) {
      if (recipe.op == Op::mul)
        return std::make_unique<ScatterViewEngine<W, op::Mul, kx::ScatterProd>>(context, recipe);
    }
    return std::make_unique<ScatterViewEngine<W, op::Add, kx::ScatterSum>>(context, recipe);
  });
}

std::string obstacle(const Recipe& recipe) {
  const bool extreme = recipe.op == Op::min || recipe.op == Op::max;
  if (extreme && is_float(recipe.type))
    return "ScatterView's float min and max ignore NaN and start from the largest finite number";
  if (!extreme && recipe.op != Op::add && !(recipe.op == Op::mul && kScatterViewMultiplies))
    return "ScatterView has no '" + name_of(recipe.op) + "'";
  return obstacle_to_partial_results(recipe);
}

i64 extra_bytes(const Schedule&, const Recipe& recipe, const Demand&) { return copy_bytes(recipe); }

}  // namespace

const StrategyEntry kScatterView{make, obstacle, extra_bytes};

}  // namespace scatter
