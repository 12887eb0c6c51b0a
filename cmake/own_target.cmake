# The settings of the project's own programs, tests and benchmarks. Consumers get none of them.
function(omicast_own_target target)
  set_target_properties(${target} PROPERTIES
    CXX_EXTENSIONS OFF RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  if(NOT CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    return()
  endif()
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow
    $<$<BOOL:${OMICAST_WERROR}>:-Werror> $<$<BOOL:${OMICAST_NATIVE}>:-march=native>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # GCC warns about its own AVX-512 intrinsics, about Eigen's, and about std::string concatenation.
    target_compile_options(${target} PRIVATE -Wno-maybe-uninitialized -Wno-uninitialized -Wno-restrict)
  endif()
endfunction()
