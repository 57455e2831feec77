ombre_phase(oracle ombre_ir)
