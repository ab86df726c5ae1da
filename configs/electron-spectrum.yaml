# The kinetic energy of an openPMD species in MeV, for every iteration.
#   scatter-app run configs/electron-spectrum.yaml
input: ../data/electrons.h5
output: ../out/electron-spectrum.h5
report: ../out/electron-spectrum.html
steps: separate
let:
  rest: const.m_e * const.c**2
  energy: hypot(norm(momentum) * const.c, rest) - rest     # records are read in SI, for one real particle
results:
  spectrum:
    kind: histogram
    particles: electrons                                   # brings `weighting` as the weights
    axes:
      - {column: energy / (1e6 * const.eV), bins: 60, range: [0, 120], label: kinetic energy, unit: MeV}
    label: electrons
