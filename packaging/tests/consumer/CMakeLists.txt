cmake_minimum_required(VERSION 3.13)
project(consumer C)

find_package(qexact ${WANTED_VERSION} REQUIRED)
find_package(qexact REQUIRED) # as a second folder of a project would

foreach(kind qexact shared static)
  add_executable(${kind} main.c port.c)
  target_compile_definitions(${kind} PRIVATE AGENT_MEMORY=67108864)
  target_link_libraries(${kind} qexact::${kind} qexact::agent)
endforeach()
