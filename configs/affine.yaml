# x[i] = x[i] * a + k for each row. Repeated indices are updated in row order, as a serial loop would.
#   scatter-app run configs/affine.yaml
input: ../data/pairs.h5
output: ../out/affine.h5
results:
  state:
    kind: scatter
    op: affine
    index: /index
    factor: /values/0          # a: column 0 of an (N,4) dataset
    values: /values/1          # k
    initial: 1
    previous: true             # also writes x as each row found it
