# A row for each halo id: its mass, its most bound particle, its velocity dispersion and its centre of mass.
#   scatter-app run configs/halo-catalogue.yaml
input: ../data/groups.h5
output: ../out/halo-catalogue.h5
report: ../out/halo-catalogue.html
results:
  mass: &by_halo
    kind: histogram
    axes: [{column: halo, categories: auto}]
    where: halo >= 0                   # -1 marks a particle in no halo
    values: mass
  most_bound: {<<: *by_halo, values: potential, statistic: argmin, pick: id}
  deepest_point: {<<: *by_halo, values: potential, statistic: argmin, pick: position}
  dispersion: {<<: *by_halo, values: velocity, weights: mass, statistic: std}
  # The plain mean is wrong for a halo that lies across a wall of the box. The second is taken in a box that is moved
  # by half its edge, where that halo is whole. docs/statistics.md shows how to choose.
  centre: {<<: *by_halo, values: position, weights: mass, statistic: mean}
  shifted_centre: {<<: *by_halo, values: (position + 50) % 100, weights: mass, statistic: mean}
