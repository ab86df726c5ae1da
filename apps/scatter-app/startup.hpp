// MPI and Kokkos, which start when a command first needs them and last until the program ends.
#pragma once

#include "commands.hpp"
#include "parallel/world.hpp"

namespace scatter::app {

const World& start_world();

/// --threads, or this process's share of the cores.
int thread_count(const Arguments& arguments);
void start_runtime(int threads);

/// Whether this process prints for all that run the job.
bool speaks();

void shut_down();

}  // namespace scatter::app
