# The mass-weighted mean velocity in each cell. A cell that no particle touches is NaN.
#   scatter-app run configs/velocity-field.yaml
input: ../data/halos.h5
output: ../out/velocity-field.h5
results:
  velocity:
    kind: deposit
    particles: PartType1
    values: Velocities         # (N,3), so the result is (16,16,16,3)
    statistic: mean            # `sum` gives the momentum
    shape: cic
    cells: 16
