# The mass density of a snapshot, on a periodic grid.
#   scatter-app run configs/density.yaml
input: ../data/halos.h5        # paths are relative to this file
output: ../out/density.h5
results:
  density:
    kind: deposit
    particles: PartType1       # brings Coordinates, Masses and the box
    shape: tsc                 # each particle reaches 3 x 3 x 3 cells
    cells: 32
    normalize: density         # mass per volume
