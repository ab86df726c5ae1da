# A radial profile and a zoom about a halo that lies across the edge of the periodic box.
#   scatter-app run configs/halo.yaml
input: ../data/halos.h5
output: ../out/halo.h5
report: ../out/halo.html
let:
  centre: [3.75, 62.03, 0.04]
  d: offset(Coordinates, centre)     # the shortest way, through the box's walls if need be
results:
  profile:
    kind: histogram
    particles: PartType1
    axes:
      - {column: norm(d), bins: 12, range: [0.1, 8], scale: log, label: radius}
    weights: Masses
    label: mass in each shell
  zoom:
    kind: deposit
    particles: PartType1
    positions: d
    cells: 24
    lower: -6
    upper: 6
    boundary: open
    normalize: density
