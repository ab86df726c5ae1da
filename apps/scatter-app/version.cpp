#include "version.hpp"

#include <fmt/core.h>
#include <hdf5.h>

#include "core/machine.hpp"
#include "core/runtime.hpp"
#include "parallel/world.hpp"

namespace scatter::app {

std::string version_text() {
  unsigned major = 0;
  unsigned minor = 0;
  unsigned release = 0;
  H5get_libversion(&major, &minor, &release);
  return fmt::format("scatter-app {}\nback end: {}\nvector unit: {}\nKokkos: {}\nHDF5: {}.{}.{}\nMPI: {}\ncompiler: {}",
                     SCATTER_VERSION, back_end_name(), vector_unit_name(), kokkos_version(), major, minor, release,
                     mpi_version(), SCATTER_COMPILER);
}

}  // namespace scatter::app
