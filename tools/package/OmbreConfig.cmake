# find_package(Ombre) gives Ombre::ombrec, Ombre::compiler and ombre_add_shader(), and Ombre::runtime too unless
# COMPONENTS names only `compiler`. Only the runtime needs Vulkan.
include(CMakeFindDependencyMacro)

find_dependency(Threads)
find_dependency(SPIRV-Tools)
include(${CMAKE_CURRENT_LIST_DIR}/OmbreCompiler.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/OmbreShaders.cmake)

if(NOT Ombre_FIND_COMPONENTS STREQUAL "compiler")
  find_dependency(Vulkan)
  include(${CMAKE_CURRENT_LIST_DIR}/OmbreRuntime.cmake)
endif()
