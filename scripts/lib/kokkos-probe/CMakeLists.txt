# Configures only if the machine has a Kokkos with a parallel back end.
cmake_minimum_required(VERSION 3.22)
project(kokkos-probe CXX)
find_package(Kokkos REQUIRED)
if(NOT Kokkos_DEVICES MATCHES "OPENMP|THREAD|CUDA|HIP|SYCL")
  message(FATAL_ERROR "Kokkos is serial")
endif()
