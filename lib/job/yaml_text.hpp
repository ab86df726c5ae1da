// Any bytes as a YAML scalar that reads back as the same bytes.
#pragma once

#include <string>

namespace YAML {
class Emitter;
}

namespace scatter {

/// Text that is not UTF-8, such as an old file's name, becomes `!!binary`.
void emit_text(YAML::Emitter& out, const std::string& text);

/// In quotes, on one line, and safe on a terminal.
std::string quoted_yaml(const std::string& text);

}  // namespace scatter
