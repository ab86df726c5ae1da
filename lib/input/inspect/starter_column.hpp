// The column that a person would look at first.
#pragma once

#include "input/inspect/inventory.hpp"

namespace scatter::input {

/// The path of an (N) column; empty if the file has none with rows. It samples rows, so it needs Kokkos.
std::string starter_column(const Inventory& inventory);

}  // namespace scatter::input
