find_package(PkgConfig REQUIRED)
pkg_check_modules(mpfr REQUIRED IMPORTED_TARGET mpfr)
scatter_test(workloads SOURCES driver.cpp deposit.cpp histogram.cpp many_rows.cpp scatter.cpp LINKS PkgConfig::mpfr)
