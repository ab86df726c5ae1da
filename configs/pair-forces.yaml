# Sums each pair's (fx, fy, fz, energy) into the particle that it acts on.
#   scatter-app run configs/pair-forces.yaml
input: ../data/pairs.h5
output: ../out/pair-forces.h5
results:
  force:
    kind: scatter
    index: /index
    values: /values            # (N,4), so the result is (100,4)
    size: 100
  neighbours:                  # without `values` a scatter counts; /index is still read once
    kind: scatter
    index: /index
    size: 100
