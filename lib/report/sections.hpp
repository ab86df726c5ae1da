// The parts that several pages have.
#pragma once

#include <string>

#include "job/job.hpp"
#include "output/comparison.hpp"

namespace scatter::report {

/// The job in an output file.
Job job_in(hid_t file);

/// An attribute as text, or nothing.
std::string text_of(hid_t object, const std::string& attribute);

/// A label and a root attribute for each thing that an output file records of its machine and its build.
inline constexpr std::array kMachineFacts{std::pair{"CPU", "cpu"},
                                          std::pair{"cores", "cores"},
                                          std::pair{"GPU", "gpu"},
                                          std::pair{"back end", "back_end"},
                                          std::pair{"threads", "threads"},
                                          std::pair{"ranks", "ranks"},
                                          std::pair{"scatter-app", "scatter_version"},
                                          std::pair{"Kokkos", "kokkos_version"},
                                          std::pair{"HDF5", "hdf5_version"},
                                          std::pair{"compiler", "compiler"}};

/// The pictures and figures of a result in an output file.
std::string result_html(hid_t file, const ResultSpec& spec);

/// The verdict, the chart and the tables, with their legend.
std::string comparison_html(const Comparison& comparison, const Workload& workload);

/// How a comparison takes its times.
inline constexpr const char* kMethod =
    "All rows are in memory before the clock starts. A run allocates, adds the rows and finishes the result. Each "
    "strategy runs once to warm up, and then the strategies take turns. A time is the median of the timed runs, and "
    "its range goes from the shortest to the longest. Strategies whose ranges overlap are not ranked.";

}  // namespace scatter::report
