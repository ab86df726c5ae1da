# Deposits clustered particles with every strategy, and compares their speed and their bits.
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
