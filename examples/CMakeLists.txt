find_package(CLI11 2.1 CONFIG REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(omicast_support STATIC ${support_sources})
target_include_directories(omicast_support PUBLIC .)
target_link_libraries(omicast_support PUBLIC omicast::io CLI11::CLI11)
target_compile_definitions(omicast_support PUBLIC OMICAST_VERSION="${PROJECT_VERSION}")
omicast_own_target(omicast_support)

# Two units, one for what is read and one for what is written.
set_target_properties(omicast_support PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${support_sources} PROPERTIES UNITY_GROUP output)
set_source_files_properties(support/cohorts.cpp support/program.cpp support/study.cpp
  support/study_flags.cpp support/tables.cpp PROPERTIES UNITY_GROUP input)

foreach(program blup-signature cox-signature kmer-signature kmer-table module-signature pair-signature score-cohort simulate-cohort)
  string(REPLACE "-" "_" source "${program}.cpp")
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE omicast_support)
  omicast_own_target(${program})
endforeach()

add_executable(quick-start quick_start.cpp)
target_link_libraries(quick-start PRIVATE omicast::omicast)
omicast_own_target(quick-start)
