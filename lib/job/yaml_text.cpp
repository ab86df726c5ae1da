#include "job/yaml_text.hpp"

#include <yaml-cpp/emitter.h>

#include "text/text.hpp"

namespace scatter {

void emit_text(YAML::Emitter& out, const std::string& text) {
  if (is_utf8(text))
    out << text;
  else
    out << YAML::Binary(reinterpret_cast<const unsigned char*>(text.data()), text.size());
}

std::string quoted_yaml(const std::string& text) {
  YAML::Emitter out;
  emit_text(out << YAML::DoubleQuoted, text);
  // Between double quotes, YAML reads these escapes too.
  return printable(out.c_str());
}

}  // namespace scatter
