# Scatters whose digests are in digests.txt.
input: indices.h5
output: out.h5
results:
  add: &rows {kind: scatter, index: /index, values: /values}
  sub: {<<: *rows, op: sub, dtype: float32, initial: 0.1, size: 50, out_of_range: wrap}
  count: {<<: *rows, values: 1}
  mean: {<<: *rows, op: mean}
  min: {<<: *rows, op: min}
  mul: {<<: *rows, op: mul}
  affine: {<<: *rows, op: affine, factor: 0.95}
  xor: {<<: *rows, op: xor, values: /index, size: 7, out_of_range: wrap}
  inc: {<<: *rows, op: inc, values: 5}
