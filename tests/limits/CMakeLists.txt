# Sanitizers reserve far more address space than these tests allow.
if(OMBRE_SANITIZE)
  return()
endif()

ombre_tests(limits)
add_dependencies(test_limits ombrec)
