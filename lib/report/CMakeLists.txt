scatter_layer(report
  SOURCES canvas.cpp comparison_chart.cpp heat_map.cpp html.cpp pictures.cpp projection.cpp report.cpp ruler.cpp
          sections.cpp side_by_side.cpp step_plot.cpp subject.cpp sweep_charts.cpp sweep_page.cpp
  LINKS scatter_output)
target_include_directories(scatter_report SYSTEM PRIVATE ${STB_INCLUDE_DIR})
# Only these files loop over cells or pixels. The rest compiles in half the time like this.
target_compile_options(scatter_report PRIVATE $<$<CONFIG:Release>:-O0>)
set_source_files_properties(heat_map.cpp projection.cpp ruler.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
