# The result, the parts and the checkpoint beside this file were written from it, in version 1 of their format.
# Later releases must open them, so leave them all as they are. The checkpoint knows in.h5 by its bytes
# and by the modification time 1700000000.
input: in.h5
output: out.h5
results:
  sum: {kind: scatter, index: /i, values: /v, size: 8, initial: 0.25}
  top: {kind: scatter, index: /i, values: /v, size: 8, op: max}
  spread: {kind: histogram, axes: [{column: /x/0, bins: 3, range: [0.1, 0.8]}], values: /v, statistic: variance}
  grid: {kind: deposit, positions: /x, cells: 4, lower: 0, upper: 1, boundary: open}
