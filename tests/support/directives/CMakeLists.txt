ombre_phase(directives ombre_vulkan)
target_include_directories(ombre_directives PUBLIC ${PROJECT_SOURCE_DIR}/tests)
