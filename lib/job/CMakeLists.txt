scatter_layer(job
  SOURCES captions.cpp constants.cpp cuts.cpp job.cpp keys.cpp number_text.cpp override.cpp parse_job.cpp parse_result.cpp
          schema.cpp to_yaml.cpp tree.cpp value.cpp yaml_text.cpp
  LINKS scatter_expression scatter_text PkgConfig::yaml_cpp nlohmann_json::nlohmann_json)
# Parsing takes a millisecond either way, and this halves the time to compile it.
target_compile_options(scatter_job PRIVATE $<$<CONFIG:Release>:-O0>)
