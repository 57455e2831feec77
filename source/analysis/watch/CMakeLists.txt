ombre_phase(watch ombre_flatten ombre_opt)
