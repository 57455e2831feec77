cmake_minimum_required(VERSION 3.20)
project(Slopes CXX)

find_package(Ombre 0.1 REQUIRED)

add_executable(slopes main.cpp)
target_link_libraries(slopes PRIVATE Ombre::runtime)

ombre_add_shader(cube SOURCE cube.slang ENTRY slope OUTPUT shaders/cube.spv REFLECTION shaders/cube.json)
