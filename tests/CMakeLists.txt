find_package(Catch2 CONFIG REQUIRED)

get_filename_component(default_data_dir ../shared/data ABSOLUTE BASE_DIR ${PROJECT_SOURCE_DIR})

add_executable(omicast-tests support/catch_main.cpp)
omicast_own_target(omicast-tests)
target_include_directories(omicast-tests PRIVATE .)
target_link_libraries(omicast-tests PRIVATE omicast::io omicast_recipes
  $<IF:$<VERSION_LESS:${Catch2_VERSION},3>,Catch2::Catch2,Catch2::Catch2WithMain>)
target_compile_definitions(omicast-tests PRIVATE
  OMICAST_CATCH2_MAJOR=${Catch2_VERSION_MAJOR}
  OMICAST_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  OMICAST_BIN_DIR="${PROJECT_BINARY_DIR}/bin"
  OMICAST_DEFAULT_DATA_DIR="${default_data_dir}")
# Eigen's assertions stay on, and -O1 compiles in half the time. The program tests run at -O3.
target_compile_options(omicast-tests PRIVATE -UNDEBUG $<$<CONFIG:Release>:-O1>)

# Folders are compiled together in a few groups, so that Eigen's kernels are compiled few times.
set_target_properties(omicast-tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
function(add_test_folders group)
  foreach(folder IN LISTS ARGN)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
    target_sources(omicast-tests PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
    add_test(NAME ${folder} COMMAND omicast-tests "[${folder}]" --warn NoAssertions)
  endforeach()
endfunction()
add_test_folders(basics core stats io programs)
add_test_folders(methods catalog workflow preprocess screen mixed survival simulate regression classify kmer network)

# Exit status 77 marks the test as skipped.
add_test(NAME public-data COMMAND sh -c [[test -d "${OMICAST_DATA_DIR:-$1}" || exit 77; "$0" "[data]"]]
  $<TARGET_FILE:omicast-tests> ${default_data_dir} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(public-data PROPERTIES SKIP_RETURN_CODE 77)

add_test(NAME includes COMMAND ${CMAKE_COMMAND} -DINCLUDE_DIR=${PROJECT_SOURCE_DIR}/include/omicast
  -P ${CMAKE_CURRENT_SOURCE_DIR}/check_includes.cmake)

set(includes $<TARGET_PROPERTY:omicast-tests,INCLUDE_DIRECTORIES>)
add_test(NAME manual COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/manual/check.py ${PROJECT_BINARY_DIR}/bin
  ${CMAKE_CXX_COMPILER} "-I$<JOIN:${includes},;-I>" $<$<BOOL:${OMICAST_MPI}>:-DOMICAST_MPI> COMMAND_EXPAND_LISTS)

add_executable(discover consumers/discover.cpp)
target_link_libraries(discover PRIVATE omicast::omicast)
target_compile_options(discover PRIVATE -O0)
omicast_own_target(discover)
foreach(way moved archive fetch subdirectory pkg-config)
  add_test(NAME consumer-${way} COMMAND ${CMAKE_COMMAND} -DWAY=${way} -DBUILD_DIR=${PROJECT_BINARY_DIR}
    -DGENERATOR=${CMAKE_GENERATOR} -DCOMPILER=${CMAKE_CXX_COMPILER} -DEigen3_DIR=${Eigen3_DIR}
    -DBoost_DIR=${Boost_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/consumers/check.cmake)
endforeach()

if(OMICAST_MPI)
  target_sources(omicast-tests PRIVATE mpi/cluster_test.cpp)
  set_source_files_properties(mpi/cluster_test.cpp PROPERTIES UNITY_GROUP methods)
  target_link_libraries(omicast-tests PRIVATE omicast::mpi)
  # Open MPI's settings, for more ranks than cores and for a container's root.
  set(launch env OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_btl=self,vader
    ${MPIEXEC_EXECUTABLE} --oversubscribe --bind-to none --timeout 200 -n)
  list(JOIN launch " " launch_text)
  target_compile_definitions(omicast-tests PRIVATE OMICAST_LAUNCH="${launch_text} ")
  foreach(ranks 2 3)
    add_test(NAME mpi-${ranks} COMMAND ${launch} ${ranks} $<TARGET_FILE:omicast-tests> "[ranks]")
  endforeach()
  add_test(NAME mpi-programs COMMAND omicast-tests "[mpi]")
  set_tests_properties(mpi-2 mpi-3 mpi-programs PROPERTIES FAIL_REGULAR_EXPRESSION "No test")
endif()

if(OMICAST_FUZZ)
  add_subdirectory(fuzz)
endif()
