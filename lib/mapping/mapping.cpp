// The one place where the batch functions of these headers are compiled for a CPU.
#define SCATTER_INSTANTIATE
#include "mapping/slots.hpp"
#include "mapping/terms.hpp"
