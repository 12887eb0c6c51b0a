# A consumer of the installed package.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

find_package(omicast 0.1 CONFIG REQUIRED)
if(TARGET omicast::io OR TARGET ZLIB::ZLIB)
  message(FATAL_ERROR "io was not asked for")
endif()
get_target_property(options omicast::omicast INTERFACE_COMPILE_OPTIONS)
if(options)
  message(FATAL_ERROR "omicast::omicast exports the flags ${options}")
endif()

find_package(omicast CONFIG REQUIRED COMPONENTS io)
add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE omicast::io)
