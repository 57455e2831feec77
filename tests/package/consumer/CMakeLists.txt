cmake_minimum_required(VERSION 3.20)
project(Slopes CXX)

# A project that asks for an earlier release finds this one.
find_package(Ombre 0.1 REQUIRED)
if(Ombre_VERSION VERSION_LESS 0.2)
  message(FATAL_ERROR "This found Ombre ${Ombre_VERSION}, which is not the one under test.")
endif()

add_executable(slopes main.cpp)
target_link_libraries(slopes PRIVATE Ombre::runtime)

ombre_add_shader(cube SOURCE cube.slang ENTRY slope OUTPUT shaders/cube.spv REFLECTION shaders/cube.json)
ombre_add_shader(triangle SOURCE triangle.slang ENTRY place shade STAGE vertex fragment)
