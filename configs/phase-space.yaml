# Mass in the (x, vx) plane, for the particles in a slab.
#   scatter-app run configs/phase-space.yaml
input: ../data/halos.h5
output: ../out/phase-space.h5
report: ../out/phase-space.html
results:
  phase_space:
    kind: histogram
    particles: PartType1
    axes:
      - {column: Coordinates/0, bins: 40, range: [0, 100]}
      - {column: Velocities/0, bins: 30}   # the range defaults to the data's extent
    weights: Masses
    where:
      - {column: Coordinates/2, at_least: 25, below: 75}
