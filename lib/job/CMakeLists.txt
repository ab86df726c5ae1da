scatter_layer(job
  SOURCES constants.cpp job.cpp keys.cpp number_text.cpp override.cpp parse_job.cpp parse_result.cpp schema.cpp
          to_yaml.cpp tree.cpp value.cpp
  LINKS PkgConfig::yaml_cpp nlohmann_json::nlohmann_json)
# Parsing takes a millisecond either way, and this halves the time to compile it.
target_compile_options(scatter_job PRIVATE $<$<CONFIG:Release>:-O0>)
