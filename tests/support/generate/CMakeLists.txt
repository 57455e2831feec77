ombre_phase(generate ombre_base)
target_include_directories(ombre_generate PUBLIC ${PROJECT_SOURCE_DIR}/tests)
