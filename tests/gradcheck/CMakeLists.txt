ombre_tests(gradcheck test_device ombre_gradcheck)
add_dependencies(test_gradcheck ombre)

# A test that `ombre check FILE ARGUMENT...` finds every gradient right.
function(ombre_check name file)
  add_test(NAME check/${name} COMMAND ombre check ${file} --validate ${ARGN})
  set_tests_properties(check/${name} PROPERTIES FAIL_REGULAR_EXPRESSION "Validation (Error|Warning)")
endfunction()

# Each `//! check ARGUMENT...` line of a shader in the folders here is one such test.
file(GLOB shaders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.slang)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shaders})
foreach(shader IN LISTS shaders)
  file(STRINGS ${shader} lines REGEX "^//! check")
  string(REPLACE .slang "" name ${shader})
  set(number 0)
  foreach(line IN LISTS lines)
    math(EXPR number "${number} + 1")
    string(REPLACE "//! check" "" line "${line}")
    separate_arguments(arguments UNIX_COMMAND "${line}")
    ombre_check(${name}/${number} ${CMAKE_CURRENT_SOURCE_DIR}/${shader} ${arguments})
  endforeach()
endforeach()

function(ombre_check_workload name)
  ombre_check(workloads/${name} ${PROJECT_SOURCE_DIR}/shaders/bench/${name}.slang --samples 8 ${ARGN})
endfunction()

ombre_check_workload(bundle_adjust --range 0.1:0.9)
ombre_check_workload(gaussian_mixture --gradient model=grads --range model=-0.4:0.4)
ombre_check_workload(ggx_shading --range 0.2:0.9 --range position=0:0.5 --range lights=0.2:2)
ombre_check_workload(neural_texture --gradient weights=grads --range weights=-0.4:0.4)
ombre_check(workloads/neural_texture/layers ${PROJECT_SOURCE_DIR}/shaders/bench/neural_texture.slang --samples 4
            --gradient weights=grads "Layer<16, 24>.apply" "Layer<24, 24>.apply" "Layer<24, 3>.apply")
ombre_check_workload(path_trace --range coats=0.3:0.9 --range seed=0:100000000)
ombre_check_workload(sdf_march --range 0.2:0.8 --at origin=0.5,0.5,-2 --range direction=-0.08:0.08 --at direction.z=1)
ombre_check_workload(splat_blend --gradient splats=grads --range 0.05:0.95 --threads 12)
ombre_check_workload(splat_project --range 0.1:0.9 --at eye=0,0.5,-3)
ombre_check_workload(spring_chain --range guess=0.5:1)
ombre_check_workload(volume_march --gradient grid=grads --range 0:1 --threads 4)

add_test(NAME generated COMMAND ombre-generate --count 60 --out ${CMAKE_CURRENT_BINARY_DIR}/failures)
