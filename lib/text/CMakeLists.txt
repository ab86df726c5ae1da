scatter_layer(text SOURCES figures.cpp text.cpp)
target_include_directories(scatter_text SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})
