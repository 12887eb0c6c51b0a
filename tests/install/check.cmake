# Installs the library, moves it, and builds and runs a consumer against the moved copy.
set(work ${BUILD_DIR}/install-check)
file(REMOVE_RECURSE ${work})

function(run)
  execute_process(COMMAND ${ARGV} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

run(${CMAKE_COMMAND} --install ${BUILD_DIR} --prefix ${work}/first)
file(RENAME ${work}/first ${work}/moved)
run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR} -B ${work}/build -G ${GENERATOR}
  -DCMAKE_PREFIX_PATH=${work}/moved -DCMAKE_CXX_COMPILER=${COMPILER} -DEigen3_DIR=${Eigen3_DIR}
  -DBoost_DIR=${Boost_DIR})
run(${CMAKE_COMMAND} --build ${work}/build)
run(${work}/build/consumer)
