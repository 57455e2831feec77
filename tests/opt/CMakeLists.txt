ombre_tests(opt ombre_driver SPIRV-Headers::SPIRV-Headers)
add_custom_target(snapshots COMMAND ${CMAKE_COMMAND} -E env OMBRE_UPDATE_SNAPSHOTS=1 $<TARGET_FILE:test_opt>)
