ombre_phase(cuda ombre_vulkan)
