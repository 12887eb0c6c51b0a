# On its own, this folder builds against an installed omicast.
if(NOT TARGET omicast::io)
  cmake_minimum_required(VERSION 3.21)
  project(omicast_examples LANGUAGES CXX)
  find_package(omicast CONFIG REQUIRED COMPONENTS io)
  include(../cmake/own_target.cmake)
endif()

find_package(CLI11 2.1 CONFIG REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(omicast_support STATIC ${support_sources})
target_include_directories(omicast_support PUBLIC .)
target_link_libraries(omicast_support PUBLIC omicast::io CLI11::CLI11)
target_compile_definitions(omicast_support PUBLIC OMICAST_VERSION="${omicast_VERSION}")
omicast_own_target(omicast_support)

# Two units, one for what is read and one for what is written.
set_target_properties(omicast_support PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${support_sources} PROPERTIES UNITY_GROUP output)
set_source_files_properties(support/cohorts.cpp support/discovery.cpp support/program.cpp support/study.cpp
  support/study_flags.cpp support/tables.cpp PROPERTIES UNITY_GROUP input)

set(programs blup-signature compare-methods cox-signature kmer-signature kmer-table module-signature
  pair-signature score-cohort simulate-cohort)
foreach(program IN LISTS programs)
  string(REPLACE "-" "_" source "${program}.cpp")
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE omicast_support)
  omicast_own_target(${program})
endforeach()

# Every recipe, compiled once for all that choose theirs at run time.
add_library(omicast_recipes STATIC compare/recipes.cpp)
target_include_directories(omicast_recipes PUBLIC .)
target_link_libraries(omicast_recipes PUBLIC omicast::omicast)
omicast_own_target(omicast_recipes)

target_sources(compare-methods PRIVATE compare/cluster.cpp)
target_link_libraries(compare-methods PRIVATE omicast_recipes)
if(OMICAST_MPI)
  target_link_libraries(compare-methods PRIVATE omicast::mpi)
  set_source_files_properties(compare/cluster.cpp PROPERTIES COMPILE_DEFINITIONS OMICAST_MPI)
endif()

foreach(program quick-start own-step)
  string(REPLACE "-" "_" source "${program}.cpp")
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE omicast::omicast)
  omicast_own_target(${program})
endforeach()

add_custom_target(omicast-programs DEPENDS ${programs} quick-start own-step)
