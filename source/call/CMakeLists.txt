ombre_phase(call ombre_probe ombre_vulkan)
