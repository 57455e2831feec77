ombre_phase(arrays ombre_ir)
