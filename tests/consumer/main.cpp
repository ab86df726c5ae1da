// The examples of docs/library.md. Exits with 1 if one gives a wrong number.
#include <cstdio>
#include <scatter/scatter.hpp>

namespace {

using Space = Kokkos::DefaultExecutionSpace;

template <class View>
auto on_host(const View& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

bool deposits(const Space& space, const Kokkos::View<double* [3]>& positions, const Kokkos::View<float*>& masses) {
  const scatter::GridAxis axis{.cells = 64, .lower = 0, .upper = 100};
  scatter::Deposit deposit(space, {.axes = {axis, axis, axis}, .shape = scatter::Shape::tsc});
  deposit.add({.keys = {positions}, .weights = masses});
  const scatter::Result result = deposit.take();
  const auto density = scatter::view<double***>(result.values);
  return on_host(density)(63, 0, 0) == 2000.0 / 8;
}

bool scatters(const Space& space, const Kokkos::View<int*>& targets, const Kokkos::View<double* [3]>& pair_forces) {
  bool right = true;
  scatter::Scatter forces(space, {.size = 500, .components = 3});
  for (int step = 0; step < 100; ++step) {
    forces.add({.keys = {targets}, .values = pair_forces});
    const scatter::Result total = forces.take();
    const auto force = scatter::view<double**>(total.values);
    right = right && on_host(force)(0, 2) == 100'000;
  }
  return right;
}

bool fills_a_histogram(const Space& space, const Kokkos::View<double* [3]>& positions,
                       const Kokkos::View<float*>& masses) {
  scatter::Histogram profile(space, {.axes = {{.bins = 50, .range = {0, 100}}}},
                             {.strategy = scatter::Strategy::sort, .where = {{.above = 1.5}}});
  profile.add({.keys = {Kokkos::subview(positions, Kokkos::ALL, 2)}, .cuts = {masses}});
  const scatter::Result result = profile.take();
  return on_host(scatter::view<std::int64_t*>(result.values))(49) == 1000;
}

bool takes_a_median(const Space& space, const Kokkos::View<std::int64_t*>& ids, const Kokkos::View<float*>& masses) {
  scatter::CategoryFinder finder;
  finder.add({.keys = {ids}});
  const scatter::Categories haloes = finder.take();
  scatter::Histogram median(space, {.axes = {{.categories = haloes}}, .statistic = scatter::Statistic::median});
  do {
    median.add({.keys = {ids}, .values = masses});
  } while (median.next_pass());
  const scatter::Result result = median.take();
  return haloes.size() == 1 && on_host(scatter::view<double*>(result.values))(0) == 2;
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): that too fails the test
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::View<double* [3]> positions("positions", 1000);
  const Kokkos::View<float*> masses("masses", 1000);
  const Kokkos::View<int*> targets("targets", 1000);
  const Kokkos::View<std::int64_t*> ids("ids", 1000);
  Kokkos::deep_copy(positions, 100);
  Kokkos::deep_copy(masses, 2);
  const Space space;
  const bool right = deposits(space, positions, masses) && scatters(space, targets, positions) &&
                     fills_a_histogram(space, positions, masses) && takes_a_median(space, ids, masses);
  std::puts(right ? "all four are right" : "a result is wrong");
  return right ? 0 : 1;
}
