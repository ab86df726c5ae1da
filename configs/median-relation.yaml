# The median speed against the depth of the potential, with a band from the 16th to the 84th percentile.
#   scatter-app run configs/median-relation.yaml
input: ../data/groups.h5
output: ../out/median-relation.h5
report: ../out/median-relation.html
results:
  speed:
    kind: histogram
    axes: [{column: -potential, bins: 12, range: [3e4, 3e5], scale: log}]
    where: halo >= 0
    values: norm(velocity)
    statistic: quantile
    q: [0.16, 0.5, 0.84]
