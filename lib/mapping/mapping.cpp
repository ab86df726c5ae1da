#define SCATTER_INSTANTIATE
#include "mapping/slots.hpp"
#include "mapping/terms.hpp"
