# Results whose digests are in digests.txt. No compiler, flag, back end or release may change them.
input: particles.h5
output: out.h5
results:
  ngp: &grid {kind: deposit, particles: PartType1, shape: ngp, cells: 20}
  cic: {<<: *grid, shape: cic, cells: 71, dtype: float32, centering: node}
  tsc: {<<: *grid, shape: tsc, cells: [90, 64, 70], normalize: contrast}
  pcs: {<<: *grid, shape: pcs, lower: 10, upper: 90, boundary: [open, reflect, periodic], normalize: density}
  flow: {<<: *grid, shape: tsc, values: Velocities, statistic: mean, dtype: float32}
  spectrum: &bins
    kind: histogram
    particles: PartType1
    axes: [{column: Masses, bins: 33, scale: log}, {column: Coordinates/1, edges: [0, 3, 50, 51, .inf]}]
    weights: Masses
  density: {<<: *bins, normalize: density, where: [{column: Velocities/2, above: 0}]}
  spread: {<<: *bins, values: Velocities/0, statistic: variance}
  fastest: {<<: *bins, values: Velocities/0, statistic: max}
  waves: &each {kind: scatter, particles: PartType1, index: "int(Coordinates[0] * 300)", size: 30001, op: assign,
                values: "[sin(v * 1e7), cos(v), tan(v), arcsin(u), arccos(u), arctan(v), arctan2(v, u), v % 0.3, v // 0.7]",
                let: {v: "Velocities[0]", u: "Coordinates[1] / 100"}}
  growth: {<<: *each, values: "[exp(u), log(Masses), log10(u), sinh(u), cosh(u), tanh(u), arcsinh(v), arctanh(u), Masses**u, hypot(u, v)]"}
  halo: {<<: *grid, shape: cic, positions: "offset(Coordinates, [1, 2, 99])", lower: -50, upper: 50, boundary: open,
         weights: "Masses * norm(cross(Velocities, [0, 0.6, 0.8]))", where: "Velocities[2] > 0 or Masses < 1"}
  by_id: &ids {kind: histogram, particles: PartType1, values: Velocities,
               axes: [{column: "int(Coordinates[0]) * 4294967296 - 7", categories: auto}]}
  dispersion: {<<: *ids, weights: Masses, statistic: std}
  median: {<<: *ids, statistic: median}
  band: {<<: *ids, statistic: quantile, q: [0.16, 0.84]}
  weighted_band: {<<: *ids, weights: Masses, statistic: quantile, q: [0.16, 0.5]}
  slowest: {<<: *ids, statistic: argmin}
  picked: {<<: *ids, values: "int(Velocities[0] / 100)", statistic: argmax, pick: Coordinates}
