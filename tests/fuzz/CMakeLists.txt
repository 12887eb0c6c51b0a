# libFuzzer programs, for the `fuzz` preset.
foreach(parser table model kmer)
  add_executable(${parser}-fuzz ${parser}_fuzz.cpp)
  target_compile_options(${parser}-fuzz PRIVATE -fsanitize=fuzzer)
  target_link_options(${parser}-fuzz PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${parser}-fuzz PRIVATE omicast::io)
  omicast_own_target(${parser}-fuzz)
endforeach()
