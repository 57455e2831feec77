ombre_phase(interpret ombre_ir)
