#pragma once

#include <string>

namespace scatter::app {

/// The program's version, its back end and its libraries. Starts none of them.
std::string version_text();

}  // namespace scatter::app
