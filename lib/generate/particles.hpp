// Where synthetic particles are, and how they move.
#pragma once

#include <array>
#include <vector>

#include "generate/generate.hpp"
#include "generate/random.hpp"

namespace scatter::generate {

using Vector = std::array<double, 3>;

struct Particle {
  /// In [0, 1].
  Vector position{};
  Vector velocity{};
};

class Particles {
 public:
  explicit Particles(const Request& request);

  [[nodiscard]] Particle at(i64 row, Random& random) const;

 private:
  struct Halo {
    Particle center;
    double radius, dispersion;
  };

  void place_halos(u64 seed);
  [[nodiscard]] Particle in_halo(Random& random) const;
  [[nodiscard]] Vector on_lattice(i64 row, Random& random) const;

  Distribution distribution_;
  i64 rows_;
  /// Of the smallest cubic lattice that has a site for each row.
  i64 side_ = 1;
  std::vector<Halo> halos_;
};

}  // namespace scatter::generate
