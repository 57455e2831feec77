ombre_phase(directives ombre_vulkan)
