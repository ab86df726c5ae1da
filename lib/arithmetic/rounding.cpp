#define SCATTER_INSTANTIATE
#include "arithmetic/rounding.hpp"
