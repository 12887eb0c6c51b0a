find_package(benchmark CONFIG REQUIRED)

add_executable(omicast-bench classify_bench.cpp io_bench.cpp mixed_bench.cpp preprocess_bench.cpp
  survival_bench.cpp workflow_bench.cpp)
target_link_libraries(omicast-bench PRIVATE omicast::io benchmark::benchmark_main)
set_target_properties(omicast-bench PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
omicast_own_target(omicast-bench)

add_executable(peer-jobs peers/jobs.cpp)
target_link_libraries(peer-jobs PRIVATE omicast::io)
omicast_own_target(peer-jobs)

add_executable(pair-loop peers/pair_loop.cpp)
omicast_own_target(pair-loop)

add_executable(large-store large_store.cpp)
target_link_libraries(large-store PRIVATE omicast::io)
omicast_own_target(large-store)

add_executable(honesty EXCLUDE_FROM_ALL honesty.cpp)
add_executable(wrapper-jobs EXCLUDE_FROM_ALL wrappers/jobs.cpp)
foreach(program honesty wrapper-jobs)
  target_link_libraries(${program} PRIVATE omicast::io omicast_recipes)
  omicast_own_target(${program})
endforeach()
