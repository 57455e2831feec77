ombre_phase(instrument ombre_arrays SPIRV-Headers::SPIRV-Headers)
