// `atomic` and `cas-loop`: every update goes straight to the output.
#include "strategies/atomic.hpp"

#include "arithmetic/atomics.hpp"
#include "mapping/updates.hpp"
#include "strategies/in_place.hpp"

namespace scatter {
namespace {

template <class T, class OneMap>
struct AtomicKernel {
  OneMap map;
  Layout layout;
  Batch batch;
  Op op;
  bool by_cas;
  T* cells;
  T* previous;

  KOKKOS_FUNCTION void operator()(Strip strip) const {
    T* const out = cells;
    T* const seen = previous;
    const bool loops = by_cas;
    for_each_term<T>(op, map, layout, WholeOutput{}, batch, strip,
                     [=](auto definition, i64 cell, T value, T operand, i64 number) {
                       // An add whose result is not used is a cheaper instruction on a GPU.
                       if (std::is_same_v<decltype(definition), op::Add> && !loops && seen == nullptr) {
                         return Kokkos::atomic_add(reinterpret_cast<Wrapping<T>*>(out + cell), Wrapping<T>(value));
                       }
                       const T before = loops ? update_by_cas(definition, out + cell, value, operand)
                                              : update_atomically(definition, out + cell, value, operand);
                       if (seen != nullptr) seen[number] = before;
                     });
  }
};

template <class T>
class AtomicEngine final : public InPlaceEngine {
 public:
  AtomicEngine(const Context& context, const Recipe& recipe, bool by_cas)
      : InPlaceEngine(context, recipe), by_cas_(by_cas) {}

  void add(const Batch& rows, std::byte* previous) override {
    add_atomically(context_, recipe_, rows, by_cas_, cells<std::byte>(), previous);
  }

  [[nodiscard]] std::string variant() const override {
    if (by_cas_) return "compare-and-swap loop";
    if (!has_kokkos_atomic<T>(recipe_.op)) return "compare-and-swap loop; Kokkos has no such atomic";
    return !kOnGpu && is_float(recipe_.type) && recipe_.op == Op::add ? "Kokkos atomics, emulated for floats"
                                                                      : "Kokkos atomics";
  }

 private:
  bool by_cas_;
};

template <bool ByCas>
std::unique_ptr<Engine> make(const Context& context, const Recipe& recipe) {
  return make_typed<AtomicEngine>(context, recipe, ByCas);
}

i64 no_extra_bytes(const Schedule&, const Recipe&, const Demand&) { return 0; }

}  // namespace

void add_atomically(const Context& context, const Recipe& recipe, const Batch& rows, bool by_cas, std::byte* cells,
                    std::byte* previous) {
  with_type(recipe.type, [&]<class T>(T) {
    with_map<T>(recipe.map, [&]<class OneMap>(const OneMap& map) {
      for_each_strip(context, by_cas ? "scatter::cas_loop" : "scatter::atomic", rows.rows,
                     AtomicKernel<T, OneMap>{map, recipe.layout, rows, recipe.op, by_cas, reinterpret_cast<T*>(cells),
                                             reinterpret_cast<T*>(previous)});
    });
  });
}

const StrategyEntry kAtomic{make<false>, no_obstacle, no_extra_bytes};
const StrategyEntry kCasLoop{make<true>, no_obstacle, no_extra_bytes};

}  // namespace scatter
