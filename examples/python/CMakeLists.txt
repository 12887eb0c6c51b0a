cmake_minimum_required(VERSION 3.21)
project(omicast_python LANGUAGES CXX)

option(OMICAST_NATIVE "Tune to this processor; turn it off for a wheel that is to travel" ON)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
if(EXISTS ${PROJECT_SOURCE_DIR}/../../include/omicast)
  set(OMICAST_IO ON)
  add_subdirectory(../.. omicast)
else()
  find_package(omicast CONFIG REQUIRED COMPONENTS io)
endif()

nanobind_add_module(_core NOMINSIZE src/core.cpp)
target_link_libraries(_core PRIVATE omicast::io)
target_compile_options(_core PRIVATE $<$<BOOL:${OMICAST_NATIVE}>:-march=native>)

# The classes and functions are written from what the library says of itself.
add_custom_command(TARGET _core POST_BUILD
  COMMAND Python::Interpreter ${PROJECT_SOURCE_DIR}/write_api.py $<TARGET_FILE_DIR:_core>)
install(TARGETS _core DESTINATION omicast)
install(FILES $<TARGET_FILE_DIR:_core>/_api.py DESTINATION omicast)
