# The invariant mass of muon pairs with opposite charges.
#   scatter-app run configs/invariant-mass.yaml
input: ../data/muons.h5
output: ../out/invariant-mass.h5
from: /pairs                     # the table that has the fields p1, p2, q1 and q2
let:
  muon_mass: 0.1056583755
  energy: hypot(norm(p1), muon_mass) + hypot(norm(p2), muon_mass)
  mass: sqrt(energy**2 - dot(p1 + p2, p1 + p2))
  pt1: hypot(p1[0], p1[1])
  eta1: arcsinh(p1[2] / pt1)
results:
  mass:
    kind: histogram
    axes:
      - {column: mass, bins: 30, range: [60, 120], label: pair mass, unit: GeV}
    where:
      - q1 * q2 < 0
      - pt1 > 20 and abs(eta1) < 2.4
