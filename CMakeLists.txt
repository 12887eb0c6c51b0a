cmake_minimum_required(VERSION 3.21)
project(omicast VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Prognostic signatures in omics data, with honest estimates of their worth")

option(OMICAST_IO "Provide omicast::io, which needs zlib and nlohmann/json" ${PROJECT_IS_TOP_LEVEL})
option(OMICAST_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(OMICAST_EXAMPLES "Build the programs" OFF)
option(OMICAST_TESTS "Build the tests, and the programs that they run" OFF)
option(OMICAST_BENCHMARKS "Build the benchmarks" OFF)
option(OMICAST_FUZZ "With the tests, build the fuzzers, which need Clang" OFF)
option(OMICAST_NATIVE "Tune the project's own programs to this processor" ON)
option(OMICAST_WERROR "Treat warnings in the project's own code as errors" OFF)

include(GNUInstallDirs)

# Eigen 3.4 and 5 each refuse a request for the other's version, so none is named.
find_package(Eigen3 CONFIG REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(Threads REQUIRED)
if(Eigen3_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "omicast needs Eigen 3.4 or later, and found ${Eigen3_VERSION}")
endif()

add_library(omicast INTERFACE)
add_library(omicast::omicast ALIAS omicast)
target_compile_features(omicast INTERFACE cxx_std_20)
target_include_directories(omicast INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(omicast INTERFACE Eigen3::Eigen Boost::headers Threads::Threads)

if(OMICAST_IO OR OMICAST_EXAMPLES OR OMICAST_TESTS OR OMICAST_BENCHMARKS)
  find_package(ZLIB REQUIRED)
  find_package(nlohmann_json 3.10 CONFIG REQUIRED)
  add_library(omicast_io INTERFACE)
  add_library(omicast::io ALIAS omicast_io)
  set_target_properties(omicast_io PROPERTIES EXPORT_NAME io)
  target_link_libraries(omicast_io INTERFACE omicast ZLIB::ZLIB nlohmann_json::nlohmann_json)
endif()

if(OMICAST_INSTALL)
  include(cmake/install.cmake)
endif()

include(cmake/own_target.cmake)
if(OMICAST_EXAMPLES OR OMICAST_TESTS)
  add_subdirectory(examples)
endif()
if(OMICAST_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(OMICAST_BENCHMARKS)
  add_subdirectory(bench)
endif()
