#include "generate/particles.hpp"

namespace scatter::generate {
namespace {

constexpr i64 kNodes = 48;
constexpr i64 kFilamentsPerNode = 4;
constexpr i64 kHalos = 8192;
constexpr double kShareInHalos = 0.85;
constexpr double kSpeed = 300;
constexpr u64 kHaloStream = 1;

// The elements of a braced list are evaluated in order.
Vector uniform_vector(Random& random) { return {random.uniform(), random.uniform(), random.uniform()}; }
Vector normal_vector(Random& random) { return {random.normal(), random.normal(), random.normal()}; }

Vector plus(const Vector& start, double scale, const Vector& step) {
  return {start[0] + scale * step[0], start[1] + scale * step[1], start[2] + scale * step[2]};
}

double length(const Vector& v) { return std::sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]); }

/// The shortest way from `a` to `b` in the periodic box.
Vector separation(const Vector& a, const Vector& b) {
  Vector way = plus(b, -1, a);
  for (double& x : way) x -= std::floor(x + 0.5);
  return way;
}

}  // namespace

Particles::Particles(const Request& request) : distribution_(request.distribution), rows_(request.rows) {
  while (side_ * side_ * side_ < rows_) ++side_;
  if (distribution_ == Distribution::clustered) place_halos(request.seed);
}

/// The heaviest halos are the nodes of a web, and the others lie along filaments to each node's nearest neighbours.
void Particles::place_halos(u64 seed) {
  for (i64 rank = 0; rank < kHalos; ++rank) {
    Random random(seed, kHaloStream, rank);
    Vector center = uniform_vector(random);
    if (rank >= kNodes) {
      const Vector node = halos_[static_cast<std::size_t>(random.below(kNodes))].center.position;
      std::vector<std::pair<double, Vector>> ways;
      for (std::size_t other = 0; other < kNodes; ++other) {
        const Vector way = separation(node, halos_[other].center.position);
        ways.emplace_back(length(way), way);
      }
      const auto neighbour = ways.begin() + 1 + random.below(kFilamentsPerNode);
      std::nth_element(ways.begin(), neighbour, ways.end());
      center = plus(node, random.uniform(), neighbour->second);
      center = plus(center, 0.008, normal_vector(random));
    }
    // Masses fall as 1 / rank, and sizes and speeds as the cube root of that.
    const double scale = portable_exp(-portable_log(static_cast<double>(rank + 1)) / 3);
    halos_.push_back({{center, plus({}, kSpeed, normal_vector(random))}, 0.015 * scale, 3 * kSpeed * scale});
  }
}

Particle Particles::in_halo(Random& random) const {
  const Halo& halo = halos_[static_cast<std::size_t>(random.zipf(kHalos))];
  // A Hernquist profile, cut off at nine scale radii.
  const double root = 0.9 * std::sqrt(random.uniform());
  const Vector direction = normal_vector(random);
  const double reach = halo.radius * root / (1 - root) / std::max(length(direction), 0x1p-60);
  Particle particle{plus(halo.center.position, reach, direction),
                    plus(halo.center.velocity, halo.dispersion, normal_vector(random))};
  for (double& x : particle.position) x -= std::floor(x);
  return particle;
}

/// Rows pass through the lattice's cells in order, the last axis fastest.
Vector Particles::on_lattice(i64 row, Random& random) const {
  const auto side = static_cast<double>(side_);
  auto site =
      static_cast<i64>(std::round(static_cast<double>(row) / static_cast<double>(rows_) * (side * side * side)));
  site = std::min(site, side_ * side_ * side_ - 1);
  Vector position = uniform_vector(random);
  for (std::size_t axis = 3; axis-- > 0; site /= side_)
    position[axis] = (static_cast<double>(site % side_) + position[axis]) / side;
  return position;
}

Particle Particles::at(i64 row, Random& random) const {
  if (distribution_ == Distribution::clustered && random.uniform() < kShareInHalos) return in_halo(random);
  const Vector position = distribution_ == Distribution::ordered ? on_lattice(row, random) : uniform_vector(random);
  return {position, plus({}, kSpeed, normal_vector(random))};
}

}  // namespace scatter::generate
