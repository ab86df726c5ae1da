#include "parallel/link.hpp"

namespace scatter {

std::unique_ptr<Link> connect_ranks() { return nullptr; }
std::string mpi_version() { return "none"; }

}  // namespace scatter
