ombre_phase(differential ombre_driver ombre_vulkan)
target_include_directories(ombre_differential PUBLIC ${PROJECT_SOURCE_DIR}/tests)
