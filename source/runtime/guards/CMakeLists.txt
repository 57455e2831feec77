ombre_phase(guards ombre_arrays SPIRV-Headers::SPIRV-Headers)
