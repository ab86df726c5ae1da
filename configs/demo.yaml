# Deposits clustered particles and sums their velocities with every strategy, and compares the speed and the bits.
# scripts/demo generates the input and runs this job.
input: ../out/demo-particles.h5
output: ../out/demo.h5
report: ../out/demo.html
compare: {repeats: 3, shuffles: 1}
results:
  density:
    kind: deposit
    particles: PartType1
    shape: cic
    cells: 128
  # The velocities along x in 100 slabs. They nearly cancel, so every rounding shows.
  momentum:
    kind: scatter
    from: PartType1
    index: int(Coordinates[0])
    values: Velocities[0]
    size: 100
