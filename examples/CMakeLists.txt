find_package(CLI11 2.1 CONFIG REQUIRED)
find_package(nlohmann_json 3.10 CONFIG REQUIRED)

add_library(omicast_support STATIC
  support/program.cpp support/result_files.cpp support/results.cpp support/study.cpp
  support/study_flags.cpp support/tables.cpp)
target_include_directories(omicast_support PUBLIC .)
target_link_libraries(omicast_support PUBLIC omicast::io CLI11::CLI11 nlohmann_json::nlohmann_json)
set_target_properties(omicast_support PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
omicast_own_target(omicast_support)

foreach(program blup-signature simulate-cohort)
  string(REPLACE "-" "_" source "${program}.cpp")
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE omicast_support)
  omicast_own_target(${program})
endforeach()

add_executable(quick-start quick_start.cpp)
target_link_libraries(quick-start PRIVATE omicast::omicast)
omicast_own_target(quick-start)
